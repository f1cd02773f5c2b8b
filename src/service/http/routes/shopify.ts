import { z } from "@hono/zod-openapi";
import { createHmac } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { shopifyCustomer, shopifyIsPurchase, shopifyItem } from "../../../data/read/shopify.js";
import type { Outcome } from "../../store/ledger.js";
import type { Store } from "../../store/store.js";
import type { AddRoutes, Services } from "../context.js";
import { invalid, Refusal } from "../errors.js";
import { matcherOf } from "../guards.js";
import { json, moment, refused } from "../schemas.js";

export const SHOPIFY_PATH = "/v1/webhooks/shopify";

/** Shopify waits five seconds for an answer. An erasure is durable before this, and its file work goes on after. */
const ERASURE_WAIT_MS = 3000;

const cell = z.string().trim().nullish();
const contact = z.object({ email: cell, phone: cell });

const orderPayload = contact.extend({
  name: z.string().trim().min(1),
  created_at: moment,
  cancelled_at: cell,
  financial_status: cell,
  test: z.boolean().nullish(),
  customer: contact.nullish(),
  line_items: z.array(z.object({ sku: cell, name: cell, title: cell, quantity: z.int().default(1) })),
});

const redactPayload = z.object({ customer: contact });

const receipt = z.object({ outcome: z.enum(["changed", "unchanged", "erased", "ignored"]) });

export const addShopifyRoutes: AddRoutes = (app, services) => {
  app.openapi(
    {
      method: "post",
      path: SHOPIFY_PATH,
      summary: "Shopify's orders/create, orders/cancelled and customers/redact",
      description: "Checked by the signature in X-Shopify-Hmac-SHA256, and off unless the server has the secret.",
      security: [],
      responses: { 200: json(receipt, "The result is on the disk"), ...refused },
    },
    async (c) => {
      const { store, shopifySecret } = services;
      if (!shopifySecret) throw new Refusal(404, "Shopify webhooks are off. Set BASKETCAST_SHOPIFY_SECRET.");
      const body = Buffer.from(await c.req.arrayBuffer());
      const isSignature = matcherOf(createHmac("sha256", shopifySecret).update(body).digest("base64"));
      if (!isSignature(c.req.header("X-Shopify-Hmac-SHA256") ?? "")) {
        throw new Refusal(401, "The signature does not match the body.", "X-Shopify-Hmac-SHA256");
      }
      let outcome: z.output<typeof receipt>["outcome"] = "ignored";
      const topic = c.req.header("X-Shopify-Topic") ?? "";
      if (/^orders\/(create|cancelled|updated|paid)$/.test(topic)) {
        outcome = recordOrder(store, parse(orderPayload, body));
      } else if (topic === "customers/redact") {
        outcome = await redact(services, parse(redactPayload, body), c.req.header("X-Shopify-Triggered-At"));
      }
      return c.json({ outcome }, 200);
    },
  );
};

function parse<Schema extends z.ZodType>(schema: Schema, body: Buffer): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch (error) {
    throw error instanceof z.ZodError ? invalid(error) : new Refusal(400, "The body is not JSON.", "body");
  }
}

/**
 * Keys the order as Shopify's CSV export does, so that the two join. Deliveries repeat and overtake each other, which
 * is harmless because a stored order is never replaced and a cancellation never undone.
 */
function recordOrder(store: Store, payload: z.output<typeof orderPayload>): Outcome | "ignored" {
  const customer = shopifyCustomer(payload) ?? shopifyCustomer(payload.customer ?? {});
  const items = payload.line_items.flatMap(({ sku, title, name = title, quantity }) => {
    const id = shopifyItem({ sku, name });
    return id && quantity > 0 ? { id, quantity, name: name ?? undefined } : [];
  });
  const cancelled = !shopifyIsPurchase(payload) || undefined;
  if (payload.test || !customer || (items.length === 0 && !cancelled)) return "ignored";
  const order = { order: payload.name, date: payload.created_at, items, cancelled };
  return store.write((ledger) => ledger.record(customer, [order], "add", true));
}

async function redact(
  { store, log }: Services,
  { customer: { email, phone } }: z.output<typeof redactPayload>,
  triggeredAt = "",
): Promise<Outcome> {
  // A repeated delivery must not erase the history that began after the first.
  const isDone = (id: string): boolean => (store.erasures.timeOf(id) ?? 0) > Date.parse(triggeredAt);
  const ids = [email, phone].flatMap((id) => (id && !isDone(id) ? id : []));
  if (ids.length === 0) return "unchanged";
  const erasure = store.erase(ids);
  erasure.then(
    () => log.info("customer erased"),
    (error: unknown) => log.error({ err: error }, "an erasure is unfinished until the next one or the next start"),
  );
  await Promise.race([erasure, setTimeout(ERASURE_WAIT_MS, undefined, { ref: false })]);
  return "changed";
}
