import { readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { ordersFrom } from "../../data/records.js";
import { simulateShop } from "../../data/simulate/shop.js";
import { findModel, registerModel } from "../../models/registry.js";
import { scratchFolder } from "../../testing/command.js";
import { evaluate } from "./evaluate.js";
import { tune } from "./tune.js";

const RECORDS = [...simulateShop({ customers: 60, days: 90 })];
const ORDERS = ordersFrom(RECORDS);
const scratch = scratchFolder();

registerModel({
  ...findModel("personal"),
  name: "brittle",
  options: { n: z.int().min(1).max(3).default(1) },
  search: { n: { min: 1, max: 3 } },
  async fit(_, { n }) {
    if (n === 2) throw new Error("The loss is not a number.");
    return {};
  },
});

describe("tune", () => {
  it("starts from the defaults, keeps fixed options fixed, and returns the best trial", async () => {
    const tuning = await tune(ORDERS, { model: "gp-pop", trials: 12, options: { globalWeighting: "log" } });
    expect(tuning.trials[0]).toMatchObject({
      values: { minFreq: 1, personalWeighting: "identity" },
      score: tuning.defaultScore,
    });
    expect(tuning.trials).toHaveLength(12);
    expect(tuning.best.score).toBe(Math.max(...tuning.trials.map(({ score }) => score)));
    expect(tuning.options).toEqual({ ...tuning.best.values, globalWeighting: "log" });
  });

  it("scores a trial as evaluate would on the training baskets alone", async () => {
    const last = new Map(RECORDS.map((record) => [record.customer, record]));
    const training = ordersFrom(
      RECORDS.filter(
        (record) =>
          last.get(record.customer) !== record ||
          RECORDS.filter(({ customer }) => customer === record.customer).length === 1,
      ),
    );
    const { best } = await tune(ORDERS, {
      model: "gp-pop",
      protocol: "last",
      metric: "ndcg@3",
      grid: { minFreq: ["2"] },
    });
    const { results } = await evaluate(training, {
      models: [{ model: "gp-pop", options: best.values }],
      protocol: "last",
      k: [3],
    });
    expect(best.score).toBeCloseTo(results[0].metrics["ndcg@3"], 12);
  });

  it.each([
    [{}, ["groups"]],
    [{ weighting: "days" }, ["groupDays", "logDays"]],
  ])("searches only the options that have an effect beside %j", async (options, grouping) => {
    const { space } = await tune(ORDERS, { model: "tifu-knn", trials: 1, options });
    expect(Object.keys(space)).toEqual(["neighbours", "alpha", "basketDecay", "groupDecay", ...grouping]);
  });

  it("sweeps a whole grid", async () => {
    const { trials } = await tune(ORDERS, {
      model: "gp-pop",
      grid: { minFreq: [1, 3], personalWeighting: ["binary", "log"] },
    });
    expect(trials.map(({ values }) => Object.values(values).join())).toEqual([
      "1,binary",
      "1,log",
      "3,binary",
      "3,log",
    ]);
  });

  it("goes on after a failed trial, and fails only if all do", async () => {
    const { trials } = await tune(ORDERS, { model: "brittle" });
    expect(trials.map(({ values, error }) => [values.n, error]).sort()).toEqual([
      [1, undefined],
      [2, "The loss is not a number."],
      [3, undefined],
    ]);
    await expect(tune(ORDERS, { model: "brittle", grid: { n: [2] } })).rejects.toThrow("The loss is not a number.");
  });

  it.each([
    [{ model: "personal" }, /no option left to search/],
    [{ model: "gp-pop", grid: { minFreq: [0] } }, /minFreq=0 of gp-pop is not valid/],
    [{ model: "gp-pop", grid: { minFreq: [1] }, options: { minFreq: 2 } }, /both --set and --grid/],
  ])("refuses %j", (options, message) => expect(tune(ORDERS, options)).rejects.toThrow(message));
});

describe("resuming", () => {
  const SEARCH = { model: "gp-pop", trials: 12 };

  async function interrupted(resumeFolder: string, options = {}) {
    const controller = new AbortController();
    const onNotice = (text: string) => text.startsWith("Trial 9 ") && controller.abort();
    await expect(
      tune(ORDERS, { ...SEARCH, ...options, resumeFolder, signal: controller.signal, onNotice }),
    ).rejects.toThrow(/abort/);
  }

  /** The trials, and how many of them had to be run. */
  async function finish(resumeFolder?: string, options = {}, orders = ORDERS) {
    let ran = 0;
    const onProgress = ({ stage, done }) => (ran += Number(stage.endsWith("scoring") && done === 1));
    const { trials } = await tune(orders, { ...SEARCH, ...options, resumeFolder, onProgress });
    return { ran, trials: trials.map(({ values, score }) => ({ values, score })) };
  }

  it("repeats no finished trial, ends as an unbroken search would, and leaves nothing", async () => {
    const folder = scratch("same");
    await interrupted(folder);
    const modes = [folder, join(folder, readdirSync(folder)[0])].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600]);
    expect(await finish(folder)).toEqual({ ...(await finish()), ran: 3 });
    expect(readdirSync(folder)).toEqual([]);
  });

  it("uses nothing from other data, options, protocols or seeds", async () => {
    const folder = scratch("other");
    await interrupted(folder);
    const edited = ordersFrom(RECORDS.with(0, { ...RECORDS[0], items: ["P101"] }));
    expect((await finish(folder, {}, edited)).ran).toBe(12);
    for (const change of [
      { seed: 2 },
      { protocol: "last" },
      { only: "new" },
      { metric: "recall@20" },
      { targetDate: true },
    ]) {
      expect((await finish(folder, change)).ran).toBe(12);
    }
  });

  it("keeps nothing of a registered model, whose code may change", async () => {
    registerModel({ ...findModel("gp-pop"), name: "mine" });
    await interrupted(scratch("mine"), { model: "mine" });
    expect((await finish(scratch("mine"), { model: "mine" })).ran).toBe(12);
  });

  it("survives damaged files and an unusable folder, and clears only its own abandoned files", async () => {
    const folder = scratch("damaged");
    await interrupted(folder);
    writeFileSync(join(folder, readdirSync(folder)[0]), "not a result");
    for (const name of [`${"0".repeat(64)}.job`, "notes.job"]) {
      writeFileSync(join(folder, name), "");
      utimesSync(join(folder, name), 0, 0);
    }
    expect((await finish(folder)).ran).toBe(4);
    expect(readdirSync(folder)).toEqual(["notes.job"]);
    expect((await finish(join(folder, "notes.job", "inside"))).ran).toBe(12);
  });
});
