import { blankColumn, cellAt, cellTest, type Column, gather } from "../column.js";
import { isQuantity } from "../records.js";
import { DAY_SECONDS, type DateStyle, readTimeOfDay } from "./dates.js";
import type { OrderTable } from "./fields.js";
import { quoted } from "./headers.js";
import { outsideRows } from "./margins.js";
import { readQuantities } from "./quantities.js";
import { isFee, isRounded, SKIP_REASONS, type SkipReason } from "./rules.js";

/** A verdict is a place in this list: 0 for a purchase, or else the reason to skip the row. */
export const VERDICTS = ["", ...Object.keys(SKIP_REASONS)] as readonly (SkipReason | "")[];
export const VERDICT = Object.fromEntries(VERDICTS.map((reason, verdict) => [reason, verdict])) as Record<
  SkipReason,
  number
>;

/** A table with its numbers read and a verdict on each row of its fields. */
export interface JudgedTable extends OrderTable {
  verdicts: Uint8Array;
  days?: Int32Array;
  seconds?: Int32Array;
  positions?: Int32Array;
  quantities?: Float32Array;
  /** What is wrong with an unreadable row. */
  problemOf(row: number): string | undefined;
}

export function judge(table: OrderTable, dates: DateStyle | undefined): JudgedTable {
  const { fields, origins, misshapen, plan } = table;
  const { length } = origins;
  const { customer = blankColumn(length), item = blankColumn(length), order, position, date, time, quantity } = fields;
  const times = date && Float64Array.from(date.values, dates!.read);
  const places = date
    ? undefined
    : position && Float64Array.from(position.values, (text) => (/^\d{1,9}(\.0)?$/.test(text) ? +text : NaN));
  const units = quantity && readQuantities(quantity.values, table.format.includes("semicolons"));
  const hasOrder = cellTest(order, Boolean);
  const isPlaced = (row: number): boolean =>
    times
      ? !Number.isNaN(times[date.codes[row]])
      : places
        ? !Number.isNaN(places[position!.codes[row]])
        : hasOrder(row);
  const unitsAt = (row: number): number => (units && cellAt(quantity, row) ? units[quantity.codes[row]] : 1);
  const ids = [customer, item, order].filter((column) => column?.values.some(isRounded)) as Column[];

  function problemOf(row: number): string | undefined {
    if (misshapen.size > 0 && misshapen.has(origins[row])) {
      return table.format.startsWith("JSON") ? "not a JSON object" : "too many or too few cells, or a quote left open";
    }
    if (!isPlaced(row)) {
      const column = date ?? position;
      const text = column && cellAt(column, row);
      return text ? `${quoted(text)} is not a ${date ? "date" : "whole number"}` : `no ${date ? "date" : "order"}`;
    }
    if (unitsAt(row) > 0 ? !isQuantity(unitsAt(row)) : Number.isNaN(unitsAt(row))) {
      return `${quoted(cellAt(quantity!, row))} is not a quantity`;
    }
    for (const column of ids) {
      if (isRounded(cellAt(column, row))) return `a spreadsheet has rounded the id ${cellAt(column, row)}`;
    }
    return undefined;
  }

  const verdictsOf = (column: Column | undefined): ((row: number) => number) => {
    const byCode = column?.values.map((reason) => VERDICT[reason as SkipReason]);
    return (row) => (byCode ? byCode[column!.codes[row]] : 0);
  };
  const [statusAt, eventAt] = [verdictsOf(fields.status), verdictsOf(fields.event)];
  const [hasCustomer, hasItem] = [cellTest(customer, Boolean), cellTest(item, Boolean)];
  const hasFeeName = cellTest(fields.name ?? item, isFee);
  const hasFeeCode = cellTest(plan.layout.fees && item, (id) => plan.layout.fees!.test(id));
  function verdictOf(row: number): number {
    const stated = statusAt(row) || eventAt(row);
    if (
      problemOf(row) &&
      (!stated || misshapen.has(origins[row])) &&
      (hasCustomer(row) || !hasOrder(row) || !hasItem(row))
    )
      return VERDICT.unreadable;
    if (stated) return stated;
    if (unitsAt(row) < 0) return VERDICT.refund;
    if (!hasCustomer(row)) return VERDICT.noCustomer;
    if (hasFeeName(row) || hasFeeCode(row)) return VERDICT.fee;
    if (!hasItem(row)) return VERDICT.noItem;
    return unitsAt(row) === 0 ? VERDICT.zeroQuantity : 0;
  }
  const verdicts = outsideRows(table, isPlaced).map((outside, row) =>
    outside ? VERDICT.outsideTable : verdictOf(row),
  );

  const perRow = (column: Column, values: ArrayLike<number>): Int32Array =>
    gather(Int32Array.from(values), column.codes);
  const clock = times?.map((seconds) => seconds - Math.floor(seconds / DAY_SECONDS) * DAY_SECONDS);
  return {
    ...table,
    verdicts,
    problemOf,
    days:
      times &&
      perRow(
        date,
        times.map((seconds) => Math.floor(seconds / DAY_SECONDS)),
      ),
    seconds: clock?.some(Boolean) ? perRow(date!, clock) : date && time && perRow(time, time.values.map(readTimeOfDay)),
    positions: places && perRow(position!, places),
    quantities:
      units &&
      gather(
        Float32Array.from(units, (value, code) => (quantity.values[code] ? value : 1)),
        quantity.codes,
      ),
  };
}
