import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ordersFrom } from "../data/records.js";
import { simulateShop } from "../data/simulate/shop.js";
import { findModel, registerModel } from "../models/registry.js";
import { launchChromium } from "../testing/browser.js";
import { scratchFolder } from "../testing/command.js";
import { evaluate, tune, writeReport } from "../workflows/evaluation/index.js";
import { latexTable, markdownTable } from "./text-tables.js";

const MARKUP = '</text><img src="x">';
const ORDERS = ordersFrom(
  [...simulateShop({ customers: 130, days: 50 })].map((record) => ({
    ...record,
    customer: `${record.customer}@example.com`,
    items: record.items.map((item) => ({ ...item, name: `${item.name} ${MARKUP}` })),
  })),
);
registerModel({ ...findModel("popular"), name: MARKUP });
registerModel({
  ...findModel("personal"),
  name: "coin",
  probabilities: true,
  load: () => ({
    score: (queries) =>
      queries.map(({ history: [{ items }] }) => ({ items, values: Float32Array.from(items, () => 0.5) })),
  }),
});

const scratch = scratchFolder();
let browser;
beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser.close());

/** Opens a report at a phone's width, and checks what holds for every report. */
async function open(result) {
  await writeReport(result, scratch("report.html"));
  const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(scratch("report.html")).href);
  expect(requests).toHaveLength(1);
  expect(await page.locator("img, script").count()).toBe(0);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  expect(await page.content()).not.toMatch(/example\.com|NaN|undefined|\[object/);
  return { page, plots: await page.locator("figure:has(svg path) h3").allTextContents() };
}

describe("the report", () => {
  it("opens with the answer, has every plot, and keeps users' text as text", async () => {
    const saferec = { model: "saferec", options: { dim: 8, layers: 1, heads: 1, epochs: 2 } };
    const evaluation = await evaluate(ORDERS, { models: [MARKUP, "coin", saferec], seeds: 2 });
    const { page, plots } = await open(evaluation);
    expect(await page.textContent("h1")).toBe(evaluation.verdict.answer);
    expect(plots).toEqual([
      "Recall@10",
      "Gain over “most often bought”",
      "Recall by list length",
      "NDCG by list length",
      "Accuracy against novelty",
      "Accuracy against time",
      "Items bought before",
      "Items new to the customer",
      "By mean basket size",
      "By baskets in the history",
      "Calibration",
      "Basket size",
      "Validation score",
      "Training loss",
    ]);
    expect(await page.textContent("article li")).toContain(MARKUP);
    expect(await page.locator("h2").allTextContents()).toContain("Recall@10 from seed to seed");
  });

  it("copes with one customer and no hit", async () => {
    const orders = ordersFrom([["a"], ["b"]].map((items) => ({ customer: "ann", items })));
    const { page } = await open(await evaluate(orders, { models: ["popular"] }));
    expect(await page.locator("article").count()).toBe(1);
  });

  it("plots a search and a grid", async () => {
    const search = await open(await tune(ORDERS, { model: "gp-pop", trials: 4 }));
    expect(search.plots).toEqual(["Trial by trial", "minFreq", "personalWeighting", "globalWeighting"]);
    const grid = await open(
      await tune(ORDERS, { model: "gp-pop", grid: { minFreq: [1, 2], globalWeighting: ["log", "binary"] } }),
    );
    expect(grid.plots[0]).toBe("Recall@10 by minFreq and globalWeighting");
    expect(await grid.page.locator("tbody tr").count()).toBe(4);
  });
});

describe("text tables", () => {
  it("escape a model's name", async () => {
    const evaluation = await evaluate(ORDERS, { models: [{ model: "popular", label: "a_b|\\input{c} 5%" }] });
    expect(markdownTable(evaluation)).toContain(String.raw`| a\_b\|\\input{c} 5% |`);
    expect(latexTable(evaluation)).toContain(String.raw`a\_b\textbar{}\textbackslash{}input\{c\} 5\% &`);
  });
});
