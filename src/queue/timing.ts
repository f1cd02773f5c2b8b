import { InputError } from "../runtime/errors.js";

const text = process.env.BASKETCAST_QUEUE_TIMEOUT || "30";

/** How long a run does without Redis, or without workers. The other periods are in proportion. */
export const TIMEOUT_SECONDS = Number(text);
if (!/^[1-9]\d{0,3}$/.test(text)) {
  throw new InputError(`BASKETCAST_QUEUE_TIMEOUT=${text} is not valid. Give whole seconds, from 1 to 9999.`);
}

export const TIMEOUT_TICKS = 30;

/** How often callers and workers look at Redis. */
export const TICK_MS = Math.round((1000 * TIMEOUT_SECONDS) / TIMEOUT_TICKS);

/** A worker that has been silent for this long counts as gone, and its job goes to another. */
export const SILENCE_MS = 10 * TICK_MS;

/** A run's data outlives its caller by this long at most. */
export const EXPIRY_MS = 60 * TICK_MS;
