/** The entry point of the process that `runTask` starts. */
import { InputError } from "../../runtime/errors.js";
import { tasks } from "./tasks.js";

export interface Reply {
  result?: unknown;
  failure?: { message: string; badInput: boolean };
}

// The server has died, and nobody is waiting. A normal exit would wait for native threads.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

process.once("message", async ({ name, args }: { name: keyof typeof tasks; args: unknown[] }) => {
  let reply: Reply;
  try {
    reply = { result: await Reflect.apply(tasks[name], undefined, args) };
  } catch (error) {
    reply = { failure: { message: (error as Error).message, badInput: error instanceof InputError } };
  }
  process.send!(reply);
});
