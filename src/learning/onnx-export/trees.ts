// Forests and calibrated scores as ONNX's TreeEnsembleRegressor.
import type { ScoreCalibration } from "../calibration/learner.ts";
import type { Forest } from "../trees/boosting.ts";
import { EDGE_TABLE_LENGTH, SPLIT_LENGTH } from "../trees/chunks.ts";
import type { GraphBuilder } from "./graph.ts";

/** A leaf's value, or a branch. A value at the threshold goes `above`. */
type TreeNode = number | Branch;

interface Branch {
  feature: number;
  threshold: number;
  missingGoesAbove: boolean;
  above: TreeNode;
  below: TreeNode;
}

/** The sum of the trees' values, as a column. */
function addTrees(graph: GraphBuilder, input: string, trees: TreeNode[]): string {
  const nodes: { tree: number; id: number; node: TreeNode; above: number; below: number }[] = [];
  for (const [tree, root] of trees.entries()) {
    const waiting = [root];
    for (const [id, node] of waiting.entries()) {
      const above = typeof node === "number" ? 0 : waiting.push(node.above, node.below) - 2;
      nodes.push({ tree, id, node, above, below: above && above + 1 });
    }
  }
  const leaves = nodes.filter(({ node }) => typeof node === "number");
  const ofBranches = (read: (branch: Branch) => number): number[] =>
    nodes.map(({ node }) => (typeof node === "number" ? 0 : read(node)));
  return graph.apply("TreeEnsembleRegressor", [input], {
    n_targets: 1,
    nodes_treeids: nodes.map(({ tree }) => tree),
    nodes_nodeids: nodes.map(({ id }) => id),
    nodes_modes: nodes.map(({ node }) => (typeof node === "number" ? "LEAF" : "BRANCH_GTE")),
    nodes_featureids: ofBranches(({ feature }) => feature),
    nodes_values: Float32Array.from(ofBranches(({ threshold }) => threshold)),
    nodes_missing_value_tracks_true: ofBranches(({ missingGoesAbove }) => Number(missingGoesAbove)),
    nodes_truenodeids: nodes.map(({ above }) => above),
    nodes_falsenodeids: nodes.map(({ below }) => below),
    target_treeids: leaves.map(({ tree }) => tree),
    target_nodeids: leaves.map(({ id }) => id),
    target_ids: leaves.map(() => 0),
    target_weights: Float32Array.from(leaves, ({ node }) => node as number),
  });
}

/** Turns a tree's list of splits, which trees/kernels/layout.ts describes, into branches on the features' values. */
function treeOf(splits: Int32Array, values: Float32Array, edges: Float32Array): TreeNode {
  // From the last split back, each leaf's subtree is complete by the time that the split which made the leaf is met.
  const subtrees: TreeNode[] = [...values];
  for (let index = values.length - 2; index >= 0; index--) {
    const [leaf, feature, firstBin, binCount] = splits.subarray(SPLIT_LENGTH * index);
    const moves = (bin: number): boolean => ((bin - firstBin) & 255) < binCount;
    const lowerEdges = edges.subarray(feature * EDGE_TABLE_LENGTH).subarray(0, 255);
    // Bin b starts at edge b − 1. A split that only parts the missing values from the rest has the threshold −∞.
    const edge = Math.max(
      0,
      lowerEdges.findIndex((value, at) => !Number.isNaN(value) && moves(at + 1) !== moves(1)),
    );
    const [moved, rest] = [subtrees[index + 1], subtrees[leaf]];
    const aboveMoves = moves(edge + 1);
    const [above, below] = aboveMoves ? [moved, rest] : [rest, moved];
    subtrees[leaf] = { feature, threshold: lowerEdges[edge], missingGoesAbove: moves(0) === aboveMoves, above, below };
  }
  return subtrees[0];
}

export function addForest(graph: GraphBuilder, input: string, { sizes, splits, values, edges }: Forest): string {
  let first = 0;
  const trees = Array.from(sizes, (size, tree) => {
    const root = treeOf(
      splits.subarray(SPLIT_LENGTH * first),
      values.subarray(first + tree, first + tree + size + 1),
      edges,
    );
    first += size;
    return root;
  });
  // A forest is empty where no tree helped.
  return addTrees(graph, input, trees.length > 0 ? trees : [0]);
}

/** One tree that finds the score's bin by bisection. */
export function addCalibration(graph: GraphBuilder, input: string, { edges, logits }: ScoreCalibration): string {
  const branch = (threshold: number, below: TreeNode, above: TreeNode): Branch => ({
    feature: 0,
    threshold,
    missingGoesAbove: false,
    above,
    below,
  });
  const between = (first: number, end: number): TreeNode => {
    const middle = (first + end) >> 1;
    return middle === first ? logits[first] : branch(edges[middle], between(first, middle), between(middle, end));
  };
  const bins = edges.length - 1;
  return addTrees(graph, input, [branch(-Infinity, logits[bins], between(0, bins))]);
}
