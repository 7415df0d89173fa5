// Runs Pythia and Delphes together, and writes the few events and columns that the slepton search reads.
// Usage: generate OUTPUT.root HARD_EVENTS THINNING "Pythia setting"...   (generate.sh has the settings of each sample)
#include <Pythia8/Pythia.h>
#include <ExRootAnalysis/ExRootConfReader.h>
#include <TFile.h>
#include <TObjArray.h>
#include <TRandom.h>
#include <TTree.h>
#include <classes/DelphesClasses.h>
#include <classes/DelphesFactory.h>
#include <modules/Delphes.h>

using Pythia8::Vec4;
using std::string;
using std::vector;

// The least value of a convex function between -range and range, by ternary search.
template <class Function> double minimum(Function f, double range) {
  double low = -range, high = range;
  for (int step = 0; step < 18; step++) {
    const double third = (high - low) / 3;
    if (f(low + third) < f(high - third)) high -= third;
    else low += third;
  }
  return f((low + high) / 2);
}

// The stransverse mass of massless particles. It may come out a little high, which only loosens the skim.
double mt2(const Vec4& a, const Vec4& b, const Vec4& missing) {
  const double ptA = a.pT(), ptB = b.pT();
  auto larger = [&](double x, double y) {
    const double u = missing.px() - x, v = missing.py() - y;
    return 2 * std::max(ptA * std::sqrt(x * x + y * y) - a.px() * x - a.py() * y,
                        ptB * std::sqrt(u * u + v * v) - b.px() * u - b.py() * v);
  };
  const double range = 2 * missing.pT() + 100;
  const double least = minimum([&](double x) { return minimum([&](double y) { return larger(x, y); }, range); }, range);
  return std::sqrt(std::max(least, 0.0));
}

bool isSleptonPair(const Pythia8::Event& process) { return process[5].idAbs() == 37; }

// Most background events are far from the signal, and showering them is what takes the time. So one in 2^n is kept, with
// a weight of 2^n, where n grows with the distance from the signal region. That leaves every distribution unbiased.
struct Thinning : Pythia8::UserHooks {
  int mostHalvings = 0;
  long hardEvents = 0;
  double weight = 1;

  bool canVetoProcessLevel() override { return true; }
  bool doVetoProcessLevel(Pythia8::Event& process) override {
    // Both sleptons of a pair have one flavour.
    if (isSleptonPair(process) && process[7].idAbs() != process[9].idAbs()) return true;
    hardEvents++;
    vector<Pythia8::Particle> leptons;
    Vec4 quarks;
    int hardJets = 0;
    for (const auto& particle : process) {
      if (!particle.isFinal()) continue;
      const bool isLepton = particle.idAbs() == 11 || particle.idAbs() == 13;
      if (isLepton && particle.pT() > 10 && std::abs(particle.eta()) < 3) leptons.push_back(particle);
      if (particle.isQuark()) quarks += particle.p();
      if (particle.isQuark() && particle.pT() > 45 && std::abs(particle.eta()) < 2.4) hardJets++;
    }
    int halvings = mostHalvings;
    for (const auto& a : leptons)
      for (const auto& b : leptons) {
        if (a.id() < 0 || b.id() > 0) continue;
        const int belowRegion = std::max(0.0, std::ceil((90 - mt2(a.p(), b.p(), -(a.p() + b.p() + quarks))) / 10));
        halvings = std::min(halvings, belowRegion + ((a.p() + b.p()).mCalc() < 100 ? 3 : 0) + (hardJets > 1 ? 2 : 0));
      }
    weight = 1 << halvings;
    return rndmPtr->flat() * weight > 1;
  }
};

// The factors on an event's weight for six other choices of scales, more initial-state radiation and three other PDFs.
vector<double> variations(const Pythia8::Pythia& pythia, const vector<Pythia8::PDFPtr>& pdfs, Pythia8::AlphaStrong& alphaS) {
  const auto& info = pythia.info;
  auto partons = [&](int set, double muF) {
    const double q2 = info.Q2Fac() * muF * muF;
    return pdfs[set]->xf(info.id1pdf(), info.x1pdf(), q2) * pdfs[set]->xf(info.id2pdf(), info.x2pdf(), q2);
  };
  // Only top pairs (Pythia's processes 601 and 602) have powers of the strong coupling at leading order.
  const int powers = info.code() == 601 || info.code() == 602 ? 2 : 0;
  vector<double> factors;
  for (auto [muR, muF] : {std::pair{0.5, 0.5}, {0.5, 1.0}, {1.0, 0.5}, {1.0, 2.0}, {2.0, 1.0}, {2.0, 2.0}}) {
    const double coupling = alphaS.alphaS(info.Q2Ren() * muR * muR) / alphaS.alphaS(info.Q2Ren());
    factors.push_back(std::pow(coupling, powers) * partons(0, muF) / partons(0, 1));
  }
  // Pythia's group 0 is the nominal shower.
  factors.push_back(info.getGroupWeight(1) / info.weight());
  for (int set : {1, 2, 3}) factors.push_back(partons(set, 1) / partons(0, 1));
  return factors;
}

// Keeps ten binary digits, much as NanoAOD does, so that the files compress well.
float rounded(double value) {
  int exponent;
  const double mantissa = std::frexp(value, &exponent);
  return std::ldexp(std::round(mantissa * 1024) / 1024, exponent);
}

// One of Delphes' collections, with only the named fields.
struct Collection {
  int size = 0;
  float pt[64], eta[64], phi[64], mass[64];
  int charge[64];
  unsigned bTag[64];

  Collection(TTree& tree, const string& name) {
    tree.Branch((name + "_size").c_str(), &size);
    auto branch = [&](const string& field, void* values, const string& type) {
      tree.Branch((name + "." + field).c_str(), values, (field + "[" + name + "_size]/" + type).c_str(), 1 << 20);
    };
    branch("PT", pt, "F");
    branch("Eta", eta, "F");
    branch("Phi", phi, "F");
    if (name == "Jet") branch("Mass", mass, "F"), branch("BTag", bTag, "i");
    else branch("Charge", charge, "I");
  }

  void fill(TObjArray* candidates) {
    candidates->Sort();
    size = 0;
    for (auto* object : *candidates) {
      const auto* candidate = static_cast<Candidate*>(object);
      pt[size] = rounded(candidate->Momentum.Pt());
      eta[size] = rounded(candidate->Momentum.Eta());
      phi[size] = rounded(candidate->Momentum.Phi());
      mass[size] = rounded(candidate->Momentum.M());
      charge[size] = candidate->Charge;
      bTag[size++] = candidate->BTag;
    }
  }
};

// Hands Pythia's event to Delphes, as DelphesPythia8 does.
void convert(const Pythia8::Event& event, DelphesFactory* factory, TObjArray* all, TObjArray* stable, TObjArray* partons) {
  for (int index = 1; index < event.size(); index++) {
    const auto& particle = event[index];
    auto* candidate = factory->NewCandidate();
    candidate->PID = particle.id();
    candidate->Status = particle.statusHepMC();
    candidate->M1 = particle.mother1() - 1, candidate->M2 = particle.mother2() - 1;
    candidate->D1 = particle.daughter1() - 1, candidate->D2 = particle.daughter2() - 1;
    candidate->Charge = int(particle.charge());
    candidate->Mass = particle.m();
    candidate->Momentum.SetPxPyPzE(particle.px(), particle.py(), particle.pz(), particle.e());
    candidate->Position.SetXYZT(particle.xProd(), particle.yProd(), particle.zProd(), particle.tProd());
    all->Add(candidate);
    if (particle.isFinal() && particle.isVisible()) stable->Add(candidate);
    else if (particle.idAbs() <= 5 || particle.idAbs() == 21 || particle.idAbs() == 15) partons->Add(candidate);
  }
}

int main(int count, char** arguments) {
  const long wanted = std::atol(arguments[2]);
  auto thinning = std::make_shared<Thinning>();
  thinning->mostHalvings = std::atoi(arguments[3]);

  Pythia8::Pythia pythia("", false);
  for (const char* setting : {"Beams:eCM = 13000", "PartonLevel:MPI = off", "Print:quiet = on", "Random:setSeed = on",
                              "UncertaintyBands:doVariations = on", "UncertaintyBands:overSampleFSR = 1",
                              "UncertaintyBands:List = {more isr:muRfac=0.5}"})
    pythia.readString(setting);
  for (int index = 4; index < count; index++)
    if (!pythia.readString(arguments[index])) return 1;
  pythia.setUserHooksPtr(thinning);
  if (!pythia.init()) return 1;

  // NNPDF2.3 LO, with which the events are made, then NNPDF3.1 LO, MSTW 2008 LO and CTEQ6L1.
  const string grids = pythia.word("xmlPath") + "../pdfdata/";
  const vector<Pythia8::PDFPtr> pdfs = {
      std::make_shared<Pythia8::LHAGrid1>(2212, "13", grids), std::make_shared<Pythia8::LHAGrid1>(2212, "17", grids),
      std::make_shared<Pythia8::MSTWpdf>(2212, 3, grids), std::make_shared<Pythia8::CTEQ6pdf>(2212, 2, 1, grids)};
  Pythia8::AlphaStrong alphaS;
  alphaS.init(pythia.parm("SigmaProcess:alphaSvalue"), pythia.mode("SigmaProcess:alphaSorder"));

  ExRootConfReader card;
  card.ReadFile("detector.tcl");
  auto* delphes = new Delphes("Delphes");
  delphes->SetConfReader(&card);
  auto* all = delphes->ExportArray("allParticles");
  auto* stable = delphes->ExportArray("stableParticles");
  auto* partons = delphes->ExportArray("partons");
  delphes->InitTask();
  gRandom->SetSeed(pythia.mode("Random:seed"));
  auto* foundElectrons = delphes->ImportArray("UniqueObjectFinder/electrons");
  auto* foundMuons = delphes->ImportArray("UniqueObjectFinder/muons");
  auto* foundJets = delphes->ImportArray("UniqueObjectFinder/jets");
  auto* foundMomentum = delphes->ImportArray("MissingET/momentum");

  TFile file(arguments[1], "RECREATE", "", 109);
  TTree tree("Delphes", "Skimmed and slimmed");
  int weightCount = 11;
  float weight, weights[11], met, metPhi;
  tree.Branch("Event.Weight", &weight, "Weight/F", 1 << 20);
  tree.Branch("Weight_size", &weightCount);
  tree.Branch("Weight.Weight", weights, "Weight[Weight_size]/F", 1 << 20);
  Collection electrons(tree, "Electron"), muons(tree, "Muon"), jets(tree, "Jet");
  tree.Branch("MissingET.MET", &met, "MET/F", 1 << 20);
  tree.Branch("MissingET.Phi", &metPhi, "Phi/F", 1 << 20);

  long showered = 0;
  while (thinning->hardEvents < wanted) {
    if (!pythia.next()) continue;
    showered++;
    delphes->Clear();
    convert(pythia.event, delphes->GetFactory(), all, stable, partons);
    delphes->ProcessTask();

    vector<Vec4> leptons;
    for (auto* found : {foundElectrons, foundMuons})
      for (auto* object : *found) {
        const auto& p = static_cast<Candidate*>(object)->Momentum;
        leptons.emplace_back(p.Px(), p.Py(), p.Pz(), p.E());
      }
    const TLorentzVector missing = -static_cast<Candidate*>(foundMomentum->At(0))->Momentum;
    if (leptons.size() != 2 || mt2(leptons[0], leptons[1], Vec4(missing.Px(), missing.Py(), 0, 0)) < 80) continue;

    weight = weights[0] = thinning->weight;
    int index = 1;
    for (double factor : variations(pythia, pdfs, alphaS)) weights[index++] = rounded(weight * factor);
    electrons.fill(foundElectrons), muons.fill(foundMuons), jets.fill(foundJets);
    met = rounded(missing.Pt()), metPhi = rounded(missing.Phi());
    tree.Fill();
  }

  // Every hard event weighs 1 before the thinning and the skim, so their number is the sum of weights.
  double sumOfWeights = thinning->hardEvents;
  TTree run("Run", "Before the thinning and the skim");
  run.Branch("SumOfWeights", &sumOfWeights);
  run.Fill();
  file.Write();
  // Pythia's cross-section, in mb, counts only the events that were not vetoed, and only one flavour of slepton.
  const int flavours = isSleptonPair(pythia.process) ? 2 : 1;
  const double femtobarns = 1e12 * flavours * pythia.info.sigmaGen() * pythia.info.nSelected() / pythia.info.nAccepted();
  printf("RESULT %s,%.5g,%ld,%ld,%lld\n", arguments[1], femtobarns, thinning->hardEvents, showered, tree.GetEntries());
}
