import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../runtime/random.js";
import { untrained } from "../../testing/baselines.js";
import { toHistory } from "../../testing/histories.js";
import { smallShop } from "../../testing/small-shops.js";
import { bert4rec, maskAtRandom } from "./bert4rec.js";

const MASK = 99;

test("masking hides at least one item per sequence, leaves no trace of it, and asks for exactly the hidden items", () => {
  fc.assert(
    fc.property(smallShop, fc.constantFrom(0, 0.2, 1), fc.nat(), (customers, rate, seed) => {
      const windows = customers.map((baskets) => toHistory(baskets));
      const { sequences, masks, targets } = maskAtRandom(windows, MASK, rate, new Random(seed, "masks"));
      const { start, members: tokens } = sequences.baskets;
      for (let n = 0; n < windows.length; n++) {
        expect(tokens.subarray(start[sequences.start[n]], start[sequences.start[n + 1]])).toContain(MASK);
      }
      const expected = windows.flat().flatMap(({ items }, basket) => {
        const shown = [...tokens.subarray(start[basket], start[basket + 1])];
        const hidden = [...items].filter((item) => !shown.includes(item));
        expect(shown.filter((token) => token === MASK)).toHaveLength(hidden.length);
        return hidden.length > 0 ? [[start[basket] + shown.indexOf(MASK), hidden]] : [];
      });
      const hiddenAt = (n) => [...targets.members.subarray(targets.start[n], targets.start[n + 1])];
      expect(Array.from(masks, (position, n) => [position, hiddenAt(n)])).toEqual(expected);
    }),
  );
});

test("scores the items but not the mask, which takes the last of the positions", () => {
  const { scores } = untrained(bert4rec, { maxBaskets: 3 });
  expect(scores([[0]])).toHaveLength(8);
  expect(scores([[5], [0], [1]])).toEqual(scores([[0], [1]]));
  expect(scores([[5], [1]])).not.toEqual(scores([[0], [1]]));
});
