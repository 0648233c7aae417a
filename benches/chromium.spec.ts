// The browser's part of `./dev bench` and `./dev bench-auto`: dlpfc_151673 at full size, on the CPU.

import { readFileSync } from "node:fs";
import type { Browser } from "@playwright/test";
import { type App, expect, realData, test } from "../e2e/app.js";
import { peakMegabytes, report, watchStalls } from "./measures.js";

/** Returns the seconds until the files have been checked. */
async function load(app: App, settings: Record<string, number | string>): Promise<number> {
  const pack = (name: string) => realData(`spatial/dlpfc_151673/${name}`);
  // The engine loads while a user looks for the files.
  await app.worker();
  await app.page.waitForLoadState("networkidle");
  const start = performance.now();
  await app.drop(["reference.h5ad", "spatial.h5ad", "image"].map(pack));
  await expect(app.button("Run")).toBeEnabled();
  const seconds = (performance.now() - start) / 1000;
  await app.keepTypes(readFileSync(pack("sorted_types.txt"), "utf8").trim().split("\n"));
  await app.set({ ...settings, "Compute on": "Processor (CPU)" });
  await expect(app.button("Run")).toBeEnabled();
  return seconds;
}

async function timeRun(app: App, browser: Browser): Promise<Record<string, number>> {
  const longestStall = await watchStalls(app.page);
  const start = performance.now();
  await app.button("Run").click();
  // One wait inside the page, since polling from outside would take time from the run.
  await app.page.waitForFunction(() => document.querySelector(".viewer, .problem"), null, { polling: 50, timeout: 0 });
  const whole = (performance.now() - start) / 1000;
  const record = JSON.parse((await app.download("run.json")).toString());
  const [megabytes, stall] = [await peakMegabytes(browser), await longestStall()];
  return { training: record.training_seconds, whole, megabytes, longest_stall_ms: stall };
}

test("auto", async ({ app, browser }) => {
  const check = await load(app, {});
  report({ check, ...(await timeRun(app, browser)) });
});

test("spSeudoMap", async ({ app, page, browser }) => {
  test.setTimeout(0);
  await load(app, { Method: "spSeudoMap", Preset: "Brain", "Missing fraction": 0.47 });
  const figures = await timeRun(app, browser);

  await app.button("Run").click();
  await expect(page.getByRole("main").getByRole("status")).toHaveText("Adapting to the slide", { timeout: 0 });
  const cancelled = performance.now();
  await app.button("Cancel").click();
  await page.waitForFunction(() => document.body.innerText.includes("The run was cancelled."));
  report({ ...figures, cancel_ms: performance.now() - cancelled });
});
