import { expect, test } from "vitest";
import { raggedShop } from "../../testing/baselines.js";
import { toHistory } from "../../testing/histories.js";
import { customerObjective, newest } from "./sequences.js";

const lists = (history) => history.map(({ items }) => [...items]);

test.each([
  [9, Infinity, [[0], [1, 2, 3], [4, 5]]],
  [
    2,
    Infinity,
    [
      [1, 2, 3],
      [4, 5],
    ],
  ],
  [
    9,
    5,
    [
      [1, 2, 3],
      [4, 5],
    ],
  ],
  [9, 4, [[4, 5]]],
  [9, 1, [[4]]],
])("a window of %d baskets and %d items", (maxBaskets, maxItems, expected) => {
  expect(lists(newest(maxBaskets, maxItems)(toHistory([[0], [1, 2, 3], [4, 5]])))).toEqual(expected);
});

test.each([
  ["last", 3, [2]],
  ["every", 5, [0, 1, 4, 2]],
])("the %s steps of returning customers are targets", (steps, targetCount, firstTargets) => {
  const echo = (windows, targets) => [lists(windows[0]), [...targets.members]];
  const { count, targets, loss } = customerObjective(raggedShop, newest(2), steps, echo);
  expect([count, targets]).toEqual([3, targetCount]);
  expect(loss(Int32Array.of(0))).toEqual([
    [
      [1, 3],
      [0, 1, 4],
    ],
    firstTargets,
  ]);
});
