import { fork } from "node:child_process";
import { constants, setPriority } from "node:os";
import { InputError } from "../../runtime/errors.js";
import type { Reply } from "./task-process.js";
import type { tasks } from "./tasks.js";

type Tasks = typeof tasks;

/**
 * Runs a task in a process of low priority, so that it can neither delay answers nor, by running out of memory, end
 * the server. The process is gone when the promise settles. `scratch` takes its temporary files.
 */
export function runTask<Name extends keyof Tasks>(
  name: Name,
  args: Parameters<Tasks[Name]>,
  { signal, scratch }: { signal: AbortSignal; scratch: string },
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  return new Promise((resolve, reject) => {
    const child = fork(new URL("./task-process.js", import.meta.url), {
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      execArgv: [],
      env: { ...process.env, TMPDIR: scratch, TEMP: scratch },
      signal,
      killSignal: "SIGKILL",
    });
    let reply: Reply | undefined;
    child.once("spawn", () => {
      setPriority(child.pid!, constants.priority.PRIORITY_BELOW_NORMAL);
      child.send({ name, args });
    });
    child.on("message", (message: Reply) => {
      reply = message;
      child.kill("SIGKILL");
    });
    child.on("error", (error) => child.pid === undefined && reject(error));
    child.once("exit", (code, killer) => {
      if (!reply)
        reject(new Error(`Its process ended early (${killer ?? `code ${code}`}), perhaps for lack of memory.`));
      else if (reply.failure) reject(new (reply.failure.badInput ? InputError : Error)(reply.failure.message));
      else resolve(reply.result as Awaited<ReturnType<Tasks[Name]>>);
    });
  });
}
