import fc from "fast-check";
import { expect, test } from "vitest";
import { groupsOf } from "../../compute/index.js";
import { Random } from "../../runtime/random.js";
import { drawNegatives } from "./bpr.js";

test("negatives cover exactly the items outside their basket", () => {
  const catalogue = [0, 1, 2, 3, 4, 5];
  fc.assert(
    fc.property(fc.subarray(catalogue, { minLength: 1, maxLength: 5 }), (basket) => {
      const { members } = drawNegatives(groupsOf(Array(100).fill(basket)), 6, new Random(1, "negatives"));
      expect([...new Set(members)].sort()).toEqual(catalogue.filter((item) => !basket.includes(item)));
    }),
  );
});

test("a basket that holds the whole catalogue is compared with itself", () => {
  expect([...drawNegatives(groupsOf([[0, 1], [0]]), 2, new Random(1, "negatives")).members]).toEqual([0, 1, 1]);
});
