import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../testing/command.js";
import { writeAtomically } from "./atomic-file.js";
import { printable, spreadsheetSafe } from "./text.js";

describe("writeAtomically", () => {
  const path = scratchFolder();

  it("leaves the old file, and nothing else, when writing fails halfway", async () => {
    writeFileSync(path("lists.csv"), "old");
    const failing = (file) => writeFile(file, "half").then(() => Promise.reject(new Error("disk full")));
    await expect(writeAtomically(path("lists.csv"), failing)).rejects.toThrow("disk full");
    expect(readFileSync(path("lists.csv"), "utf8")).toBe("old");
    expect(readdirSync(path("."))).toEqual(["lists.csv"]);
  });

  it("writes through a link, and keeps the file's permissions", async () => {
    writeFileSync(path("real"), "old");
    chmodSync(path("real"), 0o640);
    symlinkSync(path("real"), path("link"));
    await writeAtomically(path("link"), (file) => writeFile(file, "new"));
    expect(lstatSync(path("link")).isSymbolicLink()).toBe(true);
    expect(readFileSync(path("real"), "utf8")).toBe("new");
    expect(statSync(path("real")).mode & 0o777).toBe(0o640);
  });
});

it("escapes formulas, but not signed numbers", () => {
  for (const cell of ["=1+1", "@SUM(A1)", "+1+cmd|' /C calc'!A0", "-A1", " =1", "\t1"])
    expect(spreadsheetSafe(cell)).toBe(`'${cell}`);
  for (const cell of ["+49 (30) 123-456", "-3.5", "007", "a=b"]) expect(spreadsheetSafe(cell)).toBe(cell);
});

it("keeps escape codes out of a terminal", () => {
  expect(printable("Tea\x1b[2J\n\u202eeffoc")).toBe("Tea\ufffd[2J \ufffdeffoc");
});
