import { WaitingError, Worker, type ChildPool, type Job } from "bullmq";
import type { Redis } from "ioredis";
import { setTimeout as sleep } from "node:timers/promises";
import { threadCount } from "../compute/backend.js";
import { counted } from "../runtime/text.js";
import { connect, nameOf, payloadSchema, PREFIX, queueError, queueName } from "./connection.js";
import { newMember, signIn, signOut } from "./roster.js";
import { RunStore } from "./store.js";
import { EXPIRY_MS, SILENCE_MS, TICK_MS } from "./timing.js";

/** How many workers may die under one job before the job is taken for the cause. */
const MOST_STALLS = 5;

/** BullMQ's worker, which also ends the process of its jobs, with all the data in it, when their run ends. */
export class RunWorker extends Worker<unknown> {
  private readonly member = newMember();
  private readonly timer = setInterval(() => void this.tick().catch((error) => this.complain(error)), TICK_MS);
  /** The run of the current job, or else of the last. */
  private latest?: RunStore;
  private lastAnswer = performance.now();
  private lastComplaint?: string;
  private stopping = false;

  /** `processor` is a module whose default export comes from `processorOf`. */
  static async start(url: string, processor: URL, log: (text: string) => void): Promise<RunWorker> {
    const env = {
      ...process.env,
      BASKETCAST_THREADS: String(threadCount()),
      BASKETCAST_WORKER_QUEUE: url,
      BASKETCAST_WORKER_PID: String(process.pid),
    };
    const { build, arithmetic } = newMember();
    const redis = await connect(url);
    const worker = new RunWorker(redis, processor, env, log);
    try {
      await Promise.all([worker.waitUntilReady(), worker.tick()]);
    } catch (error) {
      await worker.stop();
      throw queueError(redis, error as Error);
    }
    log(`Taking jobs from ${nameOf(redis)}: build ${build}, ${arithmetic}, ${counted(threadCount(), "thread")}.`);
    worker.run().catch((error) => worker.complain(error));
    return worker;
  }

  private constructor(
    private readonly redis: Redis,
    processor: URL,
    env: NodeJS.ProcessEnv,
    private readonly log: (text: string) => void,
  ) {
    super(queueName(), processor, {
      connection: redis,
      prefix: PREFIX,
      autorun: false,
      lockDuration: SILENCE_MS,
      stalledInterval: 2 * TICK_MS,
      maxStalledCount: MOST_STALLS,
      workerForkOptions: { env, execArgv: [], stdio: ["ignore", "ignore", "inherit", "ipc"] },
    });
    this.on("error", (error) => this.complain(error));
  }

  /** Hands the current job back at once, since training may take longer than anyone waits for a shutdown. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.killProcess();
    const connected = this.redis.status === "ready";
    const closed = Promise.allSettled([this.close(!connected), connected && signOut(this.redis, this.member)]);
    await Promise.race([closed, sleep(SILENCE_MS, undefined, { ref: false })]);
    clearInterval(this.timer);
    this.redis.disconnect();
  }

  protected override async callProcessJob(job: Job<unknown>, token: string, signal?: AbortSignal): Promise<void> {
    const store = new RunStore(this.redis, payloadSchema.parse(job.data).run);
    if (!(await store.isOpen())) return;
    this.latest = store;
    this.lastComplaint = undefined;
    this.log(`Started ${job.name}.`);
    try {
      await super.callProcessJob(job, token, signal);
      this.log(`Finished ${job.name}.`);
    } catch (error) {
      if (this.stopping) {
        await job.moveToWait(token);
        this.log(`Handed back ${job.name}.`);
        throw new WaitingError();
      }
      if (!(await store.isOpen())) return this.log(`Dropped ${job.name}: its run has ended.`);
      const { message } = error as Error;
      const cause = message.startsWith("Unexpected exit") ? "Its process died, perhaps for lack of memory." : message;
      this.log(`Failed ${job.name}. ${cause}`);
      throw new Error(cause);
    }
  }

  private async tick(): Promise<void> {
    // A Redis that has been away for this long has let every run expire.
    if (this.stopping || performance.now() - this.lastAnswer > EXPIRY_MS) this.killProcess();
    if (this.stopping || this.redis.status !== "ready") return;
    const { latest } = this;
    const open = await (latest ? latest.isOpen() : this.redis.ping());
    this.lastAnswer = performance.now();
    if (!open && latest === this.latest) this.killProcess();
    if (!this.stopping) await signIn(this.redis, this.member);
  }

  /** `cancelJob` only asks, which a busy process does not hear. BullMQ starts a new one for the next job. */
  private killProcess(): void {
    const pool: ChildPool = this["childPool"];
    for (const child of [...Object.values(pool.retained), ...pool.getAllFree()]) void pool.kill(child, "SIGKILL");
  }

  private complain(error: Error): void {
    let text = queueError(this.redis, error).message;
    if (/\block\b/i.test(error.message)) text = "Lost a job's lock, so another worker may do that job too.";
    if (this.redis.status !== "ready") text = `${nameOf(this.redis)} does not answer. Waiting for it.`;
    if (text !== this.lastComplaint && !this.stopping) this.log(text);
    this.lastComplaint = text;
  }
}
