// The browser's part of `./dev bench`: dlpfc_151673 at full size, on the CPU.

import { readFileSync, writeFileSync } from "node:fs";
import { expect, realData, test } from "../e2e/app.js";

test("spSeudoMap with the brain preset", async ({ app, page, browser }, info) => {
  test.setTimeout(0);
  const pack = (name: string) => realData(`spatial/dlpfc_151673/${name}`);
  await app.drop(["reference.h5ad", "spatial.h5ad", "image"].map(pack));
  await app.keepTypes(readFileSync(pack("sorted_types.txt"), "utf8").trim().split("\n"));
  await app.set({ Preset: "Brain", "Train on": "Processor (CPU)" });
  await expect(app.button("Run")).toBeEnabled();
  const stalls = await page.evaluateHandle(() => {
    const durations: number[] = [];
    new PerformanceObserver((list) => durations.push(...list.getEntries().map((task) => task.duration))).observe({
      type: "longtask",
    });
    return durations;
  });

  const start = performance.now();
  await app.button("Run").click();
  // One wait inside the page, since polling from outside would take time from the run.
  await page.waitForFunction(() => document.querySelector(".viewer, .problem"), null, { polling: 250, timeout: 0 });
  const whole = (performance.now() - start) / 1000;
  const record = JSON.parse((await app.download("run.json")).toString());
  const longestStall = Math.max(0, ...(await stalls.jsonValue()));

  // The page and its workers share one renderer process, the largest.
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peaks = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) => (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) * 1024) / 1e6);
  await app.result.screenshot({ path: info.outputPath("dlpfc.png") });

  await app.button("Run").click();
  await expect(page.getByRole("status")).toHaveText("Adapting to the slide", { timeout: 0 });
  const cancelled = performance.now();
  await app.button("Cancel").click();
  await page.waitForFunction(() => document.body.innerText.includes("The run was cancelled."));
  const figures = {
    training: record.training_seconds,
    whole,
    megabytes: Math.max(...peaks),
    longest_stall_ms: longestStall,
    cancel_ms: performance.now() - cancelled,
  };
  writeFileSync(String(process.env.UNBLEND_BENCH), JSON.stringify(figures));
});
