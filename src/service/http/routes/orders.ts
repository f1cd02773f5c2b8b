import { z } from "@hono/zod-openapi";
import type { Ledger } from "../../store/ledger.js";
import { dayOf, type Order } from "../../store/order.js";
import type { AddRoutes } from "../context.js";
import { Refusal } from "../errors.js";
import { LIMITS } from "../limits.js";
import { day, id, idInPath, json, jsonBody, moment, quantity, refused, text } from "../schemas.js";

const order = z.strictObject({
  customer_id: id,
  date: moment,
  items: z
    .array(z.strictObject({ item_id: id, quantity: quantity.optional(), item_name: text.optional() }))
    .min(1, "must hold at least one item; to cancel an order, DELETE it")
    .max(LIMITS.orderLines),
});

const whichOrder = z.object({
  customer_id: text.optional().describe("Needed where several customers have an order with this id"),
  date: day.optional().describe("Finds an order that came from a file without order ids; needs customer_id"),
});

const receipt = z.object({
  outcome: z
    .enum(["changed", "unchanged", "erased"])
    .describe("erased: it belongs to an erased history, and was dropped"),
});

const responses = { 200: json(receipt, "The result is on the disk"), ...refused };

export const addOrderRoutes: AddRoutes = (app, { store }) => {
  app.openapi(
    {
      method: "put",
      path: "/v1/orders/{id}",
      summary: "Store or replace an order",
      request: { params: idInPath, body: jsonBody(order) },
      responses,
    },
    (c) => {
      const { customer_id, date, items } = c.req.valid("json");
      const lines = items.map(({ item_id, quantity, item_name }) => ({ id: item_id, quantity, name: item_name }));
      const incoming = { order: c.req.valid("param").id, date, items: lines };
      return c.json({ outcome: store.write((ledger) => ledger.record(customer_id, [incoming], "replace", true)) }, 200);
    },
  );

  app.openapi(
    {
      method: "delete",
      path: "/v1/orders/{id}",
      summary: "Cancel an order",
      request: { params: idInPath, query: whichOrder },
      responses,
    },
    (c) => {
      const { customer, order } = findOrder(store.ledger, c.req.valid("param").id, c.req.valid("query"));
      const cancellation = { ...order, cancelled: true };
      return c.json({ outcome: store.write((ledger) => ledger.record(customer, [cancellation], "add", true)) }, 200);
    },
  );
};

function findOrder(
  ledger: Ledger,
  id: string,
  { customer_id, date }: z.output<typeof whichOrder>,
): { customer: string; order: Order } {
  const [customer, another] = customer_id === undefined ? ledger.holdersOf(id) : [customer_id];
  if (another !== undefined) {
    throw new Refusal(409, "Several customers have an order with this id. Add customer_id.", "customer_id");
  }
  const orders = customer === undefined ? [] : ledger.customer(customer).orders;
  const order =
    orders.find(({ order }) => order === id) ?? orders.find((known) => date && !known.order && dayOf(known) === date);
  if (order) return { customer, order };
  throw new Refusal(404, "There is no such order. If its file had no order ids, add customer_id and date.", "id");
}
