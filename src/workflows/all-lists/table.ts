import { EventEmitter, once } from "node:events";
import { Worker } from "node:worker_threads";
import { setThreads } from "../../compute/backend.js";
import { checkpoint } from "../../runtime/task.js";
import { basketTable } from "../basket-table.js";
import { customerShards, type RecommendOptions } from "../recommend.js";
import type { Table } from "../table-file.js";
import type { TrainedModel } from "../trained-model.js";
import { queuedShards } from "./queued.js";
import { recommendAll, type RecommendAllOptions } from "./recommend-all.js";
import { LOOK_AHEAD, plainOptions, shardText, TAKEN, WRITTEN, type Assignment, type TextLayout } from "./shards.js";

/** A thread takes about as long to start as this many shards take to list. */
const SHARDS_PER_THREAD = 16;

/** Each thread has its own copy of the model, and all copies together hold at most about this many purchases. */
const MOST_PURCHASES = 200_000_000;

/** Everyone's lists. As text, they are made by a queue's workers or on up to `threads` threads, alike. */
export function allListsTable(model: TrainedModel, { queue, ...options }: RecommendAllOptions, threads: number): Table {
  const table = basketTable(model, recommendAll(model, { queue, ...options }), options);
  return {
    ...table,
    text(format) {
      const layout = { columns: Object.keys(table.columns), format };
      if (queue !== undefined) return queuedShards<string>(queue, model, options, layout);
      return threadedText(model, options, layout, threads);
    },
  };
}

async function* threadedText(
  model: TrainedModel,
  options: RecommendOptions,
  layout: TextLayout,
  threads: number,
): AsyncGenerator<string> {
  const { contents } = model;
  const shards = customerShards(model, options);
  const counters = new Int32Array(new SharedArrayBuffer(8));
  const assignment: Assignment = { contents, options: plainOptions(options), ...layout, counters };
  const lanes = Math.min(
    threads,
    shards.count / SHARDS_PER_THREAD,
    MOST_PURCHASES / contents.orders.histories.items.length,
  );

  const ready = new Map<number, string>();
  const news = new EventEmitter();
  let failure: Error | undefined;
  const workers = Array.from({ length: lanes - 1 }, () =>
    new Worker(new URL("./worker.js", import.meta.url), { workerData: assignment })
      .on("message", ([shard, text]: [number, string]) => news.emit("news", ready.set(shard, text)))
      .on("error", (error) => news.emit("news", (failure = error))),
  );
  if (workers.length > 0) setThreads(1);
  try {
    for (let wanted = 0; wanted < shards.count;) {
      await checkpoint(options, "recommending", wanted, shards.count);
      if (failure) throw failure;
      const text = ready.get(wanted);
      if (text !== undefined) {
        ready.delete(wanted);
        yield text;
        Atomics.store(counters, WRITTEN, ++wanted);
        Atomics.notify(counters, WRITTEN);
      } else if (Atomics.load(counters, TAKEN) < Math.min(shards.count, wanted + LOOK_AHEAD)) {
        const shard = Atomics.add(counters, TAKEN, 1);
        if (shard < shards.count) ready.set(shard, shardText(shards.basketsOf(shard), assignment));
      } else await once(news, "news");
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
    setThreads(threads);
  }
}
