import type { Command } from "commander";
import { addEvaluateCommand } from "./evaluate.js";
import { addSplitCommand } from "./split.js";
import { addTuneCommand } from "./tune.js";

export function addEvaluationCommands(program: Command): void {
  addEvaluateCommand(program);
  addTuneCommand(program);
  addSplitCommand(program);
}
