import { type Command, Option } from "commander";
import type { Orders } from "../data/orders.js";
import { type ReadOptions, readOrders, type SourceReport } from "../data/read/read-orders.js";
import type { Task } from "../runtime/task.js";

export type OrdersFlags = Omit<ReadOptions, keyof Task>;

/** Adds the `<orders...>` argument and the flags that say how to read it. */
export function addOrdersInput(command: Command): Command {
  return command
    .argument("<orders...>", "order files (CSV, Excel, Parquet or JSON), or - for standard input")
    .optionsGroup("Reading orders:")
    .option("--customer-column <header>", "the column that identifies the customer")
    .option("--order-column <header>", "the column that identifies the order")
    .option("--item-column <header>", "the column that identifies the item")
    .option("--date-column <header>", "the column with the order's date")
    .option("--date-format <format>", "how dates are written, such as DD/MM/YYYY")
    .addOption(new Option("--basket <unit>", "one basket per order, or per customer and day").choices(["order", "day"]))
    .option("--encoding <name>", "the text encoding, such as windows-1250")
    .option("--items <file>", "a catalogue with item names and availability")
    .optionsGroup("Options:");
}

/** Reads the orders, and says in short what was understood and skipped. */
export async function readOrdersInput(
  files: string[],
  flags: OrdersFlags,
  task: Task,
): Promise<Orders & { source: SourceReport }> {
  return readOrders(files, { ...flags, ...task });
}
