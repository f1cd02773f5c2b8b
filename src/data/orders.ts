import type { Histories } from "./histories.js";
import type { TextColumn } from "./text-column.js";

/**
 * A shop's order history: the dense arrays that models see, and the outside ids that they stand for.
 * Customers and items are numbered in the order of their ids, so the numbering never depends on the order of rows.
 */
export interface Orders {
  histories: Histories;
  customerIds: readonly string[];
  itemIds: readonly string[];
  /** Per item; "" where the name is not known. */
  itemNames: readonly string[];
  /** Items that the shop's catalogue marks as not for sale. */
  unavailable: Int32Array;
  /** Per basket, where baskets are orders with ids. An id is unique only within its customer. */
  orderIds?: TextColumn;
  /** Per basket, where the source has times of day: seconds since midnight on the shop's clock. */
  seconds?: Int32Array;
}
