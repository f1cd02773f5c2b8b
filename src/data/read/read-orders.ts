import type { Task } from "../../runtime/task.js";
import { assemble } from "../assemble.js";
import { columnOf, gather } from "../column.js";
import { parseMoment } from "../moment.js";
import type { Orders } from "../orders.js";
import type { SourceReport } from "./source.js";

export type { SourceReport } from "./source.js";

export interface ReadOptions extends Task {
  customerColumn?: string;
  orderColumn?: string;
  itemColumn?: string;
  dateColumn?: string;
  dateFormat?: string;
  basket?: "order" | "day";
  encoding?: string;
  /** A catalogue file with names and availability. */
  items?: string;
}

export async function readOrders(
  files: string | readonly string[],
  options: ReadOptions = {},
): Promise<Orders & { source: SourceReport }> {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const connection = await (await DuckDBInstance.create()).connect();
  const path = [files].flat()[0];
  const result = await connection.runAndReadAll("SELECT * FROM read_csv($1, all_varchar = true)", [path]);
  const cells = result.getColumnsObject() as Record<string, string[]>;
  const column = (...headers: (string | undefined)[]) => {
    const texts = headers.map((header) => cells[header ?? ""]).find(Boolean);
    return texts && columnOf(texts.length, (row) => texts[row]);
  };
  const date = column(options.dateColumn, "date");
  const orders = assemble({
    customer: column(options.customerColumn, "user_id", "customer_id")!,
    item: column(options.itemColumn, "item_id")!,
    name: column("item_name"),
    order: column(options.orderColumn, "basket_id", "order_id"),
    days: date && gather(Int32Array.from(date.values.map((text) => parseMoment(text, "date").day)), date.codes),
  });
  return { ...orders, source: { files: [], basket: "order", skippedRows: {}, cancelledOrders: [], notes: [] } };
}
