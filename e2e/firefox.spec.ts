// Firefox ESR, driven through WebDriver BiDi.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";

test("Firefox maps the spatial example from a plain host", async ({ baseURL }, info) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
  });
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 900 });
    // The page reloads itself once, which may cut short a navigation or a question.
    await page.goto(`${baseURL}plain/`).catch(() => undefined);
    const text = (): Promise<string> => page.evaluate(() => document.body.innerText).catch(String);
    await expect.poll(text, { timeout: 90_000 }).toContain("Ready to work offline.");
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
    await page.click("a[href='#spatial/example']");
    await expect.poll(text, { timeout: 120_000 }).toContain("Fitted on the CPU");
    await expect.poll(() => page.$$eval(".stages canvas", (maps) => maps.length)).toBeGreaterThan(0);
    expect(await text()).toContain("Macrophage");
    await page.screenshot({ path: `${info.outputPath("firefox")}.png` });
  } finally {
    await browser.close();
  }
});
