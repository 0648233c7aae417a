// The browser's part of the benchmark of Prepare: from the drop of one file to its UMAP, on the CPU, without doublets.

import { expect, test } from "../e2e/app.js";
import { Prepare } from "../e2e/prepare.js";
import { peakMegabytes, report, watchStalls } from "./measures.js";

test("drop to UMAP", async ({ app, page, browser }) => {
  test.setTimeout(0);
  const prepare = await Prepare.open(app);
  // The engine loads while a user looks for the file.
  await app.worker();
  await page.waitForLoadState("networkidle");
  const longestStall = await watchStalls(page);
  // One wait inside the page, since polling from outside would take time from the run.
  const secondsUntil = async (selector: string, action: () => Promise<void>) => {
    const start = performance.now();
    await action();
    await page.waitForFunction((wanted) => document.querySelector(wanted), selector, { polling: 50, timeout: 0 });
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    return (performance.now() - start) / 1000;
  };

  const check = await secondsUntil(".histogram, .problem", () => app.drop([String(process.env.UNBLEND_BENCH_CELLS)]));
  await page.getByRole("checkbox", { name: "Remove doublets" }).uncheck();
  await prepare.chooseColumn("Batch column", process.env.UNBLEND_BENCH_BATCH);
  await prepare.chooseColumn("Given labels");
  await app.set({ "Compute on": "Processor (CPU)" });
  await expect(app.button("Run")).toBeEnabled();
  const run = await secondsUntil(".umap, .problem", () => app.button("Run").click());
  await expect(page.locator(".problem")).toHaveText([]);
  const [megabytes, stall] = [await peakMegabytes(browser), await longestStall()];
  report({ check, run, whole: check + run, megabytes, longest_stall_ms: stall });
});
