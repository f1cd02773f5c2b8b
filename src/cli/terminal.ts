import CliTable from "cli-table3";
import type { Progress, Task } from "../runtime/task.js";
import { printable } from "../runtime/text.js";

/** A terminal's progress line is redrawn often; a log gets a new line now and then. */
const PROGRESS_EVERY_MS = process.stderr.isTTY ? 200 : 10_000;

let progressShown = false;

function clearProgress(): void {
  if (progressShown) process.stderr.write("\r\x1b[K");
  progressShown = false;
}

/** A line for the person, on standard error. Line breaks in `text` are kept; other control characters are not. */
export function notify(text: string): void {
  clearProgress();
  process.stderr.write(`${text.split("\n").map(printable).join("\n")}\n`);
}

/** A result, on standard output. Users' text in it must have gone through `printable`, a table or JSON. */
export function print(text: string): void {
  clearProgress();
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** "8 s", "3 min 20 s", "2 h 5 min". */
export function formatDuration(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** Shows progress, with an estimate of the stage's remaining time, and notices on standard error. */
export function terminalTask(): Task {
  let lastShown = performance.now();
  let start = { stage: "", done: 0, time: 0 };
  function onProgress({ stage, done, total }: Progress): void {
    const now = performance.now();
    if (stage !== start.stage || done < start.done) start = { stage, done, time: now };
    if (now - lastShown < PROGRESS_EVERY_MS || done === start.done) return;
    lastShown = now;
    const left = ((now - start.time) / 1000 / (done - start.done)) * (total - done);
    const line = `${stage}: ${Math.floor((100 * done) / total)}%, about ${formatDuration(left)} left`;
    if (!process.stderr.isTTY) return notify(line);
    process.stderr.write(`\r\x1b[K${printable(line).slice(0, (process.stderr.columns || 80) - 1)}`);
    progressShown = true;
  }
  return { onProgress, onNotice: notify };
}

const NO_BORDERS = Object.fromEntries(
  ["top", "bottom", "mid", "left", "right"]
    .flatMap((side) => [side, `${side}-mid`, `${side}-left`, `${side}-right`])
    .map((part) => [part, ""]),
);

/** Aligned columns; those that hold only figures are aligned right. Cells are made safe for a terminal. */
export function formatTable(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const figures = (column: number): boolean => cells.every((row) => /^([+\-−]?[\d.,]+%?)?$/.test(row[column] ?? ""));
  const table = new CliTable({
    head: head.map(printable),
    chars: { ...NO_BORDERS, middle: "  " },
    colAligns: head.map((_, column) => (figures(column) ? "right" : "left")),
    style: {
      head: process.stdout.isTTY && process.stdout.hasColors() ? ["bold"] : [],
      border: [],
      "padding-left": 0,
      "padding-right": 0,
    },
  });
  table.push(...cells);
  return table.toString().replace(/ +$/gm, "");
}
