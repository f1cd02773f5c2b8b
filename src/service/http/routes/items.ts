import { z } from "@hono/zod-openapi";
import type { AddRoutes } from "../context.js";
import { idInPath, json, jsonBody, label, refused, text } from "../schemas.js";
import { firstMatches, searchQuery } from "./search.js";

const item = z.object({ ...label, available: z.boolean() }).openapi("Item");
const facts = z.strictObject({ available: z.boolean().optional(), name: text.optional() });

export const addItemRoutes: AddRoutes = (app, { store }) => {
  app.openapi(
    {
      method: "get",
      path: "/v1/items",
      summary: "Find items by part of their name or id",
      request: { query: searchQuery.extend({ available: z.stringbool().optional() }) },
      responses: { 200: json(z.object({ items: z.array(item) }), "The first matches"), ...refused },
    },
    (c) => {
      const { q, limit, available } = c.req.valid("query");
      const items = firstMatches(store.ledger.items.ids(), limit, (id) => {
        const found = store.ledger.items.describe(id);
        const fits = found.available === (available ?? found.available);
        return fits && `${id}\n${found.item_name ?? ""}`.toLowerCase().includes(q) ? found : undefined;
      });
      return c.json({ items }, 200);
    },
  );

  app.openapi(
    {
      method: "put",
      path: "/v1/items/{id}",
      summary: "Name an item, or mark it sold out or available",
      request: { params: idInPath, body: jsonBody(facts) },
      responses: { 200: json(item, "The item as it now is"), ...refused },
    },
    (c) => {
      const { id } = c.req.valid("param");
      store.write(({ items }) => items.update(id, c.req.valid("json")));
      return c.json(store.ledger.items.describe(id), 200);
    },
  );
};
