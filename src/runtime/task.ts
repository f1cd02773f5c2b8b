import { setImmediate } from "node:timers/promises";

export interface Progress {
  /** What is being done, such as "saferec: epoch 2". A new stage starts a new time estimate. */
  stage: string;
  done: number;
  total: number;
}

/** How a caller watches and cancels long work. */
export interface Task {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Something the user should know that is not an error. */
  onNotice?: (text: string) => void;
}

/** Reports progress, lets the event loop turn, and throws if the task was cancelled. Call it between chunks of work. */
export async function checkpoint(task: Task, stage: string, done: number, total: number): Promise<void> {
  task.onProgress?.({ stage, done, total });
  await setImmediate();
  task.signal?.throwIfAborted();
}
