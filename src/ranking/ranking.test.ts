import fc from "fast-check";
import { expect, it } from "vitest";
import { bestBasketSize } from "./basket-size.js";
import { Ranker } from "./ranker.js";

const score = fc.constantFrom(-Infinity, -1, 0, 0.5, 2);
const item = fc.record({ sales: fc.nat(3), own: fc.option(score), shared: score, allowed: fc.boolean() });

it("ranks sparse scores over shared ones as a full sort would, ties going by sales and then index", () => {
  fc.assert(
    fc.property(
      fc.array(item, { minLength: 1, maxLength: 80, size: "max" }),
      fc.integer({ min: 1, max: 30 }),
      (all, k) => {
        const ranker = new Ranker(Int32Array.from(all, ({ sales }) => sales));
        const values = Float32Array.from(all, ({ own, shared }) => own ?? shared);
        const expected = [...all.keys()]
          .filter((index) => all[index].allowed && values[index] > -Infinity)
          .sort((a, b) => values[b] - values[a] || all[b].sales - all[a].sales || a - b)
          .slice(0, k);
        const items = Int32Array.from(all.keys())
          .filter((index) => all[index].own !== null)
          .reverse();
        const rest = ranker.share(Float32Array.from(all, ({ shared }) => shared));
        const sparse = { items, values: Float32Array.from(items, (index) => values[index]), rest };
        for (const scores of [{ values }, sparse]) {
          expect(ranker.top(scores, k, (index) => all[index].allowed).items).toEqual(expected);
        }
      },
    ),
    { numRuns: 300 },
  );
});

it("refuses to rank a score that is not a number", () => {
  expect(() => new Ranker(new Int32Array(2)).top({ values: Float32Array.of(1, NaN) }, 1)).toThrow(/not a number/);
});

it("sizes a basket by expected F1", () => {
  expect(bestBasketSize([0.9, 0.9, 0.8, 0.05, 0.05])).toBe(3);
  expect(bestBasketSize([0.01, 0.001])).toBe(1);
  // In a large basket a long shot is worth listing; in a small one it only dilutes the list.
  expect(bestBasketSize([0.9, 0.1], 1)).toBe(1);
  expect(bestBasketSize([0.9, 0.1], 30)).toBe(2);
});
