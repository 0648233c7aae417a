// The browser's part of `./dev bench`: each workflow on the CPU, from the drop of its files until its result shows.

import { statSync } from "node:fs";
import type { Browser } from "@playwright/test";
import { type App, expect, test } from "../e2e/app.js";
import { LargeMap } from "../e2e/map.js";
import { Prepare } from "../e2e/prepare.js";
import { peakMegabytes, report, watchStalls } from "./measures.js";

interface Task {
  files: string[];
  types?: string[];
  settings?: Record<string, number | string>;
}

const task = JSON.parse(process.env.UNBLEND_BENCH_TASK ?? "{}") as Task;
test.setTimeout(0);

/** One wait inside the page, since polling from outside would take time from the run. */
async function secondsUntil(app: App, what: "ready" | "done", action: () => Promise<void>): Promise<number> {
  const start = performance.now();
  await action();
  const hasCome = (what: string) => {
    const shown = (selector: string) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const isRun = (button: Element) => button.textContent === "Run";
    const isResult = (heading: Element) => heading.textContent.startsWith("Result");
    return (
      shown(".problem").length || (what === "ready" ? shown("button:enabled").some(isRun) : shown("h2").some(isResult))
    );
  };
  await app.page.waitForFunction(hasCome, what, { polling: 20, timeout: 0 });
  await app.page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
  const seconds = (performance.now() - start) / 1000;
  await expect(app.failures.filter({ visible: true })).toHaveText([]);
  return seconds;
}

/** The time that a user takes to choose does not count. */
async function dropAndRun(app: App, browser: Browser, view: string, choose?: () => Promise<void>) {
  await app.go(view);
  // The engine loads while a user looks for the files.
  await app.worker();
  await app.page.waitForLoadState("networkidle");
  const longestStall = await watchStalls(app.page);
  const check = await secondsUntil(app, "ready", () => app.drop(task.files));
  await choose?.();
  await app.set({ ...task.settings, "Compute on": "Processor (CPU)" });
  await expect(app.button("Run")).toBeEnabled({ timeout: 0 });
  const run = await secondsUntil(app, "done", () => app.button("Run").dispatchEvent("click"));
  const [megabytes, stall] = [await peakMegabytes(browser), await longestStall()];
  return { check, run, seconds: check + run, megabytes, longest_stall_ms: stall };
}

test("Spatial", async ({ app, browser }) => {
  const figures = await dropAndRun(app, browser, "spatial", async () => task.types && app.keepTypes(task.types));
  const record = JSON.parse((await app.download("run.json")).toString());
  report({ ...figures, training_seconds: record.training_seconds });
});

/** Its memory includes that of viewing the map and of saving every file. */
test("Visium HD", async ({ app, page, browser }, info) => {
  const [figures, map] = [await dropAndRun(app, browser, "spatial"), new LargeMap(app)];
  page.setDefaultTimeout(120_000);
  for (const mode of ["Dominant type", "One type"]) await app.button(mode).click();
  for (const key of "+++") await map.stage.press(key);
  await page.screenshot({ path: info.outputPath("map.png") });
  await app.download("Save this map as PNG");
  const start = performance.now();
  for (const button of await app.result.locator(".downloads button").all()) {
    const saved = page.waitForEvent("download");
    await button.click();
    expect(statSync(await (await saved).path()).size).toBeGreaterThan(0);
  }
  report({ ...figures, saving: (performance.now() - start) / 1000, megabytes: await peakMegabytes(browser) });
});

test("Prepare", async ({ app, page, browser }) => {
  const choose = async () => {
    const prepare = new Prepare(app);
    await page.getByRole("checkbox", { name: "Remove doublets" }).uncheck();
    await prepare.chooseColumn("Batch column", "batch");
    await prepare.chooseColumn("Given labels");
  };
  report(await dropAndRun(app, browser, "prepare", choose));
});

for (const workflow of ["Bulk", "Potency"])
  test(workflow, async ({ app, browser }) => report(await dropAndRun(app, browser, workflow.toLowerCase())));
