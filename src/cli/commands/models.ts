import type { Command } from "commander";
import { jsonFlag } from "../flags.js";
import { formatTable, notify, print, printJson } from "../terminal.js";

export function addModelsCommand(program: Command): void {
  program
    .command("models")
    .description("list the models, or one model's options")
    .argument("[name]", "the model whose options to show")
    .addOption(jsonFlag())
    .action(run);
}

async function run(name: string | undefined, flags: { json?: boolean }): Promise<void> {
  const { findModel } = await import("../../models/registry.js");
  const { models } = await import("../../workflows/models.js");
  const chosen = models().filter((model) => name === undefined || model.name === findModel(name).name);
  if (flags.json) return printJson(chosen);
  if (name === undefined) {
    const rows = chosen.map((model) => [model.default ? `${model.name} (default)` : model.name, model.summary]);
    print(formatTable(["model", "what it does"], rows));
    return notify("\n`basketcast models NAME` shows a model's options.");
  }
  const [{ summary, options }] = chosen;
  const rows = Object.entries(options).map(([key, option]) => [
    key,
    String(option.default),
    option.enum ? `${option.description} (${option.enum.join(", ")})` : option.description,
  ]);
  print(
    `${name}: ${summary}\n\n${rows.length > 0 ? formatTable(["option", "default", "meaning"], rows) : "It has no options."}`,
  );
}
