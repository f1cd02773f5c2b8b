import { expect, test } from "vitest";
import { untrained } from "../../testing/baselines.js";
import { toHistories } from "../../testing/histories.js";
import { fpmc } from "./fpmc.js";

test("adds the customer's taste to the mean of the last basket, whatever came before; a stranger has no taste", () => {
  const { values, scores } = untrained(fpmc, { dim: 1 }, toHistories([[[0], [1]], [[2]]]));
  values("customers").set([1, 2]);
  values("liked").set([100, 200, 300]);
  values("following").set([1, 2, 3]);
  values("preceding").set([2, 4, 50]);
  expect(scores([[0, 1]], 1)).toEqual([203, 406, 609]);
  expect(scores([[2], [0, 1]], 1)).toEqual([203, 406, 609]);
  expect(scores([[0, 1]])).toEqual([3, 6, 9]);
});
