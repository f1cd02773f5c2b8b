import type { Histories } from "../../data/histories.js";
import { checkpoint, type Task } from "../../runtime/task.js";
import { onThreads, type Pieces } from "../../runtime/threads.js";
import { replayCut, type Replayed } from "./examples.js";
import { widthOf } from "./layout.js";
import { Examples } from "./rows.js";
import { planReplays } from "./schedule.js";

/** What every thread needs. */
interface Assignment {
  histories: Histories;
  targets: number;
  maxBaskets: number;
  seed: number;
  /** Shared: how many targets have been replayed. */
  done: Int32Array;
}

/** A thread takes about as long to start as this many targets take to replay. */
const TARGETS_PER_THREAD = 5000;

/** Each thread has its own copy of the shop, and all copies together hold at most about this many purchases. */
const MOST_PURCHASES = 120_000_000;

/** Replays the shop's past on up to `threads` threads, with the same result as on one. */
export async function replay(given: Omit<Assignment, "done">, threads: number, task: Task): Promise<Replayed> {
  const { histories } = given;
  const data = { ...given, done: new Int32Array(new SharedArrayBuffer(4)) };
  const report = (): Promise<void> =>
    checkpoint(task, "cadence: replaying past orders", Atomics.load(data.done, 0), cuts.targets);
  const cuts = cutsOf(data, report);
  const lanes = Math.min(
    threads,
    cuts.count,
    cuts.targets / TARGETS_PER_THREAD,
    MOST_PURCHASES / histories.items.length,
  );
  const helpers = { count: lanes - 1, script: new URL("./replay-worker.js", import.meta.url), data };
  const parts: Replayed[] = [];
  for await (const part of onThreads(cuts, helpers, report)) parts.push(part);

  const examples = new Examples(widthOf(histories));
  for (const part of parts) examples.append(part.examples);
  return {
    examples,
    targets: parts.reduce((sum, { targets }) => sum + targets, 0),
    checks: parts.flatMap(({ checks }) => checks),
    gaps: parts.flatMap(({ gaps }) => gaps),
  };
}

/** The cuts as pieces of work, and how many targets they have in all. */
export function cutsOf(
  { histories, targets, maxBaskets, seed, done }: Assignment,
  report?: () => Promise<void>,
): Pieces<Replayed> & { targets: number } {
  const replays = planReplays(histories, targets, seed);
  const onTargets = async (count: number): Promise<void> => {
    Atomics.add(done, 0, count);
    await report?.();
  };
  return {
    count: replays.length,
    targets: replays.reduce((sum, cut) => sum + cut.targets.length, 0),
    work: (cut) => replayCut(histories, replays[cut], maxBaskets, onTargets),
  };
}
