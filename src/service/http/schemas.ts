import { z } from "@hono/zod-openapi";
import { parseDay } from "../../data/days.js";
import { isQuantity, parseMoment } from "../../data/records.js";
import { LIMITS } from "./limits.js";

export const text = z.string().trim().min(1, "must not be blank").max(LIMITS.textLength);

/** JSON numbers are taken as ids while they are exact. */
export const id = z
  .preprocess((value) => (Number.isSafeInteger(value) ? String(value) : value), text)
  .openapi({ type: "string" });

export const idInPath = z.object({ id: text });

function readableBy(parse: (text: string, what: string) => unknown): (text: string) => boolean {
  return (text) => {
    try {
      parse(text, "");
      return true;
    } catch {
      return false;
    }
  };
}

export const day = z.string().refine(readableBy(parseDay), "must be a calendar day, YYYY-MM-DD");

export const moment = z
  .string()
  .refine(readableBy(parseMoment), "must be an ISO date, such as 2025-04-02 or 2025-04-02T09:55:16-04:00")
  .describe("ISO 8601, with optional time and zone; the day counts as written");

export const quantity = z.number().refine(isQuantity, "must be a number above 0, and at most 1e15");

export const label = { item_id: z.string(), item_name: z.string().optional() };

const failure = z
  .object({ error: z.string(), field: z.string().optional().describe("The field at fault") })
  .openapi("Error");

export type Json<Schema> = { description: string; content: { "application/json": { schema: Schema } } };

export function json<Schema extends z.ZodType>(schema: Schema, description: string): Json<Schema> {
  return { description, content: { "application/json": { schema } } };
}

export function jsonBody<Schema extends z.ZodType>(
  schema: Schema,
): Omit<Json<Schema>, "description"> & { required: true } {
  return { required: true, content: { "application/json": { schema } } };
}

export const refused = { "4XX": json(failure, "The request is refused") };
