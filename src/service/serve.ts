import { getRequestListener } from "@hono/node-server";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { pino, type LevelWithSilent } from "pino";
import { InputError } from "../runtime/errors.js";
import { createApp } from "./http/app.js";
import { Retrainer } from "./jobs/retrainer.js";
import { Folder } from "./store/folder.js";
import { Store } from "./store/store.js";

export interface ServeOptions {
  /** A file written by `train`. It may be left out once `data` has been served. */
  model?: string;
  /** The folder that holds everything the service knows. */
  data: string;
  /** Default: 127.0.0.1. */
  host?: string;
  /** Default: 8080; 0 picks a free one. */
  port?: number;
  /** Default: BASKETCAST_API_KEY, or else a key that is made once and kept in `data`. */
  key?: string;
  /** Turns Shopify's webhooks on. Default: BASKETCAST_SHOPIFY_SECRET. */
  shopifySecret?: string;
  retrainEveryHours?: number;
  /** JSON lines go to standard error; `debug` adds one for every answered request. Default: `info`. */
  logLevel?: LevelWithSilent;
}

export interface Service {
  url: string;
  key: string;
  /** Where the key is kept, unless it was given. */
  keyFile?: string;
  /** Finishes the requests under way, stops any retraining and frees the data folder. */
  close(): Promise<void>;
}

/** How long a shutdown waits for requests under way. */
const GRACE_MS = 5000;

/** Longer than proxies keep an idle connection (nginx and AWS: 60 s), so that they never reuse a closing one. */
const KEEP_ALIVE_MS = 65_000;

/**
 * Serves a model over HTTP.
 * @example
 * const { url, key, close } = await serve({ model: "shop.model", data: "data", port: 0 });
 */
export async function serve(options: ServeOptions): Promise<Service> {
  const { host = "127.0.0.1", port = 8080, retrainEveryHours, logLevel = "info" } = options;
  if (!host) throw new InputError("The host must not be blank. Give an address, such as 127.0.0.1.");
  if (retrainEveryHours !== undefined && !(retrainEveryHours > 0)) {
    throw new InputError("The time between retrainings must be a number of hours above 0.");
  }
  const givenKey = (options.key ?? process.env.BASKETCAST_API_KEY)?.trim() || undefined;
  const shopifySecret = options.shopifySecret ?? process.env.BASKETCAST_SHOPIFY_SECRET;
  const log = pino({ level: logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
  const folder = new Folder(options.data);
  const store = await Store.open(folder, options.model, (text) => log.info(text));
  const stopper = new AbortController();
  const retrainer = new Retrainer(store, log, stopper.signal);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });

  async function shutDown(): Promise<void> {
    await stopListening(server);
    stopper.abort();
    await retrainer.stopped();
    await store.close();
  }

  try {
    const key = givenKey ?? (await folder.readKey());
    const app = createApp({ store, retrainer, log, stopping: stopper.signal, key, shopifySecret });
    const answer = getRequestListener(app.fetch, { autoCleanupIncoming: false });
    server.on("request", (request, response) => {
      response.setHeader("Cache-Control", "no-store").setHeader("X-Content-Type-Options", "nosniff");
      void answer(request, response);
    });
    const url = await listen(server, host, port);
    if (retrainEveryHours) retrainer.every(retrainEveryHours);
    log.info({ url, model: store.ledger.model.contents.name }, "listening");
    let closing: Promise<void> | undefined;
    const close = (): Promise<void> => (closing ??= shutDown().then(() => log.info("stopped")));
    return { url, key, keyFile: givenKey ? undefined : folder.key, close };
  } catch (error) {
    await shutDown();
    throw error;
  }
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), "listening").catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === "EADDRINUSE" ? "it is in use" : cause.message;
    throw new InputError(`Cannot listen on ${host}, port ${port}: ${problem}. Choose another host or port.`, { cause });
  });
  return `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

async function stopListening(server: Server): Promise<void> {
  // `close` drops only the connections that are idle at that moment.
  const sweep = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}
