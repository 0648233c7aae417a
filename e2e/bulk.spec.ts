// Bulk: fractions of a cohort, the network, and the paper's chain from raw cells to survival.

import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type App, command, expect, parseTable, realData, test } from "./app.js";
import { Prepare, records } from "./prepare.js";

const example = (name: string): string => resolve("assets/example", `example_pbmc_${name}`);

async function openExample(app: App): Promise<void> {
  await app.page.getByRole("navigation").getByRole("link", { name: "Bulk" }).click();
  await app.button("Open an example").click();
  await expect(app.page.getByRole("group", { name: "Cohort" })).toContainText("The values look like");
}

test("the example gives the command's fractions, with expression and a self-test", async ({ app, page }, info) => {
  await openExample(app);
  await app.run();
  await expect(app.result.getByRole("img", { name: "Make-up of each sample" })).toContainText("pbmc_10");
  command(info.outputPath("out"), ["--reference", example("reference.h5ad"), "--bulk", example("samples.csv")], "bulk");
  const [ours, theirs] = [
    await app.fractions(),
    parseTable(readFileSync(info.outputPath("out/fractions.csv"), "utf8")),
  ];
  for (const [type, samples] of theirs)
    for (const [sample, fraction] of samples) expect(ours.get(type)?.get(sample)).toBeCloseTo(fraction, 3);

  const marker = records(await app.download("↓ Monocytes")).find((row) => row.gene === "TYROBP");
  expect(Number(marker?.pbmc_1)).toBeGreaterThan(500);
  await page.getByRole("button", { name: "Self-test" }).click();
  await expect(page.getByRole("table", { name: "Self-test of the reference" })).toContainText("Monocytes");

  const name = "<img src=x onerror=alert(1)>";
  writeFileSync(info.outputPath("data.csv"), `sample,arm\npbmc_1,${name}\npbmc_10,${name}\npbmc_12,b\n`);
  await app.drop([info.outputPath("data.csv")]);
  await page.getByRole("button", { name: /^Groups/ }).click();
  await expect(page.getByRole("img", { name: "Each type's fraction by group" })).toContainText(name);
  await expect(page.getByText("too few samples in the groups")).toBeVisible();
});

test("the network shows its validation as it trains, on the CPU and on WebGPU", async ({ app, page }) => {
  await openExample(app);
  await app.set({ Method: "ACSCeND's network", Genes: 200, Pseudobulks: 200, Width: 128, Epochs: 10_000 });
  await app.button("Run").click();
  await expect(page.getByText(/Epoch \d+ of 10000: CCC/)).toBeVisible();
  await app.button("Cancel").click();
  await expect(page.getByText("The run was cancelled.")).toBeVisible();

  await page.getByRole("spinbutton", { name: "Epochs" }).fill("10");
  await app.run();
  const onCpu = await app.fractions();
  await page.getByRole("combobox", { name: "Compute on" }).selectOption("Graphics card (WebGPU)");
  await app.run();
  expect((await app.download("run.json")).toString()).toContain('"computed_on": "GPU');
  const onGpu = await app.fractions();
  expect(onGpu.get("Monocytes")?.get("pbmc_1")).toBeCloseTo(Number(onCpu.get("Monocytes")?.get("pbmc_1")), 2);
});

test("one drop is sorted out, and another tissue is said not to fit", async ({ app, page }) => {
  await page.getByRole("navigation").getByRole("link", { name: "Bulk" }).click();
  await app.drop(["bulk.csv.gz", "reference.h5ad", "truth.csv"].map((name) => realData(`bulk/pbmc_monaco/${name}`)));
  await app.run();
  await page.getByRole("button", { name: "Measured fractions" }).click();
  await app.drop([realData("bulk/pbmc_monaco/truth.csv")], page.getByRole("group", { name: "Measured fractions" }));
  await expect(page.getByText(/Over 6 types, the CCC is 0\.9/)).toBeVisible();

  await app.drop([realData("bulk/pancreas_missing_types/bulk.csv.gz")], page.getByRole("group", { name: "Cohort" }));
  await expect(app.result).toContainText("of other inputs");
  await app.button("Run").click();
  await expect(app.result).toContainText("The reference does not fit these samples");
});

test("raw leukaemia cells lead to a survival plot by stem-cell fraction", async ({ app, page }) => {
  const prepare = await Prepare.open(app);
  await app.drop([realData("cells/aml_van_galen/cells.h5ad")]);
  await prepare.runOnLeukaemia();
  await app.button("Send to Bulk").click();
  const types = page.getByRole("region", { name: "Choose the cell types" });
  await expect(types.getByRole("checkbox", { name: "Cancer stem cell (multipotent-like)" })).toBeVisible();
  await app.drop(["bulk.csv.gz", "survival.csv"].map((name) => realData(`bulk/aml_tcga_survival/${name}`)));
  await app.run();

  const plot = page.getByRole("img", { name: "Survival by each type's fraction" });
  await expect(plot).toContainText("All cancer stem cells");
  await expect(page.getByText("17 patients had 11 events.")).toBeVisible();
  const [stemCells] = records(await app.download("survival.csv"));
  expect(Number(stemCells.median)).toBeGreaterThan(0.05);
  expect(Number(stemCells.log_rank_p)).toBeGreaterThan(0);
  await page.getByText("Adjust for other columns").click();
  await page.getByRole("checkbox", { name: "fab" }).check();
  await expect(page.getByRole("table", { name: "Survival by fraction" })).toContainText("too few events: 11");
});
