// The eight benchmark queries of IRIS-HEP for analysis languages, on the columns of CMS's open NanoAOD.

/** Each gives the `define` and `cut` of a sample, and the expression that is plotted. */
export const QUERIES = {
  "1, missing ET": { of: "MET.pt" },
  "2, jet pT": { of: "Jet.pt" },
  "3, central jet pT": { of: "Jet.pt[abs(Jet.eta) < 1]" },
  "4, missing ET with two jets": { cut: "count(Jet.pt > 40) >= 2", of: "MET.pt" },
  "5, missing ET with a muon pair": {
    define: { pairs: "combinations(Muon, 2)" },
    cut: "any(pairs.a.charge != pairs.b.charge and 60 < (pairs.a + pairs.b).mass < 120)",
    of: "MET.pt",
  },
  ...Object.fromEntries(
    Object.entries({ pT: "(top.a + top.b + top.c).pt", "b tag": "max([top.a.btag, top.b.btag, top.c.btag])" }).map(
      ([name, of]) => [
        `6, ${name} of the trijet nearest the top mass`,
        {
          define: {
            triples: "combinations(Jet, 3)",
            top: "triples[argmin(abs((triples.a + triples.b + triples.c).mass - 172.5))]",
          },
          cut: "count(Jet) >= 3",
          of,
        },
      ],
    ),
  ),
  "7, HT of jets away from leptons": {
    define: { leptons: "concat(Electron, Muon)" },
    of: "sum(Jet.pt[Jet.pt > 30 and min_dr(Jet, leptons[leptons.pt > 10]) >= 0.4])",
  },
  "8, transverse mass of a third lepton": {
    define: {
      leptons: "concat(Electron, Muon)",
      all: "combinations(leptons, 2)",
      pairs: "all[all.a.collection == all.b.collection and all.a.charge != all.b.charge]",
      z: "pairs[argmin(abs((pairs.a + pairs.b).mass - 91.2))]",
      others: "leptons[leptons.index != z.a.index and leptons.index != z.b.index]",
    },
    cut: ["count(Electron) + count(Muon) >= 3", "count(pairs) > 0"],
    of: "mt(others[argmax(others.pt)], MET)",
  },
};
