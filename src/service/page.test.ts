import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { simulateShop } from "../data/simulate/shop.js";
import { launchChromium } from "../testing/browser.js";
import { scratchFolder } from "../testing/command.js";
import { KEY, modelFile, SMALL_SHOP, startServer, type Server } from "../testing/service.js";

const path = scratchFolder();
const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const HOSTILE = {
  customer: `"><b>eve</b>/?#${"x".repeat(90)}`,
  order: "<i>1</i>",
  date: "2025-03-05",
  items: [
    { id: "a/../b?c#d", name: MARKUP },
    { id: "long", name: `\u202e${"W".repeat(300)}` },
  ],
};
let browser: Browser;
let server: Server;

beforeAll(async () => {
  browser = await launchChromium();
  server = await startServer([await modelFile(path("shop.model"), [...SMALL_SHOP, HOSTILE]), "--data", path("data")]);
});
afterAll(() => browser.close());

async function open(url: string, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => new URL(request.url()).origin !== new URL(url).origin && problems.push(request.url()),
  );
  await page.goto(url);
  return { page, problems };
}

const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 20_000 });
const basket = (page: Page) => eventually(() => page.locator("#basket .name").allTextContents());

/** Presses Tab until the button of that name has the focus, then Enter. */
async function pressByKeyboard(page: Page, name: string) {
  const button = page.getByRole("button", { name, exact: true });
  for (let presses = 0; !(await button.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(80);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

it("is worked by keyboard alone, from the key to an order and a sold-out item", async () => {
  const { page } = await open(server.url);
  const enter = async (text: string) => {
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.type(`${text}\n`);
  };
  await enter("wrong");
  await eventually(() => page.getByRole("status").textContent()).toContain("not this server’s key");
  expect(await page.locator("#shop").isVisible()).toBe(false);
  await enter(KEY);
  await page.locator("#customer-search:focus").waitFor();
  await enter("cy");
  await page.locator("#customer:focus").waitFor();
  await basket(page).toSatisfy((names) => names[0] === "tea");

  await pressByKeyboard(page, "Add jam to the order");
  await pressByKeyboard(page, "Save order");
  await basket(page).toSatisfy((names) => names.slice(0, 2).includes("jam"));
  expect(await page.locator("#basket li", { hasText: "jam" }).locator(".move").textContent()).toContain("▲");
  expect(await page.locator("#timeline td .dot:not(.forecast)").count()).toBe(2);
  expect(await server.baskets("cy")).toEqual([["tea"], ["jam"]]);

  await pressByKeyboard(page, "Sold out: jam");
  await basket(page).not.toContain("jam");
  await pressByKeyboard(page, "Back in stock: jam");
  await basket(page).toContain("jam");
  await pressByKeyboard(page, "Cancel the order just added");
  await eventually(() => server.baskets("cy")).toEqual([["tea"]]);
});

it("shows hostile names as text, within a phone's width, and loads nothing from outside", async () => {
  const { page, problems } = await open(`${server.url}/#key=${KEY}`, 360);
  await page.getByRole("button", { name: "eve" }).click();
  await eventually(() => page.locator("#customer").textContent()).toBe(HOSTILE.customer);
  await basket(page).toContain(MARKUP);
  await eventually(async () => (await page.locator("[aria-current=true]").boundingBox())?.x).toSatisfy(
    (x) => x >= 0 && x < 100,
  );
  await page.getByRole("button", { name: `Add ${MARKUP} to the order` }).click();
  await page.getByRole("button", { name: `Sold out: ${MARKUP}` }).click();
  await eventually(() => page.locator("#sold-out bdi").allTextContents()).toEqual([MARKUP]);
  expect(await page.locator("#shop :is(img, script, i), #message img").count()).toBe(0);
  expect(await page.evaluate(() => [document.title, document.documentElement.scrollWidth, location.hash])).toEqual([
    "basketcast",
    360,
    "",
  ]);
  expect(problems).toEqual([]);
});

it.each([
  ["cadence", {}, "#basket li:first-child", /\d%.*bought in \d+ of the last/],
  ["clea", { epochs: 2 }, "#basket li:first-child details", /\d+ kept as relevant and \d+ dropped as noise\w/],
])("shows the reasons of %s, and the model's age and accuracy", async (model, options, selector, text) => {
  const file = await modelFile(path(`${model}.model`), simulateShop({ customers: 120, days: 45 }), { model, options });
  const { url } = await startServer([file, "--data", path(model)]);
  const { page, problems } = await open(`${url}/#key=${KEY}`);
  expect(await page.locator(selector).textContent()).toMatch(text);
  expect(await page.locator("#model").textContent()).toMatch(/trained just now.*\d% against [\d.]+%/);
  expect(problems).toEqual([]);
});
