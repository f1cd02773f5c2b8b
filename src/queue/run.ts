import { Queue, QueueEvents, type JobsOptions } from "bullmq";
import type { Redis } from "ioredis";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { InputError } from "../runtime/errors.js";
import type { Task } from "../runtime/task.js";
import { connect, nameOf, PREFIX, queueError, queueName, type Payload } from "./connection.js";
import { QueueError } from "./errors.js";
import { Health } from "./health.js";
import type { Outcome, Report } from "./processor.js";
import { RunStore, SHARED } from "./store.js";
import { EXPIRY_MS, SILENCE_MS, TICK_MS } from "./timing.js";

/** A job's own error is an outcome. BullMQ sees a failure only when the job's process dies or cannot store that. */
const JOB_OPTIONS: JobsOptions = { attempts: 3, removeOnComplete: true, removeOnFail: { age: 3600 } };

/** A Redis that loses the data this often, with no job finishing in between, is evicting it. */
const MOST_LOSSES = 5;

interface Pending<Result> {
  name: string;
  input: unknown;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * The caller's side of the queue: jobs on some shared data, done by workers. BullMQ hands them out, and hands them out
 * again when a worker dies. Only the caller knows for sure what is still wanted, so it restores whatever Redis loses.
 */
export class Run<Input, Result> {
  private readonly id = randomUUID();
  private readonly store: RunStore;
  private readonly health: Health;
  private readonly queue: Queue<Payload>;
  private readonly events: QueueEvents;
  /** By job id, oldest first. */
  private readonly pending = new Map<string, Pending<Result>>();
  private readonly told = new Set<string>();
  private readonly failure = new AbortController();
  /** Aborts when the run fails or is cancelled. */
  private readonly signal: AbortSignal;
  private readonly stopWatching: () => void;
  private readonly uploaded: Promise<void>;
  private closing?: Promise<void>;
  private submitted = 0;
  private losses = 0;

  /** `shared` must be plain data, and stay unchanged until {@link close}. */
  static async open<Input, Result>(url: string, shared: unknown, task: Task): Promise<Run<Input, Result>> {
    return new Run(await connect(url), shared, task);
  }

  private constructor(
    private readonly redis: Redis,
    private readonly shared: unknown,
    private readonly task: Task,
  ) {
    this.store = new RunStore(redis, this.id);
    this.health = new Health(redis, this.store, (text) => this.notifyOnce(text));
    const options = { connection: redis, prefix: PREFIX };
    // An error that matters also rejects a command.
    this.queue = new Queue<Payload>(queueName(), options).on("error", () => undefined);
    this.events = new QueueEvents(queueName(), options)
      .on("error", () => undefined)
      .on("completed", ({ jobId }) => void this.collect(jobId).catch(this.fail))
      .on("progress", ({ jobId, data }) => this.relay(jobId, data as Report));

    this.signal = AbortSignal.any([this.failure.signal, ...(task.signal ? [task.signal] : [])]);
    this.signal.addEventListener("abort", () => this.pending.forEach(({ reject }) => reject(this.signal.reason)));
    const tick = (): void => void this.health.tick().catch(this.fail);
    const timer = setInterval(tick, TICK_MS);
    // A signal is held back until Redis is clear. On a plain exit, the command that deletes the data still gets out.
    const stopWatchingExit = onExit((_, signal) => {
      void this.close().finally(() => signal && process.kill(process.pid, signal));
      return true;
    });
    this.stopWatching = () => (clearInterval(timer), stopWatchingExit());

    tick();
    this.uploaded = this.store.create(shared);
    this.uploaded.then(() => this.keepRestoring()).catch(this.fail);
  }

  /** How many workers there are now, or 1 if there is none. */
  get workers(): number {
    return Math.max(1, this.health.workers);
  }

  /** `name` is for the workers' logs. Like `input`, it must say nothing about customers. */
  submit(name: string, input: Input): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      const jobId = `${this.id}-${this.submitted++}`;
      this.pending.set(jobId, { name, input, resolve, reject });
      this.uploaded.then(() => this.add(jobId)).catch(this.fail);
    });
  }

  /** Takes the run out of Redis, which also tells the workers to drop it. */
  close(): Promise<void> {
    return (this.closing ??= this.clear());
  }

  private async clear(): Promise<void> {
    const cleared = Promise.all([this.store.destroy(), ...[...this.pending.keys()].map((id) => this.queue.remove(id))]);
    this.pending.clear();
    this.stopWatching();
    const answered = cleared.then(() => true).catch(() => true);
    const patience = this.redis.status === "ready" ? SILENCE_MS : TICK_MS;
    if (!(await Promise.race([answered, sleep(patience, false, { ref: false })]))) {
      this.task.onNotice?.(`What is left in ${nameOf(this.redis)} expires within ${Math.ceil(EXPIRY_MS / 1000)} s.`);
    }
    this.redis.disconnect();
    await Promise.allSettled([this.queue.close(), this.events.close()]);
  }

  private readonly fail = (error: Error): void => {
    if (!this.closing) this.failure.abort(queueError(this.redis, error));
  };

  /** BullMQ ignores a job whose id it already has. */
  private async add(jobId: string): Promise<void> {
    const job = this.pending.get(jobId);
    if (!job || this.closing) return;
    await this.queue.add(job.name, { run: this.id, input: job.input }, { ...JOB_OPTIONS, jobId });
  }

  private async collect(jobId: string): Promise<void> {
    if (!this.pending.has(jobId)) return;
    const outcome = await this.store.get<Outcome<Result>>(jobId);
    const job = this.pending.get(jobId);
    if (!outcome || !job) return;
    this.pending.delete(jobId);
    this.losses = 0;
    if ("result" in outcome) job.resolve(outcome.result);
    else job.reject(Object.assign(new (outcome.badInput ? InputError : Error)(), outcome.error));
    await this.store.delete(jobId);
  }

  /** After a restart Redis may be empty, or as it was at an earlier time. */
  private async keepRestoring(): Promise<void> {
    while (!this.closing) {
      if (!(await this.store.has(SHARED)) && !this.closing) {
        const loss = `${nameOf(this.redis)} has lost this run's data`;
        if (++this.losses > MOST_LOSSES) throw new QueueError(`${loss} again and again. Give it more memory.`);
        this.task.onNotice?.(`${loss}. Sending it again.`);
        await this.store.create(this.shared);
      }
      await Promise.all([...this.pending.keys()].map((jobId) => this.restoreJob(jobId)));
      await sleep(TICK_MS, undefined, { ref: false });
    }
  }

  private async restoreJob(jobId: string): Promise<void> {
    const state = await this.queue.getJobState(jobId);
    // A worker that lost the job's lock in an outage stores its outcome all the same, but BullMQ announces nothing.
    await this.collect(jobId);
    if (!this.pending.has(jobId)) return void (await this.queue.remove(jobId));
    if (state === "unknown") return this.add(jobId);
    const failed = state === "failed" && (await this.queue.getJob(jobId));
    if (failed) throw new Error(`the workers could not finish "${failed.name}". ${failed.failedReason}`);
  }

  /** Progress is that of the oldest job, as it is without a queue. */
  private relay(jobId: string, { progress, notice }: Report): void {
    if (notice && jobId.startsWith(this.id)) this.notifyOnce(notice);
    if (progress && jobId === this.pending.keys().next().value) this.task.onProgress?.(progress);
  }

  private notifyOnce(text: string): void {
    if (!this.told.has(text)) this.task.onNotice?.(text);
    this.told.add(text);
  }
}
