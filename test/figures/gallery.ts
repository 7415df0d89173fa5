const x = [1, 2, 3, 4];
const edges = [0, 1, 2, 3, 4];

/** A plot for each kind of mark and axis. */
export const GALLERY = [
  {
    id: "brazil",
    title: "Limits",
    heading: "√s = 14 TeV, 3 ab⁻¹",
    x: { title: "Mass [TeV]" },
    y: { title: "σ × BR [fb]", log: true },
    layers: [
      { mark: "band", label: "±2σ", tone: "outer", x, low: [1e-3, 2e-3, 5e-3, 1e-2], high: [4e-3, 8e-3, 2e-2, 4e-2] },
      { mark: "line", label: "Expected μ̂", tone: "ink", dash: "dashed", x, y: [2e-3, 4e-3, 1e-2, 2e-2] },
      { mark: "line", label: "Theory", tone: "signal", x, y: [1, 0.1, 1e-7 ** 0.3, 1e-4] },
      { mark: "rule", label: "Crossing", tone: "muted", axis: "x", at: 2.9 },
    ],
  },
  {
    id: "stack",
    title: "Data over model",
    x: { title: "Score" },
    y: { title: "Events", log: true },
    layers: [
      { mark: "steps", label: "tt", tone: 2, fill: "stacked", edges, y: [100, 30, 5, 0] },
      { mark: "steps", label: "Z", tone: 1, fill: "stacked", edges, y: [500, 70, 3, 1] },
      { mark: "steps", label: "Signal", tone: "signal", fill: "light", edges, y: [0, 2, 6, 9] },
      {
        mark: "points",
        label: "Data",
        tone: "ink",
        x: [0.5, 1.5, 2.5, 3.5],
        y: [610, 95, 9, 0],
        low: [585, 85, 6, 0],
        high: [635, 105, 13, 1.8],
      },
    ],
    lower: {
      y: { title: "Ratio", domain: [0.5, 1.5] },
      layers: [
        {
          mark: "band",
          label: "Error",
          tone: "muted",
          x: edges,
          low: [0.9, 0.8, 0.7, 0.6],
          high: [1.1, 1.2, 1.3, 1.4],
        },
      ],
    },
  },
  {
    id: "ranking",
    title: "Impacts",
    x: { title: "Change of μ" },
    y: { title: "", categories: ["jes", "lumi"] },
    layers: [
      { mark: "bars", label: "Up", tone: 1, x: [0.2, -0.1] },
      { mark: "points", label: "Pull", tone: "ink", x: [0.1, 0], y: [0, 1], low: [0, -0.1], high: [0.2, 0.1] },
    ],
  },
  {
    id: "map",
    title: "Cancellation",
    x: { title: "g₁" },
    y: { title: "g₂" },
    layers: [
      {
        mark: "cells",
        label: "n",
        xEdges: [0, 1, 2],
        yEdges: [0, 1, 2],
        z: [
          [1e-7, 2],
          [3, Number.NaN],
        ],
      },
      {
        mark: "region",
        label: "68%",
        tone: "signal",
        x: [0.2, 1.8, 1.8, 0.2, Number.NaN, 0.6, 0.6, 1.4, 1.4],
        y: [0.2, 0.2, 1.8, 1.8, Number.NaN, 0.6, 1.4, 1.4, 0.6],
      },
    ],
  },
];
