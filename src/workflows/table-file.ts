import { stringify } from "csv-stringify/sync";
import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { writeAtomically } from "../runtime/atomic-file.js";
import { InputError } from "../runtime/errors.js";
import { spreadsheetSafe } from "../runtime/text.js";

export type ColumnType = "VARCHAR" | "INTEGER" | "DOUBLE" | "BOOLEAN";

/** Rows that are written as they come. JSON Lines holds every field of a row; the other formats hold the `columns`. */
export interface Table {
  columns: Record<string, ColumnType>;
  batches: AsyncIterable<readonly object[]> | Iterable<readonly object[]>;
}

const WRITERS: Record<string, (table: Table, path: string) => Promise<void>> = {
  ".csv": (table, path) => pipeline(delimitedText(table, ","), createWriteStream(path)),
  ".tsv": (table, path) => pipeline(delimitedText(table, "\t"), createWriteStream(path)),
  ".jsonl": (table, path) => pipeline(jsonLines(table), createWriteStream(path)),
  ".parquet": writeParquet,
};

/** The extension that decides a table's format; a name without one gets CSV. Call it early to refuse a wrong name. */
export function checkTablePath(path: string): string {
  const extension = extname(path)
    .toLowerCase()
    .replace(/^(\.txt)?$/, ".csv");
  if (extension in WRITERS) return extension;
  throw new InputError(`Cannot write ${path}: name a file ending in ${Object.keys(WRITERS).join(", ")}.`);
}

export function writeTable(table: Table, path: string): Promise<void> {
  const write = WRITERS[checkTablePath(path)];
  return writeAtomically(path, (file) => write(table, file));
}

/** CSV or TSV in pieces. Nothing comes before the first batch is ready, so a refused call prints no header. */
export async function* delimitedText({ columns, batches }: Table, delimiter: string): AsyncGenerator<string> {
  const names = Object.keys(columns);
  const cell = (value: unknown): string => (typeof value === "string" ? spreadsheetSafe(value) : String(value ?? ""));
  let header = `${names.join(delimiter)}\n`;
  for await (const batch of batches) {
    const rows = batch.map((row) => names.map((name) => cell(Reflect.get(row, name))));
    yield header + stringify(rows, { delimiter, quoted_match: /\r/ });
    header = "";
  }
  yield header;
}

export async function* jsonLines({ batches }: Table): AsyncGenerator<string> {
  for await (const batch of batches) yield batch.map((row) => `${JSON.stringify(row)}\n`).join("");
}

async function writeParquet({ columns, batches }: Table, path: string): Promise<void> {
  const { DuckDBInstance, quotedString, ...types } = await import("@duckdb/node-api");
  const database = await DuckDBInstance.create(":memory:", { temp_directory: "" });
  try {
    const connection = await database.connect();
    const entries = Object.entries(columns);
    await connection.run(`CREATE TABLE result (${entries.map(([name, type]) => `"${name}" ${type}`).join(", ")})`);
    const appender = await connection.createAppender("result");
    for await (const batch of batches) {
      for (const row of batch) {
        for (const [name, type] of entries) appender.appendValue(Reflect.get(row, name) ?? null, types[type]);
        appender.endRow();
      }
    }
    appender.closeSync();
    await connection.run(`COPY result TO ${quotedString(path)} (FORMAT parquet, USE_TMP_FILE false)`);
    connection.closeSync();
  } finally {
    database.closeSync();
  }
}
