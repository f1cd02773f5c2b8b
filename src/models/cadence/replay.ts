import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Histories } from "../../data/histories.js";
import { checkpoint, type Task } from "../../runtime/task.js";
import { replayCut, type Replayed } from "./examples.js";
import { widthOf } from "./layout.js";
import { Examples } from "./rows.js";
import { planReplays, type Replay } from "./schedule.js";

/** What every thread needs. Each takes the next cut that nobody has. */
export interface Assignment {
  histories: Histories;
  targets: number;
  maxBaskets: number;
  seed: number;
  /** Shared: how many cuts have been {@link TAKEN}, and how many targets are {@link DONE}. */
  counters: Int32Array;
}

const TAKEN = 0;
const DONE = 1;

/** A thread takes about as long to start as this many targets take to replay. */
const TARGETS_PER_THREAD = 5000;

/** Each thread has its own copy of the shop, and all copies together hold at most about this many purchases. */
const MOST_PURCHASES = 120_000_000;

/** Replays the shop's past on up to `threads` threads, with the same result as on one. */
export async function replay(given: Omit<Assignment, "counters">, threads: number, task: Task): Promise<Replayed> {
  const { histories } = given;
  const assignment = { ...given, counters: new Int32Array(new SharedArrayBuffer(8)) };
  const replays = planReplays(histories, given.targets, given.seed);
  const total = replays.reduce((sum, { targets }) => sum + targets.length, 0);
  const lanes = Math.min(threads, replays.length, total / TARGETS_PER_THREAD, MOST_PURCHASES / histories.items.length);

  const parts = new Map<number, Replayed>();
  let failure: Error | undefined;
  const workers = Array.from({ length: lanes - 1 }, () =>
    // Some of the flags that a process may have been started with are refused in a worker.
    new Worker(new URL("./replay-worker.js", import.meta.url), { workerData: assignment, execArgv: [] })
      .on("message", ([index, part]: [number, Replayed]) => parts.set(index, part))
      .on("error", (error) => (failure = error)),
  );
  const report = async (): Promise<void> => {
    await checkpoint(task, "cadence: replaying past orders", Atomics.load(assignment.counters, DONE), total);
    if (failure) throw failure;
  };
  try {
    for await (const [index, part] of takeCuts(assignment, replays, report)) parts.set(index, part);
    while (parts.size < replays.length) await setTimeout(5).then(report);
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }

  const inOrder = replays.map((_, index) => parts.get(index)!);
  const examples = new Examples(widthOf(histories));
  for (const part of inOrder) examples.append(part.examples);
  return {
    examples,
    targets: inOrder.reduce((sum, { targets }) => sum + targets, 0),
    checks: inOrder.flatMap(({ checks }) => checks),
    gaps: inOrder.flatMap(({ gaps }) => gaps),
  };
}

/** One thread's share of the cuts, with their places among all. */
export async function* takeCuts(
  { histories, maxBaskets, counters }: Assignment,
  replays: Replay[],
  report?: () => Promise<void>,
): AsyncGenerator<[number, Replayed]> {
  for (let index; (index = Atomics.add(counters, TAKEN, 1)) < replays.length;) {
    const onTargets = async (count: number): Promise<void> => {
      Atomics.add(counters, DONE, count);
      await report?.();
    };
    yield [index, await replayCut(histories, replays[index], maxBaskets, onTargets)];
  }
}
