import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs a program to its end. GNU time reports its peak memory, on the last line of stderr. */
export async function measure(command, args, env = {}) {
  const began = performance.now();
  const { stdout, stderr } = await promisify(execFile)("time", ["--format", "\n%M", command, ...args], {
    env: { ...process.env, ...env },
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - began) / 1000;
  return { seconds, peakMb: Number(stderr.trim().split("\n").at(-1)) / 1024, stdout };
}
