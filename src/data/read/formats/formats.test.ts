import { DuckDBInstance } from "@duckdb/node-api";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { basketLines, orderFiles } from "../../../testing/order-files.js";
import { readOrders } from "../read-orders.js";
import { delimitedSheet } from "./delimited.js";
import type { Input } from "./input.js";

const { read, write, path } = orderFiles();
const BASKETS = ["9007199254740993 1 2025-03-01T23:30:00: 007×2, tea"];

afterEach(() => void vi.unstubAllEnvs());

describe("the CSV scanner", () => {
  async function scan(text: string, chunkBytes = 1000, delimiter = ",") {
    const bytes = Buffer.from(text);
    async function* chunks() {
      for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
    }
    const rows: { line: number; cells: string[] }[] = [];
    await delimitedSheet({ chunks } as unknown as Input, delimiter, "").scan(({ bytes, starts, ends, width, line }) => {
      rows.push({
        line,
        cells: starts.slice(0, width).map((start, cell) => bytes.toString("utf8", start, ends[cell])),
      });
    });
    return rows;
  }

  it("reads back what csv-stringify writes, with its line numbers, wherever the chunks are cut", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'abcd7é€,;\t"\n\r', "long plain text") });
    const dialect = fc.record({
      delimiter: fc.constantFrom(",", ";", "\t"),
      record_delimiter: fc.constantFrom("\n", "\r\n", "\r"),
      quoted: fc.boolean(),
      eof: fc.boolean(),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.array(cell, { minLength: 2 })),
        dialect,
        fc.integer({ min: 1, max: 99 }),
        async (table, options, size) => {
          let next = 1;
          const expected = table.map((cells) => {
            const line = next;
            next += cells.join().split(/\r\n|\r|\n/).length;
            return { line, cells };
          });
          expect(await scan(stringify(table, { ...options, quoted_match: /[\r\n]/ }), size, options.delimiter)).toEqual(
            expected,
          );
        },
      ),
      { numRuns: 300 },
    );
  });

  it("keeps stray quotes as text, and loses no row to them", async () => {
    const rows = await scan('12" pizza,"Big" pizza\n"open,1\n2,"a, b"\n');
    expect(rows.map(({ cells }) => cells)).toEqual([
      ['12" pizza', '"Big" pizza'],
      ['"open', "1"],
      ["2", "a, b"],
    ]);
  });
});

describe("JSON", () => {
  const head = '"customer": {"id": 9007199254740993}, "date": "2025-03-01T23:30:00-05:00"';
  const nested = `{"id": 1, ${head}, "tags": ["a"], "items": [{"id": "007", "quantity": 2}, "tea"]}`;
  const flat = [`{${head}, "order": 1, "sku": "007", "qty": 2}`, `{"sku": "tea", "order": "1", "qty": NaN, ${head}}`];

  it.each([
    nested,
    `[${nested}]`,
    `{"count": 1, "orders": [${nested}]}`,
    `\ufeff${flat.join("\r\n\r\n")}`,
    `[\n${flat.join(",\n")}\n]`,
  ])("case %#", async (content) => expect((await read(content)).baskets).toEqual(BASKETS));

  it("names a broken line", async () => {
    const orders = await read(`${flat.join("\n")}\n{"sku": "ja`);
    expect([orders.skipped, orders.notes]).toEqual([
      { unreadable: 1 },
      expect.stringContaining("line 3: not a JSON object"),
    ]);
  });
});

it("reads the sheets of a workbook that hold orders, and names the others", async () => {
  const when = { value: new Date("2025-03-01T23:30:00Z"), format: "dd/mm/yyyy hh:mm" };
  const sheet = (name: string, item: string, quantity: number) => ({
    sheet: name,
    data: [["Sales"], [], ["Customer", "Order", "Date", "SKU", "Qty"], ["9007199254740993", 1, when, item, quantity]],
  });
  const sheets = [
    { sheet: "About", data: [["Made by Ann"]] },
    sheet("March", "007", 2),
    sheet("More", "tea", 1),
    sheet("Returns", "jam", 1),
  ];
  const orders = await read(await writeWorkbook(sheets).toBuffer());
  expect(orders.baskets).toEqual(BASKETS);
  expect(orders.notes).toContain('not read: "About", "Returns"');
});

it.each([
  "* FROM (VALUES ('007', 2), ('tea', 1)) AS lines(sku, qty)",
  "[{sku: '007', qty: 2}, {sku: 'tea', qty: 1}] AS items",
])("reads Parquet under any name and headers, and leaves no copy: %s", async (lines) => {
  const connection = await (await DuckDBInstance.create()).connect();
  const head = `9007199254740993 AS user_id, 1.0::DOUBLE AS order_id, TIMESTAMP '2025-03-01 23:30' AS date, 1 AS "x""); --"`;
  await connection.run(`COPY (SELECT ${head}, ${lines}) TO $1 (FORMAT parquet)`, [path("made")]);
  const file = write(readFileSync(path("made")), "o'r[d]ers {1}.parquet");
  mkdirSync(path("temp"), { recursive: true });
  vi.stubEnv("TMPDIR", path("temp"));
  expect(basketLines(await readOrders(file))).toEqual(BASKETS);
  await expect(readOrders(file, { itemColumn: "absent" })).rejects.toThrow("no item column");
  expect(readdirSync(path("temp"))).toEqual([]);
});
