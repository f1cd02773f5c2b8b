import { InputError } from "../runtime/errors.js";

const DAY_MS = 86_400_000;

/** A calendar day, counted from 1970-01-01, as `YYYY-MM-DD`. */
export function formatDay(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

/** The inverse of {@link formatDay}. `what` names the value in the error. */
export function parseDay(text: string, what: string): number {
  const day = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / DAY_MS : NaN;
  if (Number.isNaN(day) || formatDay(day) !== text) {
    throw new InputError(`${what} must be a calendar day written YYYY-MM-DD, not ${JSON.stringify(text)}.`);
  }
  return day;
}
