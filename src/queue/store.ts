import type { Redis } from "ioredis";
import { randomUUID } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import { fullError, PREFIX } from "./connection.js";
import { EXPIRY_MS } from "./timing.js";

/** Far below Redis's limit of 512 MB, so that no piece holds up other commands; it just fits a 1 MiB allocation. */
const PIECE_BYTES = 2 ** 20 - 1024;

/** Redis's slow log keeps this much of an argument long after a run, so each piece begins with as many zeros. */
const PADDING = Buffer.alloc(128);

const CREATE = `
  redis.call("UNLINK", KEYS[1])
  redis.call("HSET", KEYS[1], "open", "")
  redis.call("PEXPIRE", KEYS[1], ARGV[1])`;

/** A write must not bring back the key of an ended run, which would then never expire. */
const SET_IF_OPEN = `
  if redis.call("EXISTS", KEYS[1]) == 0 then return 0 end
  redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
  return 1`;

/** The name of what a run's jobs share. Each outcome is named by its job's id. */
export const SHARED = "shared";

/**
 * All of a run's customer data, as one Redis hash: it is deleted, expires or is lost as a whole, and none of it enters
 * BullMQ's jobs or events. A value's field lists the fields of its pieces, and is written last, so that a reader never
 * sees half a value or a mix of two.
 */
export class RunStore {
  private readonly key: string;

  constructor(
    private readonly redis: Redis,
    run: string,
  ) {
    this.key = `${PREFIX}:run:${run}`;
  }

  /** Starts afresh. Checking for room first spares other runs a full server. */
  async create(shared: unknown): Promise<void> {
    const bytes = serialize(shared);
    const [info] = await Promise.all([this.redis.info("memory"), this.redis.eval(CREATE, 1, this.key, EXPIRY_MS)]);
    const [limit, used] = [/^maxmemory:(\d+)/m, /^used_memory:(\d+)/m].map((line) => Number(line.exec(info)?.[1]));
    if (limit > 0 && used + bytes.length > limit) {
      const [needed, free] = [bytes.length, Math.max(0, limit - used)].map((size) => (size / 1e6).toFixed(1));
      throw fullError(this.redis, `the data takes ${needed} MB, and ${free} MB are free`);
    }
    await this.write(SHARED, bytes);
  }

  /** Puts off the expiry. It writes too, because a full Redis that has shut out the workers should say so. */
  async renew(): Promise<void> {
    await Promise.all([this.redis.pexpire(this.key, EXPIRY_MS), this.setField("open", "")]);
  }

  async isOpen(): Promise<boolean> {
    return (await this.redis.exists(this.key)) === 1;
  }

  async has(name: string): Promise<boolean> {
    return (await this.redis.hexists(this.key, name)) === 1;
  }

  /** Does nothing if the run has ended. */
  set(name: string, value: unknown): Promise<void> {
    return this.write(name, serialize(value));
  }

  async get<Value>(name: string): Promise<Value | undefined> {
    const pieces: Buffer[] = [];
    for (const field of await this.piecesOf(name)) {
      const piece = await this.redis.hgetBuffer(this.key, field);
      // Redis went back to a snapshot while the value was being written.
      if (!piece) return void (await this.delete(name));
      pieces.push(piece.subarray(PADDING.length));
    }
    return pieces.length > 0 ? deserialize(Buffer.concat(pieces)) : undefined;
  }

  async delete(name: string): Promise<void> {
    await this.redis.hdel(this.key, name, ...(await this.piecesOf(name)));
  }

  async destroy(): Promise<void> {
    await this.redis.unlink(this.key);
  }

  private async write(name: string, bytes: Buffer): Promise<void> {
    const fields: string[] = [];
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      const field = randomUUID();
      if (!(await this.setField(field, Buffer.concat([PADDING, bytes.subarray(start, start + PIECE_BYTES)])))) return;
      fields.push(field);
    }
    await this.setField(name, fields.join());
  }

  private async setField(field: string, value: Buffer | string): Promise<boolean> {
    return (await this.redis.eval(SET_IF_OPEN, 1, this.key, field, value)) === 1;
  }

  private async piecesOf(name: string): Promise<string[]> {
    return (await this.redis.hget(this.key, name))?.split(",") ?? [];
  }
}
