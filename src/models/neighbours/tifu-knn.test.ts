import fc from "fast-check";
import { expect, test } from "vitest";
import { expectClose } from "../../testing/gradients.js";
import { fitted, toHistories, toHistory } from "../../testing/histories.js";
import { SMALL_CATALOGUE, smallHistory } from "../../testing/small-shops.js";
import { tifuKnn } from "./tifu-knn.js";

const fiveBaskets = [[0], [1], [2], [3], [4]];
const counting = { basketDecay: 1, groupDecay: 1, groups: 1 };

test.each([
  ["reference", 2, [0.114817, 0.127575, 0.135, 0.15, 0.166667]],
  ["restart", 2, [0.1575, 0.175, 0.135, 0.15, 0.166667]],
  ["reference", 7, [4, 3, 2, 1, 0].map((age) => (0.9 ** age * 0.7 ** (age + 2)) / 5)],
])("weighs five baskets by %s in %i groups", async (weighting, groups, weights) => {
  const { scores } = await fitted(tifuKnn, toHistories([fiveBaskets]), { alpha: 1, weighting, groups });
  expectClose(scores(fiveBaskets), weights, 1e-6);
});

test.each([
  [false, 3, 5],
  [true, Math.log(4), Math.log(6)],
])("groups by days before the last basket (logDays %s), skipping empty groups", async (logDays, three, five) => {
  const [baskets, days] = [fiveBaskets.slice(0, 3), [100, 122, 125]];
  const options = { alpha: 1, weighting: "days", groupDays: 10, logDays };
  const { scores } = await fitted(tifuKnn, toHistories([baskets], 3, [days]), options);
  const expected = [(0.9 ** five * 0.7 ** 2) / 2, 0.9 ** three / 4, 1 / 4];
  expectClose(scores([], { history: toHistory(baskets, days) }), expected, 1e-6);
});

test("refuses to weigh by days without dates, and tuning never asks it to", async () => {
  await expect(fitted(tifuKnn, toHistories([fiveBaskets]), { weighting: "days" })).rejects.toThrow(/needs dated/);
  expect(tifuKnn.search).not.toHaveProperty("weighting");
});

test("without decay or neighbours, scores the share of baskets that hold an item", async () => {
  const { scores } = await fitted(tifuKnn, toHistories([[[0]]], SMALL_CATALOGUE), { ...counting, alpha: 1 });
  fc.assert(
    fc.property(smallHistory, (baskets) => {
      const shares = scores(baskets).map((_, i) => baskets.filter((b) => b.includes(i)).length / baskets.length);
      expectClose(scores(baskets), shares, 1e-6);
    }),
  );
});

test("the nearest customer may share no item, and is never oneself or a customer without baskets", async () => {
  // Squared distances from customer 0: 4 to customer 1 and 1.5 to customer 2. To a zero vector it is 1.
  const shop = toHistories([[[0]], [[0, 1, 2, 3, 4]], [[5], [6]], []]);
  const one = await fitted(tifuKnn, shop, { ...counting, alpha: 0.6, neighbours: 1 });
  expectClose(one.scores([[0]], { customer: 0 }), [0.6, 0, 0, 0, 0, 0.2, 0.2], 1e-6);
  expectClose(one.scores([[0]]), [1, 0, 0, 0, 0, 0, 0], 1e-6);
  const all = await fitted(tifuKnn, shop, { ...counting, alpha: 0.6 });
  expectClose(all.scores([[0], [6]], { customer: 0 }), [0.5, 0.2, 0.2, 0.2, 0.2, 0.1, 0.4], 1e-6);
});
