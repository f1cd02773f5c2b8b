import { groupBy } from "../runtime/arrays.js";
import { earlierPurchases, type Targets } from "./targets.js";

/** Customers alike in their history; `members` are positions among the targets. */
export interface Group {
  by: string;
  label: string;
  members: Int32Array;
}

const GROUPINGS = [
  {
    // The sparse, medium and dense customers of the CLEA paper.
    by: "mean basket size",
    labels: ["below 5", "5–10", "above 10"],
    groupOf(targets: Targets, n: number): number {
      const size = earlierPurchases(targets, n).length / targets.positions[n];
      return Number(size >= 5) + Number(size > 10);
    },
  },
  {
    by: "baskets in the history",
    labels: ["1–2", "3–5", "6–15", "16–50", "above 50"],
    groupOf: ({ positions }: Targets, n: number) => [2, 5, 15, 50, Infinity].findIndex((most) => positions[n] <= most),
  },
];

/** The groups that have members. */
export function customerGroups(targets: Targets): Group[] {
  return GROUPINGS.flatMap(({ by, labels, groupOf }) => {
    const keys = targets.customers.map((_, n) => groupOf(targets, n));
    const { start, members } = groupBy(keys, labels.length);
    return labels.map((label, group) => ({ by, label, members: members.subarray(start[group], start[group + 1]) }));
  }).filter(({ members }) => members.length > 0);
}
