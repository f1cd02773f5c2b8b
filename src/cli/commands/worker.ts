import type { Command } from "commander";
import { queueFlag, threadsFlag } from "../flags.js";
import { notify } from "../terminal.js";

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("work for `evaluate`, `tune` and `recommend --all` on other machines")
    .addOption(queueFlag("take jobs").makeOptionMandatory())
    .addOption(threadsFlag())
    .action(async ({ queue }: { queue: string }) => {
      const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
      const { worker } = await import("../../workflows/worker/worker.js");
      const running = await worker({ queue, onNotice: notify });
      await stopped;
      await running.close();
    });
}
