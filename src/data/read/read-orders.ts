import { InputError } from "../../runtime/errors.js";
import { assemble } from "../assemble.js";
import type { Orders } from "../orders.js";
import { withCatalogue } from "./catalogue.js";
import { dateStyle } from "./dates.js";
import { type OrderTable, toOrderTable } from "./fields.js";
import type { InputOptions } from "./formats/input.js";
import { quoted } from "./headers.js";
import { fillContinuedLines, joinOrders } from "./join.js";
import { judge, type JudgedTable } from "./judge.js";
import { merge } from "./merge.js";
import { type ColumnChoices, isHalf, planOrders } from "./order-plan.js";
import { describeSkips } from "./rules.js";
import { fileReport, reportSkips, type SourceReport } from "./source.js";
import { lacking, readTables } from "./table.js";

export type { SourceReport } from "./source.js";

export interface ReadOptions extends ColumnChoices, InputOptions {
  /** Such as "DD/MM/YYYY", or "unix", "excel" or "days". Needed only where the dates themselves leave it open. */
  dateFormat?: string;
  /** One basket per order, or per customer and day. By default orders, where the files have them. */
  basket?: "order" | "day";
  /** A catalogue file with names and availability. */
  items?: string;
}

/**
 * Reads a shop's exports as they came; "-" is standard input. `source` says what was understood and what was skipped.
 * @example const orders = await readOrders(["2024.csv.gz", "2025.xlsx"], { basket: "day" });
 */
export async function readOrders(
  files: string | readonly string[],
  options: ReadOptions = {},
): Promise<Orders & { source: SourceReport }> {
  if (![undefined, "order", "day"].includes(options.basket)) throw new InputError('basket must be "order" or "day".');
  const tables = await readOrderTables([files].flat(), options);
  const report = { skippedRows: {}, notes: tables.flatMap((table) => table.notes) };
  const refuse = ({ name, headers, plan }: OrderTable): InputError =>
    lacking(name, headers, plan, wayOut(plan.missing, options));
  const judged = judgeAll(joinOrders(tables, refuse).map(fillContinuedLines), options, report.notes);
  const { lines, verdicts, cancelledOrders } = merge(judged);
  judged.forEach((table, index) => reportSkips(table, verdicts[index], report));

  const names = tables.map(({ name }) => name).join(", ");
  if (lines.item.codes.length === 0) {
    const skips = describeSkips(report.skippedRows);
    const why = skips ? `every row was skipped: ${skips}` : "there are no rows below the header";
    throw new InputError(`No purchases in ${names}; ${why}. Check the export.`);
  }
  if (options.basket === "day" && !lines.days) throw new InputError(`--basket day needs dates, and ${names} has none.`);
  const basket = options.basket === "day" || (lines.days && !lines.order) ? "day" : "order";
  let orders = assemble(basket === "day" ? { ...lines, order: undefined } : lines);
  if (options.items !== undefined) orders = await withCatalogue(orders, options.items, options, report.notes);
  return { ...orders, source: { files: tables.map(fileReport), basket, cancelledOrders, ...report } };
}

async function readOrderTables(paths: readonly string[], options: ReadOptions): Promise<OrderTable[]> {
  if (paths.length === 0) throw new InputError("Name at least one order file.");
  const tables: OrderTable[] = [];
  for (const path of paths) {
    const found = await readTables(path, {
      ...options,
      plan: (headers) => planOrders(headers, options),
      tolerates: isHalf,
      wayOut: (missing) => wayOut(missing, options),
    });
    tables.push(...found.map(toOrderTable));
  }
  return tables;
}

function wayOut(missing: readonly string[], choices: ColumnChoices): string {
  const given = missing.flatMap((role) => {
    const header = choices[`${role}Column` as keyof ColumnChoices];
    return header === undefined ? [] : `--${role}-column ${quoted(header)}`;
  });
  if (given.length) return `Check ${given.join(" and ")}.`;
  const catalogue = missing.includes("customer") && missing.includes("order") && !missing.includes("item");
  const flags = missing.map((role) => `--${role}-column`).join(", ");
  return `Name the ${missing.length > 1 ? "columns" : "column"} with ${flags}${catalogue ? ", or pass a catalogue with --items" : ""}.`;
}

function judgeAll(tables: readonly OrderTable[], { dateFormat: format }: ReadOptions, notes: string[]): JudgedTable[] {
  const others = tables.map(({ fields }) => fields.date?.values ?? []);
  return tables.map((table) => {
    const { utcOffset } = table.plan.layout;
    const dates = table.fields.date && dateStyle(table.fields.date.values, table.name, { format, utcOffset, others });
    if (dates?.note) notes.push(dates.note);
    return judge(table, dates?.read);
  });
}
