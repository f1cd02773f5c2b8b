import type { Redis } from "ioredis";
import { nameOf } from "./connection.js";
import { QueueError } from "./errors.js";
import { newMember, presentMembers } from "./roster.js";
import type { RunStore } from "./store.js";
import { TIMEOUT_SECONDS, TIMEOUT_TICKS } from "./timing.js";

/** A shorter gap, such as a quick restart, is not worth a message. */
const QUIET_TICKS = 3;

/**
 * Keeps a run's data from expiring, and ends the wait for a Redis or for workers that are gone. It counts ticks, not
 * time, so that a caller that was busy or suspended blames nobody.
 */
export class Health {
  /** How many workers can take this run's jobs. */
  workers = 0;
  private readonly own = newMember();
  private ticksUnanswered = 0;
  private ticksAlone = 0;

  constructor(
    private readonly redis: Redis,
    private readonly store: RunStore,
    private readonly notify: (text: string) => void,
  ) {}

  async tick(): Promise<void> {
    const server = nameOf(this.redis);
    if (this.ticksUnanswered++ > 0) return this.endure(this.ticksUnanswered, `${server} does not answer.`);
    const [members] = await Promise.all([presentMembers(this.redis), this.store.renew()]);
    this.ticksUnanswered = 0;

    const { build, arithmetic } = this.own;
    const able = members.filter((member) => member.build === build);
    for (const other of able.filter((member) => member.arithmetic !== arithmetic)) {
      this.notify(`A worker uses ${other.arithmetic}, not ${arithmetic}, so its results may differ by rounding.`);
    }
    const stranger = members.find((member) => member.build !== build);
    const mismatch = stranger && `A worker of build ${stranger.build} cannot take the jobs of build ${build}.`;
    if (mismatch && able.length > 0) this.notify(mismatch);

    this.workers = able.length;
    this.ticksAlone = able.length > 0 ? 0 : this.ticksAlone + 1;
    const absence = mismatch
      ? `${mismatch} Install the same basketcast on every machine.`
      : `${server} has no worker. Start one with: basketcast worker --queue URL.`;
    this.endure(this.ticksAlone, absence);
  }

  private endure(ticks: number, problem: string): void {
    if (ticks === QUIET_TICKS) this.notify(`${problem} Waiting up to ${TIMEOUT_SECONDS} s.`);
    if (ticks > TIMEOUT_TICKS) throw new QueueError(`Gave up after ${TIMEOUT_SECONDS} s. ${problem}`);
  }
}
