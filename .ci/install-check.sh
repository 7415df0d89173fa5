#!/usr/bin/env bash
# Installs the command line outside the checkout, from a packed archive and from a git URL, and runs an example with each.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

archive="$scratch/$(cd "$root" && npm pack --silent --pack-destination "$scratch" | tail -n 1)"
for source in "$archive" "git+file://$root"; do
  cd "$(mktemp -d -p "$scratch")"
  npm install --global --prefix . "$source"
  cp -r "$root/examples/zprime.mll" "$root/examples/data" .
  bin/mll run zprime.mll --figures figures --format svg,pdf,png | grep "95% CLs"
  ls figures/*-cls.{svg,pdf,png}
done
