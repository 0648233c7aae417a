// Drives the page as a user would. Every test also fails on an uncaught error or a foreign request.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { test as base, expect, type Locator, type Page, type Worker } from "@playwright/test";

export { expect };

export const WORKFLOWS = ["Spatial", "Bulk", "Prepare", "Potency"] as const;

export const input = (name: string): string => resolve("tests/fixtures/inputs", name);

/** A path in the real data beside the checkout. Skips the test if that is absent. */
export function realData(name: string): string {
  const path = resolve("../shared/data", name);
  if (!process.env.UNBLEND_NO_SKIPS) test.skip(!existsSync(path), "it needs the real data in ../shared");
  return path;
}

/** Column name -> row name -> value, for a CSV without quoted fields. */
export type Table = Map<string, Map<string, number>>;

export function parseTable(text: string): Table {
  const [header, ...rows] = text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return new Map(header.slice(1).map((name, i) => [name, new Map(rows.map((row) => [row[0], Number(row[i + 1])]))]));
}

/** Pearson's r between one column of two tables. */
export function correlation(a: Table, b: Table, column: string): number {
  const spots = [...(a.get(column)?.keys() ?? [])];
  const [x, y] = [a, b].map((table) => {
    const values = spots.map((spot) => table.get(column)?.get(spot) ?? NaN);
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.map((value) => value - mean);
  });
  return x.reduce((sum, value, i) => sum + value * y[i], 0) / (Math.hypot(...x) * Math.hypot(...y));
}

/** A few seconds of spSeudoMap. The method comes first, since the other fields appear with it. */
export const SHORT_RUN = {
  Method: "spSeudoMap",
  Pseudospots: 2000,
  "Adversarial iterations": 600,
  "Batch size": 64,
  "Hidden units": 128,
};

export class App {
  constructor(readonly page: Page) {}

  /** Such as "project" or "help/bulk", without loading the page anew. */
  async go(view: string): Promise<void> {
    await this.page.evaluate((hash) => (location.hash = hash), view);
  }

  /** From the start, with one click there. */
  async runExample(workflow: (typeof WORKFLOWS)[number]): Promise<void> {
    await this.page.getByRole("link", { name: "Unblend", exact: true }).click();
    await this.page.getByRole("link", { name: `Run the example of ${workflow}` }).click();
    await expect(this.result.or(this.page.locator(".problem:visible"))).toBeVisible({ timeout: 120_000 });
    await expect(this.page.locator(".problem:visible")).toHaveText([]);
  }

  card(title: "Reference" | "Slide"): Locator {
    return this.page.getByRole("group", { name: title, exact: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  get result(): Locator {
    return this.page.getByRole("region", { name: /^Result/ });
  }

  /** Problems other than a map's warnings about itself, which stand under its heading. */
  get failures(): Locator {
    return this.page.locator(".problem:not(#results-title + [role=alert] > *)");
  }

  get evaluation(): Locator {
    return this.page.getByRole("region", { name: "Evaluate the map" });
  }

  /** The worker that coordinates, which is the first to start. */
  async worker(): Promise<Worker> {
    return this.page.workers()[0] ?? (await this.page.waitForEvent("worker"));
  }

  /** Drags files and folders in from the desktop. */
  async drop(files: string[], target = this.page.getByRole("group", { name: "Drop zone" })): Promise<void> {
    await target.scrollIntoViewIfNeeded();
    const box = await target.boundingBox();
    if (!box) throw new Error("the drop target is not visible");
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, x: box.x + 20, y: box.y + 20, data });
    }
    await session.detach();
  }

  /** The simulated reference without its tumour cells, and the Visium folder. */
  async loadFixtures(): Promise<void> {
    await this.drop([input("reference.h5ad"), input("visium")]);
    await this.page.getByRole("checkbox", { name: "Tumour" }).uncheck();
  }

  async keepTypes(names: string[]): Promise<void> {
    await this.button("Tick none").click();
    for (const name of names) await this.page.getByRole("checkbox", { name, exact: true }).check();
  }

  /** Numbers are typed, and text is chosen from a list. */
  async set(settings: Record<string, number | string>): Promise<void> {
    if (!(await this.button("Reset to the defaults").isVisible()))
      await this.page.getByText("All settings").filter({ visible: true }).click();
    for (const [name, value] of Object.entries(settings)) {
      if (typeof value === "number") await this.page.getByRole("spinbutton", { name, exact: true }).fill(String(value));
      else await this.page.getByRole("combobox", { name, exact: true }).selectOption(value);
    }
  }

  async run(): Promise<void> {
    const earlier = (await this.result.count()) ? await this.result.elementHandle() : null;
    await this.button("Run").click();
    await earlier?.waitForElementState("hidden", { timeout: 0 });
    await expect(this.result.or(this.failures)).toBeVisible({ timeout: 0 });
    await expect(this.failures).toHaveText([]);
  }

  /** By a part of the button's name, or by the whole name of a file. */
  async download(name: string): Promise<Buffer> {
    const saved = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name: /^\w+\.\w+$/.test(name) ? `↓ ${name}` : name }).click();
    return readFile(await (await saved).path());
  }

  async fractions(): Promise<Table> {
    return parseTable((await this.download("fractions.csv")).toString());
  }
}

/** Runs `unblend` on the CPU. */
export function command(out: string, options: string[], workflow = "spatial"): void {
  execFileSync(String(process.env.UNBLEND_COMMAND), [workflow, "--backend", "cpu", "--out", out, ...options], {
    stdio: "pipe",
  });
}

export const test = base.extend<{ app: App }>({
  app: async ({ page, context, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => {
      if (message.type() === "error") faults.push(message.text());
    });
    context.on("request", (request) => {
      const own = request
        .url()
        .replace(/^blob:/, "")
        .startsWith(String(baseURL));
      if (!own || request.method() !== "GET") faults.push(`${request.method()} ${request.url()}`);
    });
    await page.goto("./#spatial");
    await use(new App(page));
    expect(faults.filter((fault) => !fault.includes("on purpose"))).toEqual([]);
  },
});
