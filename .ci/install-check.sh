#!/usr/bin/env bash
# Installs the command line outside the checkout, from a packed archive and from a git URL, and runs an example with each.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

run_example() {
  cp -r "$root/examples/zprime.mll" "$root/examples/data" .
  "$1" run zprime.mll --figures figures --format svg,pdf,png | grep "95% CLs"
  ls figures/*-cls.{svg,pdf,png}
}

mkdir "$scratch/global" "$scratch/local"
archive="$scratch/$(cd "$root" && npm pack --silent --pack-destination "$scratch" | tail -n 1)"
cd "$scratch/global"
npm install --global --prefix . "$archive"
run_example bin/mll

cd "$scratch/local"
echo '{"private": true}' >package.json
npm install "git+file://$root"
run_example node_modules/.bin/mll
