import fc from "fast-check";
import { expect, test } from "vitest";
import { column, groupsOf } from "../../compute/index.js";
import { Random } from "../../runtime/random.js";
import { drawNegatives, rankingLosses } from "./negatives.js";

test("negatives cover exactly the items outside their basket", () => {
  const catalogue = [0, 1, 2, 3, 4, 5];
  fc.assert(
    fc.property(fc.subarray(catalogue, { minLength: 1, maxLength: 5 }), (basket) => {
      const { members } = drawNegatives(groupsOf([basket]), 100, 6, new Random(1, "negatives"));
      expect([...new Set(members)].sort()).toEqual(catalogue.filter((item) => !basket.includes(item)));
    }),
  );
});

test("a basket that holds the whole catalogue is compared with itself", () => {
  expect([...drawNegatives(groupsOf([[0, 1], [0]]), 2, 2, new Random(1, "negatives")).members]).toEqual([
    0, 0, 1, 1, 1, 1,
  ]);
});

test("one negative gives BPR, and several a softmax among them and the target, however large the scores", () => {
  const score = ({ members }) => column(members);
  const losses = (negatives) => [...rankingLosses(score, groupsOf([[1, 500]]), groupsOf([negatives])).data];
  const close = (...sums) => sums.map((sum) => expect.closeTo(Math.log(1 + sum), 3));
  expect(losses([3, 499])).toEqual(close(Math.exp(2), Math.exp(-1)));
  expect(losses([3, 0, 499, 501])).toEqual(close(Math.exp(2) + Math.exp(-1), Math.exp(-1) + Math.exp(1)));
});
