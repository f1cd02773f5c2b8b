import fc from "fast-check";
import { test } from "vitest";
import { expectClose } from "../../testing/gradients.js";
import { fitted, toHistories } from "../../testing/histories.js";
import { SMALL_CATALOGUE, smallHistory, smallShop } from "../../testing/small-shops.js";
import { upCf } from "./up-cf.js";

const shop = [
  [[0], [0, 1]],
  [[0, 1, 2], [3]],
  [[1, 4], [5], [6, 7], [8, 9, 10, 11]],
];
const pad = (values) => [...values, ...new Array(12 - values.length).fill(0)];

test("adds the recent popularity of the most similar customers to one's own", async () => {
  const { scores } = await fitted(upCf, toHistories(shop), { asymmetry: 0.5, locality: 2, neighbours: 2 });
  // w(0, 1)² = 2²/(2·4), and each of customer 1's items is in half of their baskets.
  expectClose(scores(shop[0], { customer: 0 }), pad([1.25, 0.75, 0.25, 0.25]), 1e-9);
});

test("tends to the customer's own popularity as the locality grows", async () => {
  const { scores } = await fitted(upCf, toHistories(shop), { locality: 1000 });
  expectClose(scores(shop[0], { customer: 0 }), pad([1, 0.5]), 1e-9);
});

test("equals its formula, with the history in the query in place of the stored one", async () => {
  const settings = fc.record({
    maxBaskets: fc.integer({ min: 1, max: 5 }),
    asymmetry: fc.constantFrom(0, 0.5, 0.75, 1),
    locality: fc.constantFrom(1, 5),
    popularity: fc.constantFrom("share", "binary"),
    similarityWindow: fc.constantFrom("all", "recent"),
  });
  await fc.assert(
    fc.asyncProperty(smallShop, smallHistory, settings, async (customers, own, options) => {
      const recent = (history) => history.slice(-options.maxBaskets);
      const itemsOf = (history) => [
        ...new Set((options.similarityWindow === "all" ? history : recent(history)).flat()),
      ];
      const term = (history, item) => {
        const [mine, theirs] = [itemsOf(own), itemsOf(history)];
        const shared = mine.filter((i) => theirs.includes(i)).length;
        const w = shared / (mine.length ** options.asymmetry * theirs.length ** (1 - options.asymmetry));
        const share = recent(history).filter((basket) => basket.includes(item)).length / recent(history).length;
        return w ** options.locality * (options.popularity === "share" ? share : Math.ceil(share));
      };
      const { scores } = await fitted(upCf, toHistories(customers, SMALL_CATALOGUE), { ...options, neighbours: 0 });
      const actual = scores(own, { customer: 0 });
      const expected = actual.map((_, item) => customers.with(0, own).reduce((sum, v) => sum + term(v, item), 0));
      expectClose(actual, expected, 1e-9);
    }),
  );
});
