import { expect, it } from "vitest";
import { ordersFrom } from "../../data/records.js";
import { continuation } from "./continuation.js";

const first = { customer: "m", order: "1", date: "2025-03-01T09:00:00", items: ["milk", { id: "tea", quantity: 2 }] };
const second = { ...first, order: "2", date: "2025-03-08T09:00:00" };
// Another customer and item shift every index.
const other = { ...first, customer: "a", order: "1234", items: ["apples"] };
const continues = (...records) => continuation(ordersFrom([first, second]), ordersFrom([other, ...records]))(0, 1);

it("accepts the same orders, with or without newer ones", () => {
  expect(continues(first, second)).toBe(true);
  expect(continues(first, second, { ...second, order: "3", items: ["jam"] })).toBe(true);
});

it.each([
  { order: "3" },
  { order: "22" },
  { date: "2025-03-09T09:00:00" },
  { date: "2025-03-08T09:30:00" },
  { items: ["milk", "tea"] },
  { items: ["milk"] },
  { items: ["jam", { id: "tea", quantity: 2 }] },
])("notices an order changed to %j", (change) => {
  expect(continues(first, { ...second, ...change })).toBe(false);
});

it("notices a missing order", () => {
  expect(continues(first)).toBe(false);
});
