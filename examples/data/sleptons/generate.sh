#!/bin/bash
# Makes the ROOT files of this folder, and samples.csv, in the current folder. README.md has the command.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cp "$here/detector.tcl" "$CONDA_PREFIX/cards/delphes_card_ATLAS.tcl" .
x86_64-conda-linux-gnu-g++ -O2 "$here/generate.cc" -o generate $(root-config --cflags --libs) -Wl,-rpath,"$CONDA_PREFIX/lib" -lEG -lDelphes -lpythia8

run() { ./generate "$@" | sed -n 's/^RESULT //p' >> samples.csv; }
echo "file,cross_section_fb,generated,showered,kept" > samples.csv

W=("24:onMode = off" "24:onIfAny = 11 13")
Z=("23:onMode = off" "23:onIfAny = 11 13")
run ww.root 4000000 7 "Random:seed = 1" "WeakDoubleBoson:ffbar2WW = on" "${W[@]}"
run top.root 2600000 7 "Random:seed = 2" "Top:gg2ttbar = on" "Top:qqbar2ttbar = on" "${W[@]}"
run wz.root 500000 7 "Random:seed = 3" "WeakDoubleBoson:ffbar2ZW = on" "${W[@]}" "24:onIfAny = 15" "${Z[@]}"
run zz.root 700000 7 "Random:seed = 4" "WeakDoubleBoson:ffbar2gmZgmZ = on" "${Z[@]}" "23:onIfAny = 12 14 16" "23:mMin = 60"

# Left-handed selectrons and smuons of one mass, each decaying to its lepton and a stable neutralino. A charged Higgs
# boson has the same spin and gauge couplings, so its pairs stand in for them. README.md says why.
for slepton in 200 350 500 650 800; do
  for neutralino in 0 100 200 300 400; do
    ((slepton - neutralino >= 100)) || continue
    run "sleptons_${slepton}_$neutralino.root" 2500 0 "Random:seed = $((slepton * 1000 + neutralino))" \
      "Higgs:useBSM = on" "HiggsBSM:ffbar2H+H- = on" "37:m0 = $slepton" "37:mWidth = 0.1" "37:doForceWidth = on" \
      "37:oneChannel = 1 0.5 100 -11 1000022" "37:addChannel = 1 0.5 100 -13 1000022" \
      "1000022:m0 = $neutralino" "1000022:mWidth = 0" "1000022:isResonance = off" "1000022:mayDecay = off"
  done
done
