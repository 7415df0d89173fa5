#!/usr/bin/env bash
# Builds @tensorflow/tfjs-node against conda-forge's CPU libtensorflow, for machines that cannot download Google's,
# and prints the folder whose node_modules holds it. A finished build is reused.
#
#   MLL_TFJS_NODE="$(.ci/tfjs-node.sh [FOLDER])" npm test
set -euo pipefail

root="$(cd "$(dirname "$0")/.." && pwd)"
version="$(node -p 'require(process.argv[1]).packages["node_modules/@tensorflow/tfjs-node"].version' \
  "$root/package-lock.json")"
folder="${1:-$root/.cache/tfjs-node}"
mkdir -p "$folder"
cd "$folder"
prefix="$PWD/libtensorflow"

build() {
  [ -e "$prefix/lib/libtensorflow.so" ] || micromamba create -y -p "$prefix" -c conda-forge 'libtensorflow=2.15.0=cpu*'
  echo '{"private": true}' >package.json
  npm install --ignore-scripts --no-audit --no-fund "@tensorflow/tfjs-node@$version"
  cd node_modules/@tensorflow/tfjs-node
  mkdir -p deps
  ln -sfn "$prefix/lib" deps/lib
  ln -sfn "$prefix/include" deps/include
  # Node's own headers spare node-gyp a download.
  npx node-pre-gyp rebuild --nodedir="$(node -p 'path.resolve(process.execPath, "../..")')"
}

# libtensorflow needs a newer C++ library than the one that Node would load from the system.
works() { LD_PRELOAD="$prefix/lib/libstdc++.so.6" node -e 'require("@tensorflow/tfjs-node").scalar(1).exp()'; }

if [ "$(cat built 2>/dev/null)" != "$version" ]; then
  (build) >&2
  works >&2
  echo "$version" >built
fi
pwd
