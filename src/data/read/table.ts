import { InputError } from "../../runtime/errors.js";
import { counted } from "../../runtime/text.js";
import { type Column, FEWER_IDS } from "../column.js";
import { NumberList } from "../number-list.js";
import { ASSUMED_ENCODING, cellsOf, isBlankFrom } from "./cells.js";
import { ColumnBuilder } from "./column-builder.js";
import { sheetsOf } from "./formats/index.js";
import { type InputOptions, withInput } from "./formats/input.js";
import type { Sheet } from "./formats/sheet.js";
import { Headers, type Names, quoted } from "./headers.js";
import { LIMITS, overLimit } from "./limits.js";

/** What a reader makes of a row that may be the header. */
export interface Plan {
  /** The positions of the columns to read. */
  wanted: readonly number[];
  /** What a header must name and this row does not, such as "customer". */
  missing: readonly string[];
  /** Given if the row is already data: the names that the file leaves out. */
  headers?: readonly string[];
}

/** The rows of a table that are not blank, as text. */
export interface Table<P extends Plan = Plan> extends Omit<Sheet, "scan"> {
  /** The file, and the worksheet if there are several. */
  name: string;
  /** What a person should know about how it was read. */
  notes: string[];
  plan: P;
  headers: readonly string[];
  /** At the wanted positions. */
  columns: Column[];
  lines: Int32Array;
  /** The rows that follow a blank one. */
  afterGap: Set<number>;
  /** The rows whose cells may have slipped: too many of them, an open quote, or the end of a file cut short. */
  misshapen: Set<number>;
}

export interface TableRequest<P extends Plan> extends InputOptions {
  plan(headers: Headers): P;
  /** Whether a plan with something missing can still be used. */
  tolerates?(plan: P): boolean;
  /** How to mend a header that lacks `missing`. */
  wayOut(missing: readonly string[]): string;
}

const HEADER_SEARCH_ROWS = 100;

interface Candidate<P> {
  sheet: Sheet;
  headers: readonly string[];
  plan: P;
  /** Rows above the first row of data, and how many of them are titles. */
  skip: number;
  titles: number;
}

/** Finds the table in a file of any format, or in each sheet of a workbook, and reads the wanted columns. */
export function readTables<P extends Plan>(path: string, request: TableRequest<P>): Promise<Table<P>[]> {
  return withInput(path, request, async (input) => {
    const found: Candidate<P>[] = [];
    for (const sheet of await sheetsOf(input, request)) {
      const candidate = await findHeader(sheet, request, input.name);
      if (candidate) found.push(candidate);
    }
    if (found.length === 0) throw new InputError(`${input.name} is empty. Export it again.`);
    const [best] = found.toSorted(better);
    if (best.plan.missing.length && !request.tolerates?.(best.plan)) {
      throw lacking(input.name, best.headers, best.plan, request.wayOut(best.plan.missing));
    }
    const serves = (other: Candidate<P>): boolean =>
      other === best || (best.sheet.name !== undefined && continues(other, best, request));
    const tables = [];
    for (const candidate of found.filter(serves)) {
      const name = best.sheet.name && found.length > 1 ? `${input.name}, sheet ${candidate.sheet.name}` : input.name;
      tables.push(await readBody(candidate, name));
    }
    const unread = found.flatMap((other) => (!serves(other) && other.sheet.name ? quoted(other.sheet.name) : []));
    if (unread.length) tables[0].notes.push(`Sheets of ${input.name} that were not read: ${unread.join(", ")}.`);
    return tables;
  });
}

export function lacking(name: string, headers: readonly string[], { missing }: Plan, wayOut: string): InputError {
  const seen = headers.filter(Boolean).slice(0, 30).map(quoted).join(", ");
  return new InputError(`${name} has no ${missing.join(" or ")} column; its headers seem to be ${seen}. ${wayOut}`);
}

/** Whether another worksheet holds more of the same rows, or the part that the best one lacks. */
function continues<P extends Plan>(other: Candidate<P>, best: Candidate<P>, request: TableRequest<P>): boolean {
  if (/refund|return|cancel/i.test(other.sheet.name!)) return false;
  if (best.plan.missing.length) return request.tolerates!(other.plan);
  return other.plan.missing.length === 0 && other.plan.wanted.length === best.plan.wanted.length;
}

function better(a: Candidate<Plan>, b: Candidate<Plan>): number {
  const found = a.plan.missing.length - b.plan.missing.length || b.plan.wanted.length - a.plan.wanted.length;
  return found || b.headers.filter(Boolean).length - a.headers.filter(Boolean).length;
}

/** The first row that names all that is needed, or else the one that comes closest. */
async function findHeader<P extends Plan>(
  sheet: Sheet,
  request: TableRequest<P>,
  name: string,
): Promise<Candidate<P> | undefined> {
  let best: Candidate<P> | undefined;
  let [rows, titles] = [0, 0];
  await sheet.scan((row) => {
    rows++;
    if (isBlankFrom(row, 0)) return;
    if (row.width > LIMITS.columns) throw overLimit(name, counted(row.width, "column"), "Export fewer.");
    const cells = cellsOf(row);
    const plan = request.plan(new Headers(cells));
    const candidate = { sheet, plan, headers: plan.headers ?? cells, skip: plan.headers ? rows - 1 : rows, titles };
    if (!best || better(candidate, best) < 0) best = candidate;
    return plan.missing.length === 0 || ++titles === HEADER_SEARCH_ROWS;
  });
  return best;
}

async function readBody<P extends Plan>(candidate: Candidate<P>, name: string): Promise<Table<P>> {
  const { sheet, plan, headers, titles } = candidate;
  const wanted = [...new Set(plan.wanted)];
  const builders = wanted.map(() => new ColumnBuilder());
  const lines = new NumberList(Int32Array);
  const [afterGap, misshapen] = [new Set<number>(), new Set<number>()];
  let { skip } = candidate;
  let lastWidth = 0;
  let widthBefore = 0;
  await sheet.scan((row) => {
    if (skip > 0) return void skip--;
    if (isBlankFrom(row, 0)) return void afterGap.add(lines.length);
    if (row.broken || !isBlankFrom(row, headers.length)) misshapen.add(lines.length);
    if (lines.length === LIMITS.rows) throw overLimit(name, `more than ${counted(LIMITS.rows, "row")}`);
    if (misshapen.size + afterGap.size > LIMITS.distinctValues) throw overLimit(name, "millions of irregular rows");
    lines.push(row.line);
    widthBefore = lastWidth;
    lastWidth = row.width;
    for (let index = 0; index < wanted.length; index++) {
      const cell = wanted[index];
      if (cell < row.width) builders[index].add(row.view, row.starts[cell], row.ends[cell]);
      else builders[index].add(row.view, 0, 0);
      if (builders[index].overfull)
        throw overLimit(name, `too many different values in ${quoted(headers[cell])}`, FEWER_IDS);
    }
  });
  if (lastWidth < Math.min(widthBefore, headers.length)) misshapen.add(lines.length - 1);

  const columns: Column[] = [];
  let utf8 = true;
  builders.forEach((builder, index) => {
    const built = builder.finish();
    columns[wanted[index]] = built.column;
    utf8 &&= built.utf8;
  });
  const notes = [
    ...(titles ? [`${name}: passed over ${counted(titles, "row")} above the table.`] : []),
    ...(utf8
      ? []
      : [`${name} is not UTF-8 and was read as ${ASSUMED_ENCODING}. If names look wrong, pass --encoding.`]),
  ];
  const { format, unit, recordsOnly } = sheet;
  return {
    name,
    format,
    unit,
    recordsOnly,
    notes,
    plan,
    headers,
    columns,
    lines: lines.toArray(),
    afterGap,
    misshapen,
  };
}

/**
 * A file's columns by what they hold, for tables that need no rules of their own.
 * @example (await readTable(path, { item: ["itemid", "sku"], rank: ["rank"] }, ["item"])).fields.item
 */
export async function readTable<Role extends string, Required extends Role>(
  path: string,
  names: Record<Role, Names>,
  required: readonly Required[],
  options: InputOptions = {},
): Promise<Table & { fields: Record<Required, Column> & Partial<Record<Role, Column>> }> {
  const roles = Object.keys(names) as Role[];
  const [table] = await readTables(path, {
    ...options,
    plan(headers) {
      const found = roles.map((role) => headers.find(names[role]));
      const missing = required.filter((role) => found[roles.indexOf(role)] === undefined);
      return { found, missing, wanted: found.filter((position) => position !== undefined) };
    },
    wayOut: () => "Add a header line that names it.",
  });
  const fields = Object.fromEntries(roles.map((role, index) => [role, table.columns[table.plan.found[index] ?? -1]]));
  return { ...table, fields: fields as Record<Role, Column> };
}
