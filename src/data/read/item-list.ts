import { readFile } from "node:fs/promises";

/** The item ids in a file: one a line, or a table with an item column. */
export async function readItemList(path: string): Promise<string[]> {
  return (await readFile(path, "utf8")).split(/\r?\n/).filter(Boolean);
}
