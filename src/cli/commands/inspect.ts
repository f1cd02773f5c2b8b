import type { Command } from "commander";
import { inspect } from "../../workflows/inspect.js";
import { addOrdersInput, type OrdersFlags, readOrdersInput } from "../orders-input.js";

export function addInspectCommand(program: Command): void {
  addOrdersInput(program.command("inspect").description("show what is understood of order files"))
    .option("--json", "print JSON")
    .action(async (files: string[], flags: OrdersFlags) => {
      console.log(JSON.stringify(inspect(await readOrdersInput(files, flags, {})), null, 2));
    });
}
