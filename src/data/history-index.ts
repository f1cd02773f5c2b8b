import { groupBy, range } from "../runtime/arrays.js";
import { customerCount, historyLength, historyOf, type Histories, type History } from "./histories.js";

/** Returns a look-up of the first customer whose baskets hold exactly the same items as a given history. */
export function historyIndex(histories: Histories): (history: History) => number | undefined {
  const { customerStart, basketStart, items } = histories;
  const slots = customerCount(histories) + 1;
  const slotOf = (baskets: number, firstItem = 0, lastItem = 0): number =>
    (baskets + 7919 * firstItem + 104_729 * lastItem) % slots;
  const { start, members } = groupBy(
    range(slots - 1).map((customer) => {
      const [first, end] = [basketStart[customerStart[customer]], basketStart[customerStart[customer + 1]]];
      return slotOf(historyLength(histories, customer), items[first], items[end - 1]);
    }),
    slots,
  );
  const same = (a: Int32Array, b: Int32Array): boolean =>
    a.length === b.length && a.every((item, at) => item === b[at]);
  return (history) => {
    if (history.length === 0) return undefined;
    const slot = slotOf(history.length, history[0].items[0], history[history.length - 1].items.at(-1));
    return members
      .subarray(start[slot], start[slot + 1])
      .find(
        (customer) =>
          historyLength(histories, customer) === history.length &&
          historyOf(histories, customer).every((basket, position) => same(basket.items, history[position].items)),
      );
  };
}
