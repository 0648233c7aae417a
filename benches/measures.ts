// What the benchmarks in Chromium measure beside time, and how they hand their figures on.

import { readFileSync, writeFileSync } from "node:fs";
import type { Browser, Page } from "@playwright/test";

/** Returns a way to ask for the page's longest task from now on, in milliseconds. */
export async function watchStalls(page: Page): Promise<() => Promise<number>> {
  const stalls = await page.evaluateHandle(() => {
    const durations: number[] = [];
    new PerformanceObserver((list) => durations.push(...list.getEntries().map((task) => task.duration))).observe({
      type: "longtask",
    });
    return durations;
  });
  return async () => Math.max(0, ...(await stalls.jsonValue()));
}

/** The page and its workers share one renderer process, the largest. */
export async function peakMegabytes(browser: Browser): Promise<number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peaks = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) => (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) * 1024) / 1e6);
  return Math.max(...peaks);
}

export function report(figures: Record<string, number>): void {
  writeFileSync(String(process.env.UNBLEND_BENCH), JSON.stringify(figures));
}
