import { expect, it } from "vitest";
import { fitted, toHistories } from "../../testing/histories.js";
import { gpPop } from "./gp-pop.js";
import { personal } from "./personal.js";
import { popular } from "./popular.js";

// Item 0 sells 4 times to one customer, item 1 three times to three, item 2 twice, item 3 once.
const shop = toHistories([[[0], [0], [0], [0, 1]], [[1, 2]], [[1, 2, 3]]]);
const history = [[3], [2, 3], [1]];

it("popular counts baskets, or buyers, for everyone alike", async () => {
  const { rank } = await fitted(popular, shop);
  expect(rank(history, 4)).toEqual({ items: [0, 1, 2, 3], scores: [4, 3, 2, 1] });
  expect(rank([[0]], 4)).toEqual(rank(history, 4));
  expect((await fitted(popular, shop, { weighting: "binary" })).scores(history)).toEqual([1, 3, 2, 1]);
});

it("personal lists only the customer's own items, ties going to the better seller", async () => {
  expect((await fitted(personal, shop)).rank(history, 4)).toEqual({ items: [3, 1, 2], scores: [2, 1, 1] });
});

it("gp-pop follows the customer's own items with best sellers", async () => {
  expect((await fitted(gpPop, shop)).rank(history, 4).items).toEqual([3, 1, 2, 0]);
  expect((await fitted(gpPop, shop, { minFreq: 2 })).rank(history, 4).items).toEqual([3, 0, 1, 2]);
  expect((await fitted(gpPop, shop, { personalWeighting: "binary" })).rank(history, 4).items).toEqual([1, 2, 3, 0]);
});
