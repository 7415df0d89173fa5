# Delphes' own ATLAS card, with jets of R = 0.4 and without the modules that this search does not read.
source delphes_card_ATLAS.tcl

set FastJetFinder::ParameterR 0.4

set ExecutionPath {
  ParticlePropagator
  ChargedHadronTrackingEfficiency ElectronTrackingEfficiency MuonTrackingEfficiency
  ChargedHadronMomentumSmearing ElectronMomentumSmearing MuonMomentumSmearing
  TrackMerger ECal HCal Calorimeter EFlowMerger EFlowFilter
  PhotonEfficiency PhotonIsolation ElectronFilter ElectronEfficiency ElectronIsolation MuonEfficiency MuonIsolation
  MissingET FastJetFinder JetEnergyScale JetFlavorAssociation BTagging UniqueObjectFinder
}
