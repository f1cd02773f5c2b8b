import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { logProbabilities } from "../../compute/index.js";
import { Ranker } from "../../ranking/ranker.js";
import { range } from "../../runtime/arrays.js";
import { expectClose } from "../../testing/gradients.js";
import { toHistory } from "../../testing/histories.js";
import { smallHistory } from "../../testing/small-shops.js";
import { Parameters } from "../neural/parameters.js";
import { resolveOptions } from "../options.js";
import { cleaModels } from "./clea.js";
import { cleaOf, splitBy } from "./network.js";
import { anchorPredictor, cleaPredictor, shortlistOf } from "./scoring.js";
import { contextsOf, examplesOf } from "./views.js";

/** More than are scored at a time. */
const ITEMS = 300;
const sales = range(ITEMS).map((item) => item % 7);
const ranker = new Ranker(sales);
const options = resolveOptions(cleaModels[0], { dim: 8, embeddingDeviation: 1, shortlist: 6, maxBaskets: 3 });
const clea = cleaOf(new Parameters({ seed: 1 }), sales, options, {});
const predictor = cleaPredictor(clea, ranker, options);
const history = toHistory([[9], [0, 1], [1, 2], [3]]);

/** P⁺ and the kept items of one candidate, with nothing shared or cached. */
function bruteForce(baskets, item) {
  const examples = examplesOf(contextsOf([baskets.slice(-3)]), Int32Array.of(0), Int32Array.of(item));
  const view = splitBy(clea.generator.gates(examples), "kept", examples);
  return {
    score: Math.exp(logProbabilities(clea.logits(examples, view), examples.candidates).data[0]),
    kept: new Set(Array.from(view.baskets.members, (row) => examples.contexts.items.members[row])),
  };
}

const total = (values) => values.reduce((sum, value) => sum + value, 0);

describe("scores", () => {
  it("equal brute force with a shortlist as long as the catalogue, whether or not anything is kept", () => {
    const whole = cleaPredictor(clea, ranker, { ...options, shortlist: ITEMS });
    const keptSizes = new Set();
    fc.assert(
      fc.property(smallHistory, (baskets) => {
        const [{ items, values }] = whole.score([{ history: toHistory(baskets), k: 1 }]);
        const expected = Array.from(items, (item) => bruteForce(toHistory(baskets), item));
        for (const { kept } of expected) keptSizes.add(kept.size);
        expect(items.toSorted()).toEqual(range(ITEMS));
        expectClose(
          values.map(Math.log),
          expected.map(({ score }) => Math.log(score)),
          1e-5,
        );
      }),
      { numRuns: 5 },
    );
    expect([...keptSizes]).toEqual(expect.arrayContaining([0, 1, 2]));
  });

  it("are exact for all given candidates, however short the shortlist", () => {
    const candidates = range(20).map((index) => 11 * index);
    const [{ items, values }] = predictor.score([{ history, k: 2, candidates }]);
    expect(items).toEqual(candidates);
    expectClose(
      values,
      Array.from(candidates, (item) => bruteForce(history, item).score),
      1e-7,
    );
  });

  it("cover at least k allowed items", () => {
    const [{ items }] = predictor.score([{ history, k: 40, allows: (item) => item % 2 === 1 }]);
    expect(Array.from(new Set(items), (item) => item % 2)).toEqual(Array(40).fill(1));
  });

  it("sum to 1 without denoising, but not with it", () => {
    const query = { history, k: ITEMS };
    expect(total(anchorPredictor(clea.encoder, 3).score([query])[0].values)).toBeCloseTo(1, 4);
    expect(total(predictor.score([query])[0].values)).not.toBeCloseTo(1, 3);
  });
});

it("shortlists own items by count and then sales up to half, and fills up by the anchor", () => {
  const anchor = { values: Float32Array.from(range(ITEMS), (item) => -item) };
  const baskets = toHistory([[1, 20, 22], [1, 23], [22]]);
  expect([...shortlistOf(baskets, anchor, 6, ranker)]).toEqual([1, 22, 20, 0, 2, 3]);
  expect([...shortlistOf(baskets, anchor, 4, ranker, (item) => item > 1)]).toEqual([22, 20, 2, 3]);
});

it("explains an item by the split that scored it", () => {
  const items = [...range(ITEMS)];
  predictor.explain({ history, k: 1 }, items).forEach(({ kind, kept, dropped }, item) => {
    expect(kind).toBe("denoised");
    expect(new Set(kept)).toEqual(bruteForce(history, item).kept);
    expect([...kept, ...dropped].sort()).toEqual([0, 1, 2, 3]);
  });
});
