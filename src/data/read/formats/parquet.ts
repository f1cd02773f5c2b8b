import { DuckDBInstance } from "@duckdb/node-api";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../../runtime/errors.js";
import { LIMITS, overLimit, tooLarge } from "../limits.js";
import { delimitedSheet } from "./delimited.js";
import { type Input, type InputOptions, openFile } from "./input.js";
import { jsonSheet } from "./json.js";
import type { Sheet } from "./sheet.js";

/** Has DuckDB write the file out as text: CSV, or JSON Lines if a column is nested. */
export async function parquetSheet(input: Input, options: InputOptions): Promise<Sheet> {
  // DuckDB reads a path as a glob pattern, so it is shown only names of our own.
  const [parquet, text] = [input.scratchFile("table.parquet"), input.scratchFile("table.txt")];
  await pipeline(input.chunks(), createWriteStream(parquet));
  const database = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    temp_directory: input.scratchFile("spill"),
  });
  const connection = await database.connect();
  const ask = async (sql: string): Promise<unknown[]> =>
    (await connection.runAndReadAll(sql, { parquet })).getRowsJS()[0];
  try {
    const [rows, bytes, nested] = await ask(
      `SELECT (SELECT num_rows FROM parquet_file_metadata($parquet)),
              (SELECT sum(total_uncompressed_size) FROM parquet_metadata($parquet)),
              (SELECT count(*) FILTER (num_children > 0) > 1 FROM parquet_schema($parquet))`,
    );
    if (Number(rows) > LIMITS.rows) throw overLimit(input.name, `${rows} rows`);
    if (Math.max(Number(rows), Number(bytes)) > input.maxBytes) throw tooLarge(input.name, input.maxBytes);
    await connection.run("SET TimeZone = 'UTC'");
    const copy = `COPY (FROM read_parquet($parquet, hive_partitioning = false, binary_as_string = true)) TO $text`;
    await connection.run(`${copy} (FORMAT ${nested ? "json" : "csv"})`, { parquet, text });
    const written = await openFile(text, input, options);
    const sheet = nested ? await jsonSheet(written) : delimitedSheet(written, ",", "");
    const scan: Sheet["scan"] = (visit) => {
      let line = 0; // The header's.
      return sheet.scan((row) => visit(nested ? row : Object.assign(row, { line: line++ })));
    };
    return { format: "Parquet", unit: "row", recordsOnly: true, scan };
  } catch (cause) {
    if (cause instanceof InputError || options.signal?.aborted) throw cause;
    throw new InputError(`${input.name} is a damaged or incomplete Parquet file. Export it again.`, { cause });
  } finally {
    connection.closeSync();
    database.closeSync();
  }
}
