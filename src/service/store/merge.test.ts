import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mergeOrders, type MergeRule } from "./merge.js";
import { normalOrder, standing, type Order } from "./order.js";

const order = (id: string | undefined, date: string | undefined, items: string, cancelled?: boolean) =>
  normalOrder({ order: id, date, items: [...items], cancelled });
const baskets = (orders: Order[]) => standing(orders).map(({ items }) => items.map(({ id }) => id).join(""));

describe("mergeOrders", () => {
  const stored = [order("1", "2025-01-01", "ab"), order("2", "2025-01-02", "c", true)];

  it.each([
    ["replace", ["x", "y"]],
    ["update", ["x"]],
    ["add", ["ab"]],
  ])("follows the rule %s", (rule, expected) => {
    const incoming = [order("1", "2025-01-01", "x"), order("2", "2025-01-02", "y")];
    expect(baskets(mergeOrders(stored, incoming, rule as MergeRule))).toEqual(expected);
  });

  it("sorts by time, then by id as a number", () => {
    const incoming = [
      order("#10", "2025-01-03", "d"),
      order("#1", "2025-01-03T08:00:00+09:00", "e"),
      order("#9", "2025-01-03", "c"),
      order("#99", "2024-12-31", "z"),
    ];
    expect(baskets(mergeOrders(stored, incoming, "add"))).toEqual(["z", "ab", "c", "d", "e"]);
  });

  it("keeps an undated order in its place when it is sent again with a date", () => {
    const undated = [order("9", undefined, "a"), order("3", undefined, "b")];
    const incoming = [order("0", "2020-01-01", "c"), order("9", "2025-01-01", "a")];
    expect(baskets(mergeOrders(undated, incoming, "replace"))).toEqual(["a", "b", "c"]);
  });

  it("finds an order in a basket that stands for a whole day, and keeps the rest of that day", () => {
    const day = [order(undefined, "2025-01-01", "abc")];
    const merged = (items: string, cancelled?: boolean) =>
      baskets(mergeOrders(day, [order("5", "2025-01-01T10:00", items, cancelled)], "replace"));
    expect(merged("abc")).toEqual(["abc"]);
    expect(merged("ab")).toEqual(["c", "ab"]);
    expect(merged("ab", true)).toEqual(["c"]);
  });

  const someOrders = fc.array(
    fc
      .tuple(
        fc.option(fc.nat(5), { nil: undefined }),
        fc.integer({ min: 1, max: 3 }),
        fc.subarray([..."abcd"], { minLength: 1 }),
      )
      .map(([id, day, items]) => order(id?.toString(), `2025-01-0${day}`, items.join(""))),
  );

  it("changes nothing the second time", () => {
    fc.assert(
      fc.property(someOrders, someOrders, fc.constantFrom("replace", "update"), (first, second, rule) => {
        const once = mergeOrders(mergeOrders([], first, "add"), second, rule);
        expect(mergeOrders(once, second, rule)).toEqual(once);
      }),
    );
  });

  it("gives one history however deliveries repeat and overtake each other", () => {
    const events = ["1", "2", "3"].flatMap((id) => [order(id, "2025-01-01", id), order(id, "2025-01-01", id)]);
    events.push(order("2", "2025-01-01", "2", true));
    fc.assert(
      fc.property(fc.shuffledSubarray(events, { minLength: events.length }), (shuffled) => {
        const merged = shuffled.reduce<Order[]>((known, event) => mergeOrders(known, [event], "add"), []);
        expect(baskets(merged)).toEqual(["1", "3"]);
      }),
    );
  });
});
