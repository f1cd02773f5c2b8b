import { describe, expect, it } from "vitest";
import { ordersFrom, type OrderRecord } from "../../data/records.js";
import { simulateShop } from "../../data/simulate/shop.js";
import { splitHistories } from "../../evaluation/split.js";
import { findModel, registerModel } from "../../models/registry.js";
import { evaluate } from "./evaluate.js";
import { tune } from "./tune.js";

const RECORDS = [...simulateShop({ customers: 130, days: 60 })];

/** SAFERec, showing what it was given and what it learned. */
const fits: unknown[] = [];
const saferec = findModel("saferec");
registerModel({
  ...saferec,
  name: "watched",
  async fit(shop, options, context) {
    const weights = await saferec.fit!(shop, options, context);
    fits.push(structuredClone({ histories: shop.histories, sales: shop.sales, weights }));
    return weights;
  },
});

/** Everything that is fitted or chosen, and the test score apart. */
async function outcome(records: OrderRecord[], split) {
  const orders = ordersFrom(records);
  const options = { dim: 8, layers: 1, heads: 1, epochs: 4 };
  const [result] = (await evaluate(orders, { ...split, models: [{ model: "watched", options }] })).results;
  const epochs = result.epochs.map(({ examples, loss, validation }) => ({ examples, loss, validation }));
  const { trials, options: chosen } = await tune(orders, { ...split, model: "tifu-knn", trials: 10 });
  const search = trials.map(({ values, score }) => ({ values, score }));
  return { fitted: { fit: fits.pop(), epochs, search, chosen }, score: result.metrics["recall@5"] };
}

/** Other items and quantities, among them items sold nowhere else whose ids come first, last and in between. */
const spoiled = (record: OrderRecord, n: number): OrderRecord => ({
  ...record,
  items: [`A${n}`, `P110-${n % 7}`, "Z", { id: "P101", quantity: 40 }],
});

function isTestBasket(split): (record: OrderRecord) => boolean {
  const orders = ordersFrom(RECORDS);
  const { facts, test, origin } = splitHistories(orders.histories, split);
  if (facts.cutoffDate) return ({ date }) => date! >= facts.cutoffDate!;
  const tested = new Set(Array.from(test.customers, (customer) => orders.customerIds[origin.customers[customer]]));
  const last = new Map(RECORDS.map((record) => [record.customer, record]));
  return (record) => tested.has(record.customer) && last.get(record.customer) === record;
}

describe("held-out baskets", () => {
  it.each(["last", "time", "saferec", "clea"])("change nothing that is fitted or chosen under %s", async (protocol) => {
    const split = { protocol, filter: false, metric: "recall@5", ...(protocol === "clea" && { candidates: 40 }) };
    const heldOut = isTestBasket(split);
    const before = await outcome(RECORDS, split);
    const after = await outcome(
      RECORDS.map((record, n) => (heldOut(record) ? spoiled(record, n) : record)),
      split,
    );
    expect(before.fitted.epochs[0].validation).toBeGreaterThan(0);
    expect(after.fitted).toEqual(before.fitted);
    expect(after.score).toBeLessThan(before.score);

    const control = await outcome(RECORDS.with(0, spoiled(RECORDS[0], 0)), split);
    expect(control.fitted.epochs).not.toEqual(before.fitted.epochs);
  });

  it("include customers who only come after the cut-off", async () => {
    const split = { cutoffDate: "2025-09-20", metric: "recall@5" };
    const late = ["0", "C1-b", "zz"].map((customer) => ({
      customer,
      order: "1",
      date: "2025-09-25",
      items: ["A", "P101"],
    }));
    expect(await outcome([...late, ...RECORDS], split)).toEqual(await outcome(RECORDS, split));
  });
});
