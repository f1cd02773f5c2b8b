import { groupBy } from "../../runtime/arrays.js";
import { InputError } from "../../runtime/errors.js";
import { type Lines, pickBaskets } from "../assemble.js";
import { blankColumn, cellAt, cellTest, gather, mapColumn, pickRows, rowsWhere, stack } from "../column.js";
import { customerKey } from "../ids.js";
import { stackFields } from "./fields.js";
import { type JudgedTable, VERDICT } from "./judge.js";
import type { SourceReport } from "./source.js";

/** The rows of all tables, one table after another. */
interface Rows extends Lines {
  verdicts: Uint8Array;
  /** Per row, the table that it is in. */
  parts: Uint16Array;
}

export interface Merged {
  /** The purchases. */
  lines: Lines;
  /** For each table, the final verdicts on its rows. */
  verdicts: Uint8Array[];
  cancelledOrders: SourceReport["cancelledOrders"];
}

/** Pools the tables. A line that several of them hold counts once, and an order cancelled in one is cancelled in all. */
export function merge(tables: readonly JudgedTable[]): Merged {
  const rows = pool(continued(tables));
  const cancelledOrders = dropCancelledOrders(rows, tables);
  if (tables.length > 1) dropDuplicates(rows);

  const { verdicts } = rows;
  let end = 0;
  return {
    lines: verdicts.some(Boolean) ? purchases(rows) : rows,
    verdicts: tables.map(({ origins }) => verdicts.subarray(end, (end += origins.length))),
    cancelledOrders,
  };
}

function purchases(rows: Rows): Lines {
  const { customer, item, name, quantities, verdicts } = rows;
  const kept = rowsWhere(verdicts.length, (row) => verdicts[row] === 0);
  return {
    customer: pickRows(customer, kept),
    item: pickRows(item, kept),
    name: name && pickRows(name, kept),
    quantities: quantities && gather(quantities, kept),
    ...pickBaskets(rows, kept),
  };
}

function continued(tables: readonly JudgedTable[]): JudgedTable[] {
  let last = 0;
  return tables.map((table) => {
    if (!table.plan.layout.continues || !table.positions) return table;
    const positions = table.positions.map((position) => last + position);
    last = positions.reduce((a, b) => Math.max(a, b), last);
    return { ...table, positions };
  });
}

function pool(tables: readonly JudgedTable[]): Rows {
  const [dated, undated] = [true, false].map((has) =>
    tables.find(({ days, origins }) => origins.length > 0 && !!days === has),
  );
  if (dated && undated)
    throw new InputError(`${dated.name} has dates and ${undated.name} has none, so they cannot be read together.`);
  const lengths = tables.map(({ origins }) => origins.length);
  const verdicts = stack(tables.map((table) => table.verdicts));
  const blank = blankColumn(verdicts.length);
  const texts = tables.map(({ fields: { customer, item, name, order } }) => ({ customer, item, name, order }));
  const integers = (key: "days" | "seconds" | "positions"): Int32Array | undefined =>
    tables.some((table) => table[key])
      ? stack(tables.map((table, at) => table[key] ?? new Int32Array(lengths[at])))
      : undefined;
  return {
    customer: blank,
    item: blank,
    ...stackFields(texts, lengths),
    days: integers("days"),
    seconds: integers("seconds"),
    positions: integers("positions"),
    quantities: tables.some((table) => table.quantities)
      ? stack(tables.map((table, at) => table.quantities ?? new Float32Array(lengths[at]).fill(1)))
      : undefined,
    verdicts,
    parts: stack(lengths.map((length, part) => new Uint16Array(length).fill(part))),
  };
}

const VOIDING = [VERDICT.cancelled, VERDICT.refund, VERDICT.failed, VERDICT.test];

/** Spreads the status of each order that is void as a whole to all its lines, and lists those orders. */
function dropCancelledOrders(rows: Rows, tables: readonly JudgedTable[]): Merged["cancelledOrders"] {
  const { customer, order, verdicts, parts } = rows;
  if (!order) return [];
  const keyAt = (row: number): string => `${order.codes[row]} ${customerKey(cellAt(customer, row))}`;
  const suspect = new Uint8Array(order.values.length);
  /** For each order, and each table that voids it, a row that does. */
  const voided = new Map<string, Map<number, number>>();
  let first = 0;
  for (const { fields, origins } of tables) {
    const hasStatus = cellTest(fields.status, Boolean);
    for (let row = first; row < first + origins.length; row++) {
      // A negative line or a refund event returns goods, and leaves the order standing.
      const returnsGoods = !hasStatus(row - first) || (rows.quantities?.[row] ?? 1) < 0;
      if (returnsGoods || !VOIDING.includes(verdicts[row]) || !cellAt(order, row)) continue;
      suspect[order.codes[row]] = 1;
      voided.set(keyAt(row), (voided.get(keyAt(row)) ?? new Map()).set(parts[row], row));
    }
    first += origins.length;
  }
  if (voided.size === 0) return [];

  const involved = rowsWhere(
    verdicts.length,
    (row) => suspect[order.codes[row]] === 1 && (verdicts[row] === 0 || verdicts[row] === VERDICT.fee),
  );
  for (const row of involved) {
    // The table keeps another line of the order, so there the status is each line's own.
    const { statusOnFirstLine } = tables[parts[row]].plan.layout;
    if (verdicts[row] === 0 && !statusOnFirstLine) voided.get(keyAt(row))?.delete(parts[row]);
  }
  for (const row of involved) {
    const [source] = voided.get(keyAt(row))?.values() ?? [];
    if (source !== undefined) verdicts[row] = verdicts[source];
  }
  return [...voided.values()]
    .flatMap((sources) => [...sources.values()].slice(0, 1))
    .map((row) => ({ customer: cellAt(customer, row), order: cellAt(order, row) }))
    .filter((cancelled) => cancelled.customer);
}

/** Of the tables that hold the same item of the same order (without orders: of the same moment), the last one counts. */
function dropDuplicates({ customer, order, item, days, seconds, positions, verdicts, parts }: Rows): void {
  const keys = mapColumn(customer, customerKey);
  const { start, members } = groupBy(keys.codes, keys.values.length);
  for (let key = 0; key < keys.values.length; key++) {
    const rows = members.subarray(start[key], start[key + 1]);
    if (parts[rows[0]] === parts[rows[rows.length - 1]]) continue;
    const baskets = new Map<string | number, number>();
    const holders = new Map<number, number>();
    for (const row of rows.reverse()) {
      if (verdicts[row] !== 0) continue;
      const basket =
        (order && cellAt(order, row)) || (days ? days[row] * 86_400 + (seconds?.[row] ?? 0) : positions![row]);
      if (!baskets.has(basket)) baskets.set(basket, baskets.size);
      const line = baskets.get(basket)! * item.values.length + item.codes[row];
      if (!holders.has(line)) holders.set(line, parts[row]);
      else if (holders.get(line) !== parts[row]) verdicts[row] = VERDICT.duplicate;
    }
  }
}
