import type { Command } from "commander";
import { addEvaluateCommand } from "./evaluate.js";

export function addEvaluationCommands(program: Command): void {
  addEvaluateCommand(program);
}
