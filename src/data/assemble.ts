import { groupBy } from "../runtime/arrays.js";
import { InputError } from "../runtime/errors.js";
import { counted } from "../runtime/text.js";
import { cellAt, codeCounts, type Column, Dictionary, gather } from "./column.js";
import { compareIds, customerKey } from "./ids.js";
import type { Orders } from "./orders.js";
import { packTexts } from "./text-column.js";

export const MAX_BASKET_ITEMS = 100_000;

/** Purchases as columns, one row for each line of an order, in any order. Equal texts of a column share one code. */
export interface Lines {
  customer: Column;
  item: Column;
  name?: Column;
  /** A customer's lines without an order id make one basket a day or, where there are no days, one a position. */
  order?: Column;
  days?: Int32Array;
  seconds?: Int32Array;
  /** In place of days: the basket's place in its customer's history, where the source numbers them. */
  positions?: Int32Array;
  quantities?: Float32Array;
}

/** What places a basket in its customer's history. */
export interface BasketTime {
  day?: number;
  seconds?: number;
  order?: string;
}

/** Oldest first: by time, then by order id. */
export function compareBaskets(a: BasketTime, b: BasketTime): number {
  return (a.day ?? 0) - (b.day ?? 0) || (a.seconds ?? 0) - (b.seconds ?? 0) || compareIds(a.order ?? "", b.order ?? "");
}

interface OpenBasket extends Required<BasketTime> {
  position: number;
  rows: number[];
}

/** Groups lines into baskets and numbers customers and items. The result does not depend on the order of the lines. */
export function assemble(lines: Lines): Orders {
  const customers = numberIds(lines.customer, customerKey);
  const items = numberIds(lines.item);
  const byCustomer = groupBy(customers.indices, customers.ids.length);

  const customerStart = new Int32Array(customers.ids.length + 1);
  const basketStart = [0];
  const [days, seconds, orderIds]: [number[], number[], string[]] = [[], [], []];
  const bought = new Int32Array(items.indices.length);
  const quantities = lines.quantities && new Float32Array(bought.length);
  const units = new Float64Array(items.ids.length);
  let end = 0;
  customers.ids.forEach((id, customer) => {
    const rows = byCustomer.members.subarray(byCustomer.start[customer], byCustomer.start[customer + 1]);
    for (const basket of basketsOf(lines, rows)) {
      const start = end;
      for (const row of basket.rows) {
        const item = items.indices[row];
        if (units[item] === 0) bought[end++] = item;
        units[item] += lines.quantities?.[row] ?? 1;
      }
      if (end - start > MAX_BASKET_ITEMS) {
        throw new InputError(
          `Customer ${JSON.stringify(id)} has a basket of ${counted(end - start, "item")}; the limit is ` +
            `${counted(MAX_BASKET_ITEMS, "item")}. Check which columns name the order and the item.`,
        );
      }
      bought.subarray(start, end).sort();
      for (let purchase = start; purchase < end; purchase++) {
        if (quantities) quantities[purchase] = units[bought[purchase]];
        units[bought[purchase]] = 0;
      }
      basketStart.push(end);
      days.push(basket.day);
      seconds.push(basket.seconds);
      orderIds.push(basket.order);
    }
    customerStart[customer + 1] = days.length;
  });

  return {
    histories: {
      itemCount: items.ids.length,
      customerStart,
      basketStart: Int32Array.from(basketStart),
      items: bought.slice(0, end),
      quantities: quantities?.slice(0, end),
      days: lines.days && Int32Array.from(days),
    },
    customerIds: customers.ids,
    itemIds: items.ids,
    itemNames: lines.name ? commonestNames(lines.name, items) : items.ids.map(() => ""),
    unavailable: new Int32Array(0),
    orderIds: lines.order && packTexts(orderIds.length, (basket) => orderIds[basket]),
    seconds: lines.seconds && Int32Array.from(seconds),
  };
}

/** One customer's baskets, oldest first. A basket whose lines differ in time takes the earliest. */
function basketsOf(lines: Lines, rows: Int32Array): OpenBasket[] {
  const baskets = new Map<string | number, OpenBasket>();
  for (const row of rows) {
    const order = lines.order ? cellAt(lines.order, row) : "";
    const day = lines.days?.[row] ?? 0;
    const seconds = lines.seconds?.[row] ?? 0;
    const position = lines.positions?.[row] ?? 0;
    const key = order || (lines.days ? day : position);
    let basket = baskets.get(key);
    if (!basket) baskets.set(key, (basket = { order, day, seconds, position, rows: [] }));
    if ((day - basket.day || seconds - basket.seconds) < 0) Object.assign(basket, { day, seconds });
    basket.position = Math.min(basket.position, position);
    basket.rows.push(row);
  }
  return [...baskets.values()].sort((a, b) => a.position - b.position || compareBaskets(a, b));
}

interface Numbering {
  ids: string[];
  /** Per row, its id's place in `ids`. */
  indices: Int32Array;
}

/** Sorts the ids that occur. Spellings with one key are one id, shown in the commonest (on a tie, lower case wins). */
function numberIds({ values, codes }: Column, keyOf = (id: string) => id): Numbering {
  const uses = codeCounts({ values, codes });
  const keys = new Dictionary();
  const keyOfCode = new Int32Array(values.length);
  const shown: number[] = [];
  values.forEach((id, code) => {
    if (uses[code] === 0) return;
    const key = (keyOfCode[code] = keys.codeOf(keyOf(id)));
    const rival = (shown[key] ??= code);
    if (uses[code] > uses[rival] || (uses[code] === uses[rival] && id > values[rival])) shown[key] = code;
  });
  shown.sort((a, b) => compareIds(values[a], values[b]));
  const indexOfKey = new Int32Array(shown.length);
  shown.forEach((code, index) => (indexOfKey[keyOfCode[code]] = index));
  return { ids: shown.map((code) => values[code]), indices: gather(gather(indexOfKey, keyOfCode), codes) };
}

/** Each item's most frequent name; of equally frequent ones, the first in text order. */
function commonestNames({ values, codes }: Column, items: Numbering): string[] {
  const { start, members } = groupBy(items.indices, items.ids.length);
  const uses = new Int32Array(values.length);
  return items.ids.map((_, item) => {
    const names = gather(codes, members.subarray(start[item], start[item + 1]));
    let [best, bestUses] = ["", 0];
    for (const code of names) {
      const name = values[code];
      const count = ++uses[code];
      if (name && (count > bestUses || (count === bestUses && name < best))) [best, bestUses] = [name, count];
    }
    for (const code of names) uses[code] = 0;
    return best;
  });
}
