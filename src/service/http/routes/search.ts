import { z } from "@hono/zod-openapi";
import { LIMITS } from "../limits.js";

export const searchQuery = z.object({
  q: z.string().trim().toLowerCase().default("").describe("Text to look for, in any letter case"),
  limit: z.coerce.number().int().min(1).max(LIMITS.k).default(20),
});

/** The first `limit` results that `pick` makes of the candidates. */
export function firstMatches<Result>(
  candidates: Iterable<string>,
  limit: number,
  pick: (candidate: string) => Result | undefined,
): Result[] {
  const results: Result[] = [];
  for (const candidate of candidates) {
    const result = pick(candidate);
    if (result !== undefined && results.push(result) === limit) break;
  }
  return results;
}
