import { cellAt, cellTest, type Column } from "../column.js";
import type { OrderTable } from "./fields.js";

const TOTAL = /^(?:grand |sub[ -]?)?(?:totals?|sum|summe|gesamt(?:summe)?)\b:?(.*)/i;

/**
 * Marks the rows that are no part of the table: totals, repeated headers, notes after the last order, and another table
 * under a header of its own. `isPlaced` says whether a row has a readable date or, without dates, an order.
 */
export function outsideRows(table: OrderTable, isPlaced: (row: number) => boolean): Uint8Array {
  const { fields, origins, afterGap, headers } = table;
  const keys = [fields.customer, fields.order ?? fields.position, fields.date, fields.item].filter((key) => !!key);
  const numbered = keys.filter(startsWithDigits);
  const ownHeaders = new Set(headers.map((header) => header.toLowerCase()));
  const isHeader = (text: string): boolean => ownHeaders.has(text.toLowerCase());
  const isTotal = (text: string): boolean => TOTAL.exec(text)?.[1] === "";
  const isLabel = cellTest(keys[0], (text) => text && (isHeader(text) || isTotal(text)));
  const hasItem = cellTest(fields.item, Boolean);

  const outside = new Uint8Array(origins.length);
  let [inOtherTable, seenOrders] = [false, false];
  /** Where the rows since the last order line stopped looking like damaged order lines, if they did. */
  let tail: number | undefined;
  for (let row = 0; row < outside.length; row++) {
    if (afterGap.size > 0 && afterGap.has(origins[row])) tail ??= row;
    const isLine = isPlaced(row) && hasItem(row);
    if (isLine && tail === undefined && !isLabel(row)) {
      seenOrders = true;
      continue;
    }
    const cells = keys.map((key) => cellAt(key, row)).filter(Boolean);
    const full = cells.length === keys.length;
    const words = numbered.filter((key) => /^\D+$/.test(cellAt(key, row))).length;
    if (cells.length > 1 && cells.slice(0, 2).every(isHeader)) {
      outside[row] = 1;
      inOtherTable = false;
    } else if (cells.length === 0 || (isLine || full ? isTotal(cells[0]) : cells.some((cell) => TOTAL.test(cell)))) {
      outside[row] = 1;
    } else if (inOtherTable || (seenOrders && tail !== undefined && full && words > 0 && words === numbered.length)) {
      outside[row] = 1;
      inOtherTable = true;
    } else if (isLine && (fields.date || words === 0)) {
      seenOrders = true;
      tail = undefined;
    }
    if (outside[row] || cells.length === 1) tail ??= row;
  }
  return seenOrders ? outside.fill(1, tail ?? outside.length) : outside;
}

/** Judged by the first rows, since what lies below the table may be longer than the table. */
function startsWithDigits({ values, codes }: Column): boolean {
  const top = Array.from(codes.subarray(0, 3), (code) => values[code]).filter(Boolean);
  return top.length > 0 && top.every((text) => /\d/.test(text));
}
