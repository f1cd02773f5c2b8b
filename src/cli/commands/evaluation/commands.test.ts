import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { simulateShop } from "../../../data/simulate/shop.js";
import { basketcast, scratchFolder } from "../../../testing/command.js";
import { modelChoices } from "./model-choices.js";

const scratch = scratchFolder();
const ORDERS = scratch("orders.csv");
// Ids that a spreadsheet would run, which every export escapes.
const lines = [...simulateShop({ customers: 60, days: 90 })].flatMap(({ customer, order, date, items }) =>
  items.map(({ id }) => `=${customer},${order},${date},@${id}\n`),
);
writeFileSync(ORDERS, `customer_id,order_id,date,item_id\n${lines.join("")}`);

const run = (verb: string, ...args: string[]) =>
  basketcast([verb, ORDERS, ...args], { env: { XDG_CACHE_HOME: scratch("cache") } });
const json = (verb: string, ...args: string[]) => JSON.parse(run(verb, "--json", ...args).stdout);
const rowsOf = (name: string) =>
  readFileSync(scratch(name), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));

describe("evaluate", () => {
  it("prints JSON without customer ids, and writes tables that agree with it", () => {
    const tables = ["t.csv", "t.md", "t.tex"].flatMap((name) => ["--table", scratch(name)]);
    const evaluation = json(
      "evaluate",
      "--models",
      "popular",
      "-k",
      "5,10",
      ...tables,
      "--per-customer",
      scratch("each.csv"),
    );
    const { protocol, customers, results } = evaluation;
    expect([protocol, results.map(({ model }) => model)]).toEqual(["time", ["popular", "gp-pop"]]);
    expect(JSON.stringify(evaluation)).not.toContain(lines[0].split(",")[0]);

    const recall = results[1].metrics["recall@5"];
    expect(rowsOf("t.csv").map((row) => row.slice(0, 3))).toContainEqual(["gp-pop", "recall@5", String(recall)]);
    expect(readFileSync(scratch("t.md"), "utf8")).toContain(`| gp-pop | **${recall.toFixed(4)}** |`);
    expect(readFileSync(scratch("t.tex"), "utf8")).toContain(`gp-pop & \\textbf{${recall.toFixed(4)}} &`);
    const each = rowsOf("each.csv").filter(([, model]) => model === "gp-pop");
    expect(each.reduce((sum, row) => sum + Number(row[2]), 0) / customers).toBeCloseTo(recall, 12);
    expect(readdirSync(scratch("cache/basketcast"))).toEqual([]);
  });

  it.each([
    [["--models", "oracle"], /no model "oracle"/],
    [["--table", "results.pdf"], /ending in \.csv.*\.md and \.tex/],
    [["--report", ORDERS], /also an input/],
    [["--protocol", "last", "--cutoff-date", "2025-09-01"], /--protocol time only/],
    [["--no-filter", "--min-count", "3"], /cannot be used with/],
  ])("refuses %j", (args, message) => {
    expect(run("evaluate", ...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  });
});

describe("--set", () => {
  it("goes to every model with the option, and MODEL.KEY wins", () => {
    const file = { model: "saferec", options: { dim: 16, layers: 1 } };
    const choices = modelChoices(["sasrec-basket"], [file], { "saferec.dim": "32", dim: "8" });
    expect(choices).toMatchObject([{ options: { dim: 8 } }, { options: { dim: 32, layers: 1 } }, { model: "gp-pop" }]);
  });

  it("refuses an option or a model that is not there", () => {
    expect(() => modelChoices(["popular"], [], { dim: "8" })).toThrow(/no option "dim" \(popular has weighting/);
    expect(() => modelChoices(["popular"], [], { "saferec.dim": "8" })).toThrow(/Add it to --models/);
  });
});

describe("tune", () => {
  it("writes settings that evaluate takes", () => {
    const { stdout } = run("tune", "--model", "popular", "--grid", "weighting=log", "-o", scratch("best.json"));
    expect(stdout).toContain("Its options: weighting=log");
    const [result] = json("evaluate", "--settings", scratch("best.json")).results;
    expect(result).toMatchObject({ model: "popular", options: { weighting: "log" } });
  });
});

describe("split and --lists", () => {
  const PROTOCOL = ["--protocol", "clea", "--candidates", "40"];

  it("give a model made elsewhere the score that it gets here", () => {
    expect(run("split", ...PROTOCOL, "-o", scratch("split")).status).toBe(0);
    const sales = new Map<string, number>();
    for (const [, , item] of rowsOf("split/train.csv")) sales.set(item, (sales.get(item) ?? 0) + 1);
    const scored = rowsOf("split/candidates.csv")
      .slice(1)
      .map(([customer, item]) => `${customer},${item},${sales.get(item) ?? 0}\n`);
    writeFileSync(scratch("mine.csv"), `user,item,score\n${scored.join("")}`);
    const [mine, popular] = json(
      "evaluate",
      ...PROTOCOL,
      "--lists",
      scratch("mine.csv"),
      "--models",
      "popular",
    ).results;
    expect(mine.model).toBe("mine");
    expect(mine.metrics["f1@5"]).toBeGreaterThan(0);
    expect(mine.metrics).toEqual(popular.metrics);
  });

  it("never write into a folder that holds something", () => {
    expect(run("split", "-o", scratch(""))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Name a new one"),
    });
    expect(existsSync(scratch("train.csv"))).toBe(false);
  });

  it("name the line of a rank that is no number", () => {
    writeFileSync(scratch("bad.csv"), "customer_id,rank,item_id\na,1,x\na,second,y\n");
    expect(run("evaluate", "--lists", scratch("bad.csv")).stderr).toMatch(/bad\.csv, line 3: the rank is not a number/);
  });
});
