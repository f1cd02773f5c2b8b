import { describe, expect, test } from "vitest";
import { normal, Parameters } from "../models/neural/parameters.js";
import { checkGradients, expectClose, lossAndGradients, onBackend } from "../testing/gradients.js";
import { availableBackends } from "./backend.js";
import * as c from "./index.js";

const compiled = [...availableBackends()].map(({ name }) => name).filter((name) => name !== "reference");
const ints = (...values) => Int32Array.from(values);
const groups = c.groupsOf([[3, 0, 3], [], [1, 2, 4, 0], [4]]);
const sequences = ints(0, 2, 2, 6, 7);
const positive = (x) => c.add(c.abs(x), 0.5);
const broadcasts = (operation) => ({
  "of equal shapes": ["5x19 5x19", operation],
  "with a row": ["5x19 1x19", operation],
  "with a column": ["5x1 5x19", operation],
  "of a column and a row": ["5x1 1x19", operation],
  "with a scalar": ["5x19 1x1", operation],
  "with itself": ["5x19", (x) => c.add(x, operation(x, x))],
});
const named = (name, variants) => Object.fromEntries(Object.entries(variants).map(([key, v]) => [`${name} ${key}`, v]));
const logits = (states, items, bias, values) => ({ states, items, bias, extra: { cells: groups, values } });

/** The shapes of an operation's inputs, and the operation. */
const cases: Record<string, [string, (...inputs: c.Tensor[]) => c.Tensor]> = {
  ...Object.fromEntries(
    ["relu", "leakyRelu", "tanh", "sigmoid", "gelu", "exp", "softplus", "abs"].map((name) => [name, ["3x13", c[name]]]),
  ),
  ...Object.fromEntries(
    ["sum", "mean", "rowSums", "columnSums", "transpose", "flatten"].map((name) => [name, ["19x21", c[name]]]),
  ),
  log: ["3x13", (x) => c.log(positive(x))],
  rsqrt: ["3x13", (x) => c.rsqrt(positive(x))],
  ...named("add", broadcasts(c.add)),
  ...named("subtract", broadcasts(c.subtract)),
  ...named("multiply", broadcasts(c.multiply)),
  ...named(
    "divide",
    broadcasts((a, b) => c.divide(a, positive(b))),
  ),
  "a value used three times": ["3x5 3x5", (a, b) => c.multiply(c.add(c.tanh(a), c.add(a, b)), c.subtract(b, a))],
  matmul: ["7x19 19x5 1x5", (a, b, bias) => c.matmul(a, b, { bias })],
  "matmul with a whole bias": ["7x19 19x5 7x5", (a, b, bias) => c.matmul(a, b, { bias })],
  "matmul of aᵀ": ["19x7 19x5", (a, b) => c.matmul(a, b, { transposeA: true })],
  "matmul of bᵀ": ["7x19 5x19", (a, b) => c.matmul(a, b, { transposeB: true })],
  "matmul of both transposes": ["19x7 5x19", (a, b) => c.matmul(a, b, { transposeA: true, transposeB: true })],
  "matmul to one column": ["7x19 19x1 1x1", (a, b, bias) => c.matmul(a, b, { bias })],
  dropout: ["7x19", (x) => c.dropout(x, 0.3)],
  standardize: ["4x37", (x) => c.standardize(x, 1e-5)],
  slices: [
    "6x21",
    (x) => c.add(c.sliceRows(c.sliceColumns(x, 1, 20), 1, 4), c.sliceColumns(c.sliceRows(x, 2, 5), 2, 21)),
  ],
  concatenations: ["2x3 2x18 3x21", (a, b, x) => c.concatRows([x, c.concatColumns([a, b]), x])],
  "gather of rows": ["5x117", (table) => c.gather(table, groups.members)],
  "gather of weighted groups": ["5x117 8x1", (table, weights) => c.gather(table, groups, weights)],
  scatter: ["4x19", (x) => c.scatter(x, groups, 6)],
  pairDots: ["4x19 5x19", (x, table) => c.pairDots(x, table, groups)],
  pick: ["4x5", (x) => c.pick(x, groups)],
  segmentSums: ["7x3 7x1", (x, weights) => c.segmentSums(x, sequences, weights)],
  gatherMax: [
    "5x19",
    (table) =>
      c.gatherMax(
        table,
        c.groupsOf([
          [0, 1, 4],
          [2, 2],
          [1, 3],
        ]),
      ),
  ],
  segmentSoftmax: ["40x1", (x) => c.segmentSoftmax(x, ints(0, 1, 1, 5, 40))],
  attention: ["3x6 7x6 7x6", (q, k, v) => c.attention(q, k, v, c.attentionPattern([0, 2, 2], [2, 3, 7], 2), 0.2)],
  gru: ["7x57 19x57 1x57", (x, weight, bias) => c.recurrence("gru", x, sequences, weight, bias)],
  lstm: ["7x76 19x76 1x76", (x, weight, bias) => c.recurrence("lstm", x, sequences, weight, bias)],
  logProbabilities: [
    "4x5 37x5 1x37 8x1",
    (...inputs) => c.logProbabilities(logits(...inputs), c.groupsOf([[3, 36], [7], [], [4, 0, 9]])),
  ],
  "logProbabilities whose gradients cancel": [
    "1x5 37x5",
    (states, items) =>
      c.sum(c.multiply(c.logProbabilities({ states, items }, c.groupsOf([[3, 8]])), c.column([1, -1]))),
  ],
  basketCrossEntropy: ["3x5 37x5", (states, items) => c.basketCrossEntropy({ states, items }, ints(4, 0, 4))],
  binaryCrossEntropy: ["3x1 3x1", (s, weights) => c.binaryCrossEntropy(s, c.column([1, 0, 1]), weights)],
};

describe.each(Object.entries(cases))("%s", (_, [shapes, operation]) => {
  const build = (parameters) => {
    const inputs = shapes.split(" ").map((shape, index) => {
      const [rows, columns] = shape.split("x").map(Number);
      return parameters.create(`input ${index}`, rows, columns, normal(0.7));
    });
    return () => {
      const y = operation(...inputs);
      const weights = Array.from(y.data, (_, position) => Math.cos(position));
      return c.sum(c.multiply(y, c.tensor(y.rows, y.columns, weights)));
    };
  };
  const run = () => {
    const parameters = new Parameters({ seed: 1 });
    const loss = build(parameters);
    const result = lossAndGradients(parameters.list(), loss);
    return [result.loss, ...result.gradients.flat()];
  };

  test("has the gradient that finite differences give", () => checkGradients(build, 40));

  test("is the same on every backend", () => {
    const expected = onBackend("reference", run);
    expect(compiled).toContain("wasm");
    for (const name of compiled) expectClose(onBackend(name, run), expected, name.endsWith("bf16") ? 0.05 : 3e-5, name);
  });
});
