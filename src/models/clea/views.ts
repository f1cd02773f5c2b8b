import { groupsOf, startsOf } from "../../compute/index.js";
import type { History } from "../../data/histories.js";
import type { Groups } from "../../runtime/arrays.js";
import { sequencesOf, type Sequences } from "../neural/sequences.js";

/** Histories in the form that the generator needs, which judges each of a history's items only once. */
export interface Contexts extends Sequences {
  /** Each history's distinct items, newest first. The baskets hold positions in `items.members`, called rows. */
  items: Groups;
}

export function contextsOf(histories: readonly History[]): Contexts {
  const { start, baskets } = sequencesOf(histories);
  let rows = 0;
  const distinct = histories.map((_, history) => {
    const rowOf = new Map<number, number>();
    const first = baskets.start[start[history]];
    for (let purchase = baskets.start[start[history + 1]] - 1; purchase >= first; purchase--) {
      const item = baskets.members[purchase];
      if (!rowOf.has(item)) rowOf.set(item, rows++);
      baskets.members[purchase] = rowOf.get(item)!;
    }
    return [...rowOf.keys()];
  });
  return { start, baskets, items: groupsOf(distinct) };
}

/** Examples: each is one of the histories with one candidate item. A pair is an example with one item of its history. */
export interface Examples {
  contexts: Contexts;
  /** Per example. */
  histories: Int32Array;
  candidates: Int32Array;
  /** Example e has the pairs `firstPair[e] … firstPair[e + 1])`, in the order of its history's rows. */
  firstPair: Int32Array;
}

export function examplesOf(contexts: Contexts, histories: Int32Array, candidates: Int32Array): Examples {
  const firstRow = contexts.items.start;
  const firstPair = startsOf(histories.map((history) => firstRow[history + 1] - firstRow[history]));
  return { contexts, histories, candidates, firstPair };
}

/** The two halves of each pair, as rows of a table in which the examples follow `contexts.items`. */
export function halvesOf({ contexts: { items }, histories, firstPair }: Examples): Groups {
  const start = new Int32Array(firstPair[histories.length] + 1);
  const members = new Int32Array(2 * (start.length - 1));
  histories.forEach((history, example) => {
    for (let pair = firstPair[example], row = items.start[history]; pair < firstPair[example + 1]; pair++, row++) {
      members[2 * pair] = row;
      members[2 * pair + 1] = items.members.length + example;
      start[pair + 1] = 2 * pair + 2;
    }
  });
  return { start, members };
}

/** How many purchases each example's history holds. */
export function purchasesOf({ contexts: { start, baskets }, histories }: Examples): Int32Array {
  return histories.map((history) => baskets.start[start[history + 1]] - baskets.start[start[history]]);
}

/** One sequence per example, made of a part of its history. Its baskets hold rows of `contexts.items`. */
export interface View extends Sequences {
  /** The pair that each member of a basket belongs to. */
  pairs: Int32Array;
}

/**
 * The view of the pairs that are marked in `chosen`. Baskets with none of them are skipped, and an example with none
 * at all gets one empty basket.
 */
export function viewOf(examples: Examples, chosen: Uint8Array): View {
  const { contexts, histories } = examples;
  const { start: firstPurchase, members: rowOfPurchase } = contexts.baskets;
  const most = purchasesOf(examples).reduce((sum, purchases) => sum + purchases, 0);
  const [members, pairs, basketStart] = [most, most, most + 1].map((length) => new Int32Array(length));
  const start = new Int32Array(histories.length + 1);
  let entries = 0;
  let baskets = 0;
  for (let example = 0; example < histories.length; example++) {
    const history = histories[example];
    const rowToPair = examples.firstPair[example] - contexts.items.start[history];
    for (let basket = contexts.start[history]; basket < contexts.start[history + 1]; basket++) {
      for (let purchase = firstPurchase[basket]; purchase < firstPurchase[basket + 1]; purchase++) {
        // Written always and kept only if chosen: a branch here would be mispredicted half of the time.
        members[entries] = rowOfPurchase[purchase];
        pairs[entries] = rowOfPurchase[purchase] + rowToPair;
        entries += chosen[pairs[entries]];
      }
      if (entries > basketStart[baskets]) basketStart[++baskets] = entries;
    }
    if (baskets === start[example]) basketStart[++baskets] = entries;
    start[example + 1] = baskets;
  }
  return {
    start,
    baskets: { start: basketStart.subarray(0, baskets + 1), members: members.subarray(0, entries) },
    pairs: pairs.subarray(0, entries),
  };
}
