import { InputError } from "../../runtime/errors.js";
import { MOST_DISTINCT } from "../column.js";

/** What one file may hold, unpacked. */
export const LIMITS = {
  bytes: 2 ** 35,
  rows: 200_000_000,
  columns: 16_384,
  distinctValues: MOST_DISTINCT,
  distinctBytes: 2 ** 30,
  recordBytes: 2 ** 22,
  /** A workbook or a JSON document, which is parsed whole. */
  documentBytes: 500 * 2 ** 20,
  nesting: 32,
};

/** `what` goes on from "PATH has", as in "more than 3 rows". */
export function overLimit(path: string, what: string, wayOut = "Split it into several files."): InputError {
  return new InputError(`${path} has ${what}, which is over the limit. ${wayOut}`);
}

export function tooLarge(path: string, limit: number, wayOut?: string): InputError {
  return overLimit(path, `more than ${Math.ceil(limit / 2 ** 20).toLocaleString("en-US")} MB unpacked`, wayOut);
}
