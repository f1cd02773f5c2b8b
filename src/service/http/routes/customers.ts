import { z } from "@hono/zod-openapi";
import { shownQuantity, standing } from "../../store/order.js";
import type { AddRoutes } from "../context.js";
import { Refusal } from "../errors.js";
import { idInPath, json, label, refused } from "../schemas.js";
import { firstMatches, searchQuery } from "./search.js";

const matches = z.object({ customers: z.array(z.object({ customer_id: z.string(), orders: z.int() })) });

const customer = z.object({
  customer_id: z.string(),
  orders: z.array(
    z.object({
      order_id: z.string().optional(),
      date: z.string().optional(),
      items: z.array(z.object({ ...label, quantity: z.number(), available: z.boolean() })),
    }),
  ),
});

export const addCustomerRoutes: AddRoutes = (app, { store, log }) => {
  app.openapi(
    {
      method: "get",
      path: "/v1/customers",
      summary: "Find customers by part of their id",
      request: { query: searchQuery },
      responses: { 200: json(matches, "The first matches"), ...refused },
    },
    (c) => {
      const { q, limit } = c.req.valid("query");
      const customers = firstMatches(store.ledger.customerIds(), limit, (key) => {
        if (!key.toLowerCase().includes(q)) return undefined;
        const { id, orders } = store.ledger.customer(key);
        const { length } = standing(orders);
        return length > 0 ? { customer_id: id, orders: length } : undefined;
      });
      return c.json({ customers }, 200);
    },
  );

  app.openapi(
    {
      method: "get",
      path: "/v1/customers/{id}",
      summary: "A customer's orders",
      request: { params: idInPath },
      responses: { 200: json(customer, "Oldest first, without cancelled orders"), ...refused },
    },
    (c) => {
      const { ledger } = store;
      const known = ledger.customer(c.req.valid("param").id);
      const orders = standing(known.orders).map(({ order, date, items }) => ({
        order_id: order,
        date,
        items: items.map((line) => ({ ...ledger.items.describe(line.id), quantity: shownQuantity(line) })),
      }));
      if (orders.length === 0) throw new Refusal(404, "This customer has no orders.", "id");
      return c.json({ customer_id: known.id, orders }, 200);
    },
  );

  app.openapi(
    {
      method: "delete",
      path: "/v1/customers/{id}",
      summary: "Erase a customer",
      request: { params: idInPath },
      responses: { 200: json(z.object({ erased: z.boolean() }), "No file holds the customer any more"), ...refused },
    },
    async (c) => {
      await store.erase([c.req.valid("param").id]);
      log.info("customer erased");
      return c.json({ erased: true }, 200);
    },
  );
};
