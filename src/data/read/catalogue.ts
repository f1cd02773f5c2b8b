import { InputError } from "../../runtime/errors.js";
import { counted } from "../../runtime/text.js";
import { cellAt, cellTest, rowsWhere } from "../column.js";
import type { Orders } from "../orders.js";
import { asIds } from "./fields.js";
import type { InputOptions } from "./formats/input.js";
import { quoted } from "./headers.js";
import { readQuantities } from "./quantities.js";
import { isNo, isYes } from "./rules.js";
import { readTables } from "./table.js";
import { ITEM_IDS, ITEM_NAMES } from "./vocabulary.js";

const NAMES = [...ITEM_NAMES.slice(0, 1), "name", ...ITEM_NAMES.slice(1), "item|product"];
const NOT_FOR_SALE =
  /^(out ?of ?stock|sold ?out|unavailable|not ?available|discontinued|inactive|archived|draft|deleted|disabled)$/i;

/** Columns that say whether an item is for sale, each with the test of a cell that says it is not. */
const AVAILABILITY: [string, (cell: string) => boolean][] = [
  [
    "(is)?(available|instock|active|forsale)|availability|(stock|product|item)?status",
    (cell) => isNo(cell) || isSoldOut(cell),
  ],
  ["(is)?(unavailable|outofstock|soldout|discontinued)", isYes],
  ["stock(quantity|qty|level)?|inventory(quantity|qty)?|onhand", (cell) => readQuantities([cell], false)[0] <= 0],
];

function isSoldOut(cell: string): boolean {
  return NOT_FOR_SALE.test(cell.replace(/[_-]/g, " "));
}

/** The orders with the catalogue's names and availability. Items that nobody has ordered are passed over. */
export async function withCatalogue(
  orders: Orders,
  path: string,
  options: InputOptions,
  notes: string[],
): Promise<Orders> {
  const [{ name, plan, columns, lines, headers, misshapen, ...table }] = await readTables(path, {
    ...options,
    plan(row) {
      const [title, states] = [row.find(NAMES), AVAILABILITY.map(([names]) => row.find([names]))];
      const ids = [...ITEM_IDS.map((names) => row.find([names])), title].filter((position) => position !== undefined);
      const facts = [title, ...states].filter((position) => position !== undefined);
      const missing = ids.length === 0 ? ["item"] : facts.length === 0 ? ["name", "availability"] : [];
      return { ids, title, states, wanted: [...ids, ...facts], missing };
    },
    wayOut: () => "A catalogue needs headers such as item_id, item_name and available.",
  });
  notes.push(...table.notes);

  // A catalogue often has several ids for an item; the one to use is the one that the orders use.
  const indexOf = new Map(orders.itemIds.map((id, item) => [id, item]));
  const matches = plan.ids.map((position) => {
    const ids = asIds(columns[position]);
    const isKnown = cellTest(ids, (id) => indexOf.has(id));
    return { position, ids, rows: rowsWhere(lines.length, (row) => isKnown(row) && !misshapen.has(row)) };
  });
  const { position, ids, rows } = matches.reduce((best, other) =>
    other.rows.length > best.rows.length ? other : best,
  );
  if (rows.length === 0) {
    const example = quoted(orders.itemIds[0]);
    throw new InputError(
      `${name} lists none of the ordered items, such as ${example}. Check --items and --item-column.`,
    );
  }
  if (misshapen.size) {
    const [first] = misshapen;
    notes.push(
      `${name}: ${counted(misshapen.size, "row")} cannot be read, the first at ${table.unit} ${lines[first]}.`,
    );
  }

  const itemNames = [...orders.itemNames];
  const withdrawn = plan.states.map((at, kind) => cellTest(columns[at ?? -1], AVAILABILITY[kind][1]));
  // An item on several rows, such as one for each variant, is for sale if any of them is.
  const forSale = new Map<number, boolean>();
  for (const row of rows) {
    const item = indexOf.get(cellAt(ids, row))!;
    if (plan.title !== undefined) itemNames[item] = cellAt(columns[plan.title], row) || itemNames[item];
    forSale.set(item, forSale.get(item) || !withdrawn.some((test) => test(row)));
  }
  const unavailable = rowsWhere(itemNames.length, (item) => forSale.get(item) === false).slice();
  const share = `${forSale.size.toLocaleString("en-US")} of ${counted(itemNames.length, "item")}`;
  notes.push(`${name} lists ${share} by ${quoted(headers[position])}, ${unavailable.length} of them as unavailable.`);
  return { ...orders, itemNames, unavailable };
}
