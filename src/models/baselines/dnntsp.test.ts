import fc from "fast-check";
import { expect, test } from "vitest";
import { untrained } from "../../testing/baselines.js";
import { expectClose, onBackend } from "../../testing/gradients.js";
import { toHistories } from "../../testing/histories.js";
import { SMALL_CATALOGUE, smallHistory } from "../../testing/small-shops.js";
import { dnntsp, slowDownOnPlateau } from "./dnntsp.js";

const FEATURES = [0, 1, 2, 3];
const total = (list) => list.reduce((a, b) => a + b, 0);
const dot = (a, b) => total(a.map((value, k) => value * b[k]));
const times = (x, matrix) => FEATURES.map((j) => total(x.map((value, k) => value * matrix[4 * k + j])));
const blend = (weights, rows) => FEATURES.map((k) => total(rows.map((row, n) => weights[n] * row[k])));

/** The paper's computation with one row per node and step, for 4 features and 2 heads. */
function denseScores(values, histories, training) {
  const embedding = (item) => [...values("items").subarray(4 * item, 4 * item + 4)];
  const nodes = histories.map((baskets) => [...new Set(baskets.flat())]);
  let x = histories.map((baskets, u) => nodes[u].map((i) => baskets.map(() => embedding(i))));
  for (const layer of ["convolution.0", "convolution.1"]) {
    x = histories.map((baskets, u) => {
      const weight = (i, j) => (i === j ? 1 : baskets.filter((b) => b.includes(i) && b.includes(j)).length);
      const largest = Math.max(...nodes[u].flatMap((i) => nodes[u].map((j) => weight(i, j))));
      const edges = (i, b) =>
        nodes[u].map((j) => (i === j || (b.includes(i) && b.includes(j)) ? weight(i, j) / largest : 0));
      const step = (t) => x[u].map((steps) => steps[t]);
      return nodes[u].map((i) => baskets.map((b, t) => times(blend(edges(i, b), step(t)), values(`${layer}.weight`))));
    });
    const rows = x.flat(2);
    const average = (of) => FEATURES.map((k) => total(rows.map((row) => of(row[k], k))) / rows.length);
    const mean = training ? average((v) => v) : values(`${layer}.norm.mean`);
    const variance = training ? average((v, k) => (v - mean[k]) ** 2) : values(`${layer}.norm.variance`);
    for (const row of rows)
      row.forEach((v, k) => (row[k] = Math.max(0, (v - mean[k]) / Math.sqrt(variance[k] + 1e-5))));
  }
  function updated(steps) {
    const [q, k, v] = ["query", "key", "value"].map((name) => steps.map((row) => times(row, values(`${name}.weight`))));
    const attended = steps.map((_, t) =>
      [0, 2].flatMap((h) => {
        const weights = k.map((key, s) =>
          s <= t ? Math.exp(dot(q[t].slice(h, h + 2), key.slice(h, h + 2)) / Math.SQRT2) : 0,
        );
        return blend(weights, v)
          .slice(h, h + 2)
          .map((value) => value / total(weights));
      }),
    );
    return blend(
      attended.map((row) => dot(row, values("stepWeight"))),
      attended,
    );
  }
  return nodes.map((own, u) =>
    Array.from(values("gates"), (gate, i) => {
      const e = own.includes(i) ? blend([1 - gate, gate], [embedding(i), updated(x[u][own.indexOf(i)])]) : embedding(i);
      return dot(e, values("output.weight")) + (own.includes(i) ? 1 - gate : 1) * values("biases")[i];
    }),
  );
}

test("its loss and scores equal the computation over every node and step", () => {
  const returning = fc.array(
    smallHistory.filter(({ length }) => length >= 2),
    { minLength: 1, maxLength: 4 },
  );
  onBackend("reference", () =>
    fc.assert(
      fc.property(returning, (customers) => {
        const { values, scores, trainingLoss } = untrained(
          dnntsp,
          { heads: 2 },
          toHistories(customers, SMALL_CATALOGUE),
        );
        const losses = denseScores(
          values,
          customers.map((baskets) => baskets.slice(0, -1)),
          true,
        ).flatMap((row, u) => row.map((s, item) => Math.log1p(Math.exp(customers[u].at(-1).includes(item) ? -s : s))));
        expectClose([trainingLoss()], [total(losses) / losses.length], 1e-9);
        expect([...values("convolution.0.norm.mean")]).not.toContain(0);
        expectClose(scores(customers[0]), denseScores(values, [customers[0]], false)[0], 1e-9);
      }),
    ),
  );
});

test("only the items that a customer bought are personal, and none is when γ = 0", () => {
  const { values, scores } = untrained(dnntsp);
  const differing = () => [...scores([[0, 1], [1]]).entries()].flatMap(([i, s]) => (s === scores([[2]])[i] ? [] : [i]));
  expect(differing()).toEqual([0, 1, 2]);
  values("gates").fill(0);
  expect(differing()).toEqual([]);
});

test("the learning rate falls after 11 epochs without a lower loss", () => {
  const [afterEpoch, optimizer] = [slowDownOnPlateau(), { learningRate: 10 }];
  const rates = [2, 1, ...Array(12).fill(1)].map((loss) => (afterEpoch(loss, optimizer), optimizer.learningRate));
  expect(rates).toEqual([...Array(12).fill(10), 1, 1]);
});
