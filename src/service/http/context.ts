import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Logger } from "pino";
import type { Retrainer } from "../jobs/retrainer.js";
import type { Store } from "../store/store.js";

/** What the routes work with. */
export interface Services {
  store: Store;
  retrainer: Retrainer;
  log: Logger;
  /** Aborted when the server shuts down. */
  stopping: AbortSignal;
  key: string;
  shopifySecret?: string;
}

export type AddRoutes = (app: OpenAPIHono, services: Services) => void;
