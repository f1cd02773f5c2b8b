import { InvalidArgumentError, type Command } from "commander";
import { extname } from "node:path";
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
  lists?: string[];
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

const DATA_FORMATS = [".csv", ".tsv", ".jsonl", ".parquet"];

function ending(extensions: string[], path: string): string {
  if (extensions.includes(extname(path).toLowerCase())) return path;
  throw new InvalidArgumentError(`Name a file ending in ${extensions.join(", ")}.`);
}

export function addEvaluateCommand(program: Command): void {
  const command = program
    .command("evaluate")
    .description("compare models on held-out baskets, and say whether the differences are real")
    .option("--models <a,b>", "see `basketcast models` (default: a quick set); gp-pop is added", commaSeparated(String))
    .option("-k <n,m>", "the list lengths to measure (default: 10, or the paper's)", commaSeparated(wholeNumber(1)))
    .addOption(setFlag("set an option of every model that has it, or of one: MODEL.KEY=VALUE"))
    .option("--settings <file>", "a model and its options, as `tune` writes them; may be repeated", repeatable)
    .option("--lists <file>", "score another program's lists for an exported `split`; may be repeated", repeatable)
    .addOption(metricFlag())
    .addOption(seedFlag())
    .option("--seeds <n>", "train each model with n seeds and average", wholeNumber(1))
    .addOption(threadsFlag())
    .addOption(reportFlag())
    .option("--table <file>", "write the results as .csv, .md or .tex; may be repeated", (path, earlier?: string[]) =>
      repeatable(ending([".md", ".tex", ...DATA_FORMATS], path), earlier),
    )
    .option("--per-customer <file>", "write every customer's results as .csv, .jsonl or .parquet", (path) =>
      ending(DATA_FORMATS, path),
    )
    .addOption(jsonFlag());
  addSplitInput(command).action(run);
}

async function run(files: string[], flags: Flags): Promise<void> {
  const [workflows, { readSettings }, { evaluationText }, { modelChoices }] = await Promise.all([
    import("../../../workflows/evaluation/index.js"),
    import("../../../workflows/settings-file.js"),
    import("./evaluation-text.js"),
    import("./model-choices.js"),
  ]);
  const { k, metric, seed, seeds, report, perCustomer, table: tables = [] } = flags;
  const { settings: settingsFiles = [], lists: listFiles = [] } = flags;
  const settings = await Promise.all(settingsFiles.map(readSettings));
  const names = flags.models ?? (listFiles.length + settings.length > 0 ? [] : undefined);
  const models = modelChoices(names, settings, flags.set);
  await checkOutputs([report, ...tables, perCustomer], [...files, flags.items, ...settingsFiles, ...listFiles]);
  const lists = await Promise.all(listFiles.map(workflows.readLists));

  const task = terminalTask();
  const orders = await readOrdersInput(files, flags, task);
  const options = { ...splitOptions(flags), models, lists, k, metric, seed, seeds, resumeFolder: resumeFolder() };
  const evaluation = await workflows.evaluate(orders, { ...task, ...options });

  // Files come first, since a closed pipe ends the process; but a full disk must not cost the answer.
  try {
    if (report) await workflows.writeReport(evaluation, report);
    for (const path of tables) await workflows.writeResults(evaluation, path);
    if (perCustomer) await workflows.writePerCustomer(evaluation, perCustomer);
    for (const path of [report, ...tables, perCustomer]) if (path) notify(`Wrote ${path}.`);
  } finally {
    if (flags.json) printJson({ ...evaluation, details: undefined });
    else print(evaluationText(evaluation));
  }
}
