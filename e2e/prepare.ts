// Drives Prepare as a user would.

import type { Locator, Page } from "@playwright/test";
import { type App, expect } from "./app.js";

/** The rows of a CSV without quoted fields, each by its columns' names. */
export function records(csv: Buffer): Record<string, string>[] {
  const [header, ...rows] = csv
    .toString()
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])));
}

export class Prepare {
  readonly page: Page;
  readonly tally: Locator;
  readonly banner: Locator;
  readonly stepsTaken: Locator;
  readonly clusters: Locator;
  /** The rows of the table beside the UMAP. */
  readonly groups: Locator;

  constructor(readonly app: App) {
    this.page = app.page;
    this.tally = this.page.getByRole("list", { name: "What the thresholds keep" });
    this.banner = this.page.getByRole("group", { name: "Out of date" });
    this.stepsTaken = this.page.locator(".steps-taken");
    this.clusters = this.page.getByRole("table", { name: "Clusters", exact: true }).locator("tbody tr");
    this.groups = this.page.getByRole("table", { name: "Groups" }).locator("tbody tr");
  }

  static async open(app: App): Promise<Prepare> {
    const prepare = new Prepare(app);
    await prepare.switchTo("Prepare");
    return prepare;
  }

  async switchTo(workflow: "Spatial" | "Prepare" | "Potency"): Promise<void> {
    const link = this.page.getByRole("navigation").getByRole("link", { name: workflow });
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
  }

  step(title: string): Locator {
    return this.page.getByRole("region", { name: title });
  }

  /** Without a name, none is chosen. */
  async chooseColumn(title: string, name?: string): Promise<void> {
    const list = this.page.getByRole("combobox", { name: title, includeHidden: true });
    const texts = await list.locator("option").allTextContents();
    const index = name ? texts.findIndex((text) => text.startsWith(`${name} (`)) : 0;
    if (texts.length > 1 || name) await list.selectOption({ index });
  }

  /** Waits until the result answers all that the page shows. */
  async settled(): Promise<void> {
    const send = this.app.button("Send to Spatial");
    await expect(send.and(this.page.locator(":enabled")).or(this.page.locator(".problem:visible"))).toBeVisible({
      timeout: 0,
    });
    await expect(this.page.locator(".problem:visible")).toHaveText([]);
  }

  async run(): Promise<void> {
    await this.app.button("Run").click();
    await this.settled();
  }

  /** With the leukaemia of the real data loaded, and without the doublet step. */
  async runOnLeukaemia(): Promise<void> {
    await this.page.getByRole("checkbox", { name: "Remove doublets" }).uncheck();
    await this.chooseColumn("Batch column", "donor");
    await this.chooseColumn("Given labels", "malignant");
    await this.page.getByRole("combobox", { name: "Cancer" }).selectOption("Acute myeloid leukaemia");
    await this.run();
    await this.app.button("Confirm the proposal").click();
    await this.settled();
  }

  async cells(): Promise<Record<string, string>[]> {
    return records(await this.app.download("cells.csv"));
  }

  /** Each group's label and its number, as the table beside the UMAP has them. */
  async groupSizes(): Promise<Record<string, number>> {
    const rows = await this.groups.evaluateAll((rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent)),
    );
    return Object.fromEntries(rows.map(([label, , size]) => [label, Number(size?.replaceAll(",", ""))]));
  }
}
