import fc from "fast-check";
import { expect, test } from "vitest";
import { expectClose } from "../../testing/gradients.js";
import { fitted, toHistories } from "../../testing/histories.js";
import { SMALL_CATALOGUE, smallShop } from "../../testing/small-shops.js";
import { itemKnn } from "./item-knn.js";

// sim(0, 1) = 2/√6, sim(0, 2) = 1/√3 and sim(3, 4) = 1.
const shop = toHistories([
  [
    [0, 1],
    [0, 1],
  ],
  [
    [0, 2],
    [3, 4],
  ],
]);

test("sums the cosines with everything bought, or with the last basket", async () => {
  const history = [[1, 2], [3]];
  expectClose((await fitted(itemKnn, shop)).scores(history), [2 / 6 ** 0.5 + 1 / 3 ** 0.5, 0, 0, 0, 1], 1e-9);
  expectClose((await fitted(itemKnn, shop, { profile: "last" })).scores(history), [0, 0, 0, 0, 1], 1e-9);
});

test("it is the scored item that chooses its neighbours", async () => {
  const { scores } = await fitted(itemKnn, shop, { neighbours: 1 });
  expectClose(scores([[0]]), [0, 2 / 6 ** 0.5, 1 / 3 ** 0.5, 0, 0], 1e-9);
  expectClose(scores([[2]]), [0, 0, 0, 0, 0], 1e-9);
});

test("can count customers in place of baskets", async () => {
  const { scores } = await fitted(itemKnn, shop, { unit: "customer" });
  expectClose(scores([[2]]), [Math.SQRT1_2, 0, 0, 1, 1], 1e-9);
});

test("before pruning, similarity is symmetric, within [0, 1] and 0 from an item to itself", async () => {
  await fc.assert(
    fc.asyncProperty(smallShop, async (customers) => {
      const { scores } = await fitted(itemKnn, toHistories(customers, SMALL_CATALOGUE));
      const rows = Array.from({ length: SMALL_CATALOGUE }, (_, item) => scores([[item]]));
      expect(rows).toEqual(rows.map((row, i) => row.map((_, j) => (i === j ? 0 : rows[j][i]))));
      expect(rows.flat().filter((similarity) => similarity < 0 || similarity > 1)).toEqual([]);
    }),
  );
});
