import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { scratchFolder } from "./testing/command.js";

const path = scratchFolder();
const root = fileURLToPath(new URL("..", import.meta.url));

it("trains on the native kernels from the packed files alone, with only its declared dependencies", () => {
  const installed = path("node_modules/basketcast");
  const { files, dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  mkdirSync(installed, { recursive: true });
  execFileSync("cp", ["-R", "package.json", ...files, installed], { cwd: root });
  for (const name of Object.keys(dependencies)) {
    mkdirSync(join(path("node_modules"), name, ".."), { recursive: true });
    symlinkSync(join(root, "node_modules", name), join(path("node_modules"), name));
  }
  writeFileSync(
    path("use.mjs"),
    `import { backendName, loadModel, ordersFrom, recommend, saveModel, simulateShop, train } from "basketcast";
     const orders = ordersFrom(simulateShop({ customers: 30, days: 60 }));
     const { model } = await train(orders, { model: "saferec", options: { epochs: 1 } });
     await saveModel(model, "shop.basketcast");
     const { items } = recommend(await loadModel("shop.basketcast"), { customer: "household-0001" });
     console.log(backendName(), items.length);`,
  );
  const output = execFileSync(process.execPath, ["use.mjs"], { cwd: path("."), env: { PATH: "" }, encoding: "utf8" });
  expect(output).toMatch(/^native-\w+ 10\n$/);
  expect(readdirSync(path(".")).sort()).toEqual(["node_modules", "shop.basketcast", "use.mjs"]);
});
