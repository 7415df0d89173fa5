// The IRIS-HEP queries in RDataFrame, compiled, with typed columns and on all cores. Usage: objects FILE QUERY.
// It prints the number and the sum of the plotted values, for the queries in the order of test/support/iris-hep.js.
#include <Math/Vector4D.h>
#include <ROOT/RDataFrame.hxx>
#include <ROOT/RVec.hxx>
#include <cstdio>

using Floats = const ROOT::RVecF &;
using Ints = const ROOT::RVecI &;
using Vectors = ROOT::RVec<ROOT::Math::XYZTVector>;
using Triple = std::array<std::size_t, 3>;

Vectors vectors(Floats pt, Floats eta, Floats phi, Floats mass) {
  Vectors all(pt.size());
  for (std::size_t i = 0; i < pt.size(); i++) all[i] = ROOT::Math::PtEtaPhiMVector(pt[i], eta[i], phi[i], mass[i]);
  return all;
}

ROOT::RDF::RNode withVectors(ROOT::RDF::RNode frame, const std::string &name) {
  return frame.Define(name + "_p4", vectors, {name + "_pt", name + "_eta", name + "_phi", name + "_mass"});
}

bool hasPair(const Vectors &muons, Ints charge) {
  for (std::size_t a = 0; a < muons.size(); a++)
    for (std::size_t b = a + 1; b < muons.size(); b++)
      if (charge[a] != charge[b] && std::abs((muons[a] + muons[b]).M() - 90) < 30) return true;
  return false;
}

Triple nearestTop(const Vectors &jets) {
  Triple best{};
  double least = INFINITY;
  for (std::size_t a = 0; a < jets.size(); a++)
    for (std::size_t b = a + 1; b < jets.size(); b++) {
      const auto pair = jets[a] + jets[b];
      for (std::size_t c = b + 1; c < jets.size(); c++) {
        const double distance = std::abs((pair + jets[c]).M() - 172.5);
        if (distance < least) least = distance, best = {a, b, c};
      }
    }
  return best;
}

bool isNear(float eta, float phi, Floats pts, Floats etas, Floats phis) {
  for (std::size_t i = 0; i < pts.size(); i++)
    if (pts[i] > 10 && ROOT::VecOps::DeltaR(eta, etas[i], phi, phis[i]) < 0.4) return true;
  return false;
}

double cleanHt(Floats pt, Floats eta, Floats phi, Floats ePt, Floats eEta, Floats ePhi, Floats mPt, Floats mEta, Floats mPhi) {
  double total = 0;
  for (std::size_t i = 0; i < pt.size(); i++)
    if (pt[i] > 30 && !isNear(eta[i], phi[i], ePt, eEta, ePhi) && !isNear(eta[i], phi[i], mPt, mEta, mPhi)) total += pt[i];
  return total;
}

// It is negative without a pair of one flavour and opposite charges.
double thirdMt(const Vectors &electrons, const Vectors &muons, Ints eCharge, Ints mCharge, float met, float metPhi) {
  const auto leptons = Concatenate(electrons, muons);
  const auto charge = Concatenate(eCharge, mCharge);
  std::size_t first = 0, second = 0;
  double least = INFINITY;
  for (std::size_t a = 0; a < leptons.size(); a++)
    for (std::size_t b = a + 1; b < leptons.size(); b++) {
      if ((a < electrons.size()) != (b < electrons.size()) || charge[a] == charge[b]) continue;
      const double distance = std::abs((leptons[a] + leptons[b]).M() - 91.2);
      if (distance < least) least = distance, first = a, second = b;
    }
  if (second == 0) return -1;
  ROOT::Math::XYZTVector third;
  for (std::size_t i = 0; i < leptons.size(); i++)
    if (i != first && i != second && leptons[i].Perp2() > third.Perp2()) third = leptons[i];
  return std::sqrt(2 * third.Pt() * met * (1 - std::cos(third.Phi() - metPhi)));
}

template <typename Value> int plot(ROOT::RDF::RNode frame, const char *column) {
  auto histogram = frame.Histo1D<Value>({"", "", 100, 0, 10000}, column);
  std::printf("[%.0f, %.12g]\n", histogram->GetEntries(), histogram->GetEntries() * histogram->GetMean());
  return 0;
}

int main(int, char **arguments) {
  ROOT::EnableImplicitMT();
  TH1::StatOverflows();
  ROOT::RDataFrame all("Events", arguments[1]);
  const auto trijets = [&] {
    return withVectors(all.Filter([](int count) { return count >= 3; }, {"nJet"}), "Jet").Define("top", nearestTop, {"Jet_p4"});
  };
  switch (std::atoi(arguments[2])) {
  case 0: return plot<float>(all, "MET_pt");
  case 1: return plot<ROOT::RVecF>(all, "Jet_pt");
  case 2: return plot<ROOT::RVecF>(all.Define("x", [](Floats pt, Floats eta) { return pt[abs(eta) < 1]; }, {"Jet_pt", "Jet_eta"}), "x");
  case 3: return plot<float>(all.Filter([](Floats pt) { return Sum(pt > 40) >= 2; }, {"Jet_pt"}), "MET_pt");
  case 4: {
    auto two = all.Filter([](int count) { return count >= 2; }, {"nMuon"});
    return plot<float>(withVectors(two, "Muon").Filter(hasPair, {"Muon_p4", "Muon_charge"}), "MET_pt");
  }
  case 5: {
    const auto pt = [](const Vectors &jets, const Triple &at) { return (jets[at[0]] + jets[at[1]] + jets[at[2]]).Pt(); };
    return plot<double>(trijets().Define("x", pt, {"Jet_p4", "top"}), "x");
  }
  case 6: {
    const auto tag = [](Floats btag, const Triple &at) { return std::max({btag[at[0]], btag[at[1]], btag[at[2]]}); };
    return plot<float>(trijets().Define("x", tag, {"Jet_btag", "top"}), "x");
  }
  case 7:
    return plot<double>(all.Define("x", cleanHt, {"Jet_pt", "Jet_eta", "Jet_phi", "Electron_pt", "Electron_eta", "Electron_phi", "Muon_pt", "Muon_eta", "Muon_phi"}), "x");
  default: {
    auto three = all.Filter([](int electrons, int muons) { return electrons + muons >= 3; }, {"nElectron", "nMuon"});
    auto masses = withVectors(withVectors(three, "Electron"), "Muon")
                      .Define("x", thirdMt, {"Electron_p4", "Muon_p4", "Electron_charge", "Muon_charge", "MET_pt", "MET_phi"});
    return plot<double>(masses.Filter([](double mass) { return mass >= 0; }, {"x"}), "x");
  }
  }
}
