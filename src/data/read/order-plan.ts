import { Headers } from "./headers.js";
import { type Layout, LAYOUTS } from "./layouts.js";
import type { Plan } from "./table.js";
import { LAST_RESORTS, type Role, VOCABULARY, type Vocabulary } from "./vocabulary.js";

/** Headers named by the user; each replaces what would be recognised. */
export interface ColumnChoices {
  customerColumn?: string;
  orderColumn?: string;
  itemColumn?: string;
  dateColumn?: string;
}

/** For each role that the table has, the positions of its columns, best first. */
export type Roles = Partial<Record<Role, number[]>>;

export interface OrderPlan extends Plan {
  layout: Layout;
  roles: Roles;
  /** Where a row is a whole order: the columns of its first item, of its second, and so on. */
  slots: Roles[];
}

const CHOSEN_ROLES = ["customer", "order", "item", "date"] as const;

/** Decides what each column of a table of orders holds, supposing that `row` is its header. */
export function planOrders(row: Headers, choices: ColumnChoices): OrderPlan {
  const layout = LAYOUTS.find(({ signature, headerless }) =>
    headerless ? headerless.row.test(row.texts.join()) : signature.every((name) => row.find([name]) !== undefined),
  )!;
  const headers = layout.headerless ? new Headers(layout.headerless.headers) : row;
  const vocabulary = { ...VOCABULARY, ...layout.columns };
  const roles = findRoles(headers, vocabulary);
  for (const role of ["customer", "item"] as const) {
    const position = headers.find(LAST_RESORTS[role]!);
    if (!roles[role] && position !== undefined) roles[role] = [position];
  }

  const missing: string[] = [];
  for (const role of CHOSEN_ROLES) {
    const header = choices[`${role}Column`];
    const position = header === undefined ? undefined : headers.named(header);
    if (header !== undefined) delete roles[role];
    if (position === undefined) continue;
    for (const other of CHOSEN_ROLES)
      if (roles[other]?.[0] === position && !choices[`${other}Column`]) delete roles[other];
    roles[role] = [position];
  }
  if (roles.time?.[0] === roles.date?.[0]) delete roles.time;
  if (!roles.month || !roles.year || headers.named("day") !== roles.date?.[0]) {
    delete roles.month;
    delete roles.year;
  }
  if (roles.date) delete roles.position;

  const slots = roles.item || roles.name || choices.itemColumn ? [] : findSlots(headers, vocabulary);
  const hasItem = roles.item || (!choices.itemColumn && (roles.name || slots.length));
  // A list of orders without their lines may call its key just "id".
  const id = headers.find(["id"]);
  if (!hasItem && !roles.order && !choices.orderColumn && id !== undefined) roles.order = [id];
  if (!roles.customer) missing.push("customer");
  if (!hasItem) missing.push("item");
  const unordered = !roles.order && !roles.date && !roles.position && !choices.orderColumn && !choices.dateColumn;
  for (const role of ["order", "date"] as const) {
    if (!roles[role] && (unordered || choices[`${role}Column`])) missing.push(role);
  }
  const wanted = [roles, ...slots].flatMap((found) => Object.values(found).flat());
  return { layout, roles, slots, wanted, missing, headers: layout.headerless?.headers };
}

function findRoles(headers: Headers, vocabulary: Vocabulary): Roles {
  const roles: Roles = {};
  for (const [role, columns] of Object.entries(vocabulary)) {
    const positions = [...new Set(columns.flatMap((names) => headers.find(names) ?? []))];
    if (positions.length) roles[role as Role] = positions;
  }
  return roles;
}

/** Numbered groups of columns, such as "Item 1 SKU", "Item 1 Quantity", "Item 2 SKU". */
function findSlots({ texts }: Headers, { item, name, quantity }: Vocabulary): Roles[] {
  const groups = new Map<string, number[]>();
  texts.forEach((text, position) => {
    const number = /\d+/.exec(text)?.[0];
    if (number) groups.set(number, [...(groups.get(number) ?? []), position]);
  });
  const slots = [...groups.values()].map((positions) => {
    const unnumbered = new Headers(positions.map((position) => texts[position].replace(/\d+/, "")));
    const found = Object.entries(findRoles(unnumbered, { item, name, quantity }));
    return Object.fromEntries(found.map(([role, indices]) => [role, indices.map((index) => positions[index])]));
  });
  return slots.filter((slot) => slot.item || slot.name);
}

/** Whether the table is half of a pair that is joined by order id: orders without lines, or lines without customers. */
export function isHalf({ roles, missing }: OrderPlan): boolean {
  return roles.order !== undefined && missing.includes("customer") !== missing.includes("item");
}
