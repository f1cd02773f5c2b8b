import { routePath } from "hono/route";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { RETRAIN_STATES } from "../jobs/retrainer.js";
import type { AddRoutes } from "./context.js";

/** Times and logs every request by its route's pattern; the path itself would name customers. */
export const addMonitoring: AddRoutes = (app, { store, retrainer, log }) => {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const durations = new Histogram({
    name: "basketcast_request_duration_seconds",
    help: "Time taken to answer, by route and status",
    labelNames: ["method", "route", "status"],
    buckets: [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10],
    registers,
  });
  const age = new Gauge({ name: "basketcast_model_age_seconds", help: "Time since training", registers });
  const retraining = new Gauge({
    name: "basketcast_retraining",
    help: "1 for the state of the latest retraining",
    labelNames: ["state"],
    registers,
  });

  app.use(async (c, next) => {
    const start = performance.now();
    await next();
    const ms = performance.now() - start;
    const request = { method: c.req.method, route: routePath(c, -1), status: c.res.status };
    durations.observe(request, ms / 1000);
    log[request.status < 400 ? "debug" : "info"]({ ...request, ms: Number(ms.toFixed(2)) }, "request");
  });

  app.get("/health", (c) => c.json({ status: "ok" }));

  app.get("/metrics", async (c) => {
    age.set((Date.now() - store.trainedAt.getTime()) / 1000);
    for (const state of RETRAIN_STATES) retraining.set({ state }, Number(state === retrainer.status.state));
    return c.body(await registry.metrics(), 200, { "Content-Type": registry.contentType });
  });
};
