import type { Command } from "commander";
import type { OptionValues } from "../../../models/model.js";
import { jsonFlag, seedFlag, setFlag, threadsFlag, wholeNumber } from "../../flags.js";
import { readOrdersInput } from "../../orders-input.js";
import { notify, print, printJson, terminalTask } from "../../terminal.js";
import {
  addSplitInput,
  checkOutputs,
  metricFlag,
  repeatable,
  reportFlag,
  resumeFolder,
  splitOptions,
  type SplitFlags,
} from "./shared-flags.js";

interface Flags extends SplitFlags {
  models?: string[];
  k?: number[];
  set?: OptionValues;
  settings?: string[];
  metric?: string;
  seed?: number;
  seeds?: number;
  report?: string;
  table?: string[];
  perCustomer?: string;
  json?: boolean;
}

const commaSeparated =
  <Value>(parse: (text: string) => Value) =>
  (text: string, earlier: Value[] = []): Value[] => [...earlier, ...text.split(",").map((part) => parse(part.trim()))];

export function addEvaluateCommand(program: Command): void {
  const command = program
    .command("evaluate")
    .description("compare models on held-out baskets, and say whether the differences are real")
    .option("--models <a,b>", "see `basketcast models` (default: a quick set); gp-pop is added", commaSeparated(String))
    .option("-k <n,m>", "the list lengths to measure (default: 10, or the paper's)", commaSeparated(wholeNumber(1)))
    .addOption(setFlag("set an option of every model that has it, or of one: MODEL.KEY=VALUE"))
    .option("--settings <file>", "a model and its options, as `tune` writes them; may be repeated", repeatable)
    .addOption(metricFlag())
    .addOption(seedFlag())
    .option("--seeds <n>", "train each model with n seeds and average", wholeNumber(1))
    .addOption(threadsFlag())
    .addOption(reportFlag())
    .option("--table <file>", "write the results as .csv, .md or .tex; may be repeated", repeatable)
    .option("--per-customer <file>", "write every customer's results as .csv, .jsonl or .parquet")
    .addOption(jsonFlag());
  addSplitInput(command).action(run);
}

async function run(files: string[], flags: Flags): Promise<void> {
  const { evaluate, quickSet } = await import("../../../workflows/evaluation/evaluate.js");
  const { writePerCustomer, writeReport, writeResults } =
    await import("../../../workflows/evaluation/write-results.js");
  const { readSettings } = await import("../../../workflows/settings-file.js");
  const { evaluationText } = await import("./evaluation-text.js");
  const { modelChoices } = await import("./model-choices.js");

  const settings = await Promise.all((flags.settings ?? []).map(readSettings));
  const models = modelChoices(flags.models ?? (settings.length > 0 ? [] : quickSet()), settings, flags.set);
  const { report, table = [], perCustomer } = flags;
  await checkOutputs([report, ...table, perCustomer], [...files, flags.items, ...(flags.settings ?? [])]);
  const task = terminalTask();
  const orders = await readOrdersInput(files, flags, task);
  const { k, metric, seed, seeds } = flags;
  const options = { ...task, ...splitOptions(flags), models, k, metric, seed, seeds, resumeFolder: resumeFolder() };
  const evaluation = await evaluate(orders, options);
  if (flags.json) printJson({ ...evaluation, details: undefined });
  else print(evaluationText(evaluation));

  if (report) await writeReport(evaluation, report);
  for (const path of table) await writeResults(evaluation, path);
  if (perCustomer) await writePerCustomer(evaluation, perCustomer);
  for (const path of [report, ...table, perCustomer]) if (path) notify(`Wrote ${path}.`);
}
