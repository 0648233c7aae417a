// Prepare: from raw cells to a reference that Spatial maps.

import { readFileSync, writeFileSync } from "node:fs";
import { command, expect, input, realData, test } from "./app.js";
import { Prepare, records } from "./prepare.js";

test("the example is labelled, edited and drawn, and only later steps run again", async ({ app, page }) => {
  const prepare = await Prepare.open(app);
  await app.button("Open an example").click();
  await expect(prepare.tally).toContainText("1,468 of 1,504 cells pass");
  await prepare.run();
  const sizes = await prepare.groupSizes();
  expect(sizes["Cancer stem cell"]).toBeGreaterThan(100);
  expect(sizes["T cell"]).toBeGreaterThan(220);
  await expect(prepare.step("Check the malignant cells")).toContainText("Losses are on chromosomes 4, 5, 14");
  await expect(prepare.step("Check the malignant cells").getByRole("img", { name: "Copy number" })).toBeVisible();

  await app.result.getByRole("searchbox", { name: "Gene" }).fill("cd3e");
  await page.keyboard.press("Enter");
  await expect(app.result.getByRole("group", { name: "Legend" })).toContainText("Expression");
  const means = await prepare.groupSizes();
  expect(means["T cell"]).toBeGreaterThan(10 * means["B cell"]);
  await app.result.getByRole("combobox", { name: "Colour by" }).selectOption({ label: "Cell type" });

  const plots = page.getByRole("group", { name: "Genes by group" });
  await plots.getByRole("searchbox").fill("MS4A1, COL1A1");
  await page.keyboard.press("Enter");
  await plots.getByRole("button", { name: "Violin" }).click();
  await expect(plots.getByRole("img", { name: "Violin" })).toContainText("COL1A1");

  const name = "<img src=x onerror=alert(1)>";
  await page.locator("input[placeholder='B cell']").fill(name);
  await page.keyboard.press("Enter");
  await expect(prepare.groups.filter({ hasText: name })).toHaveCount(1);
  const before = await prepare.clusters.count();
  await page.getByRole("combobox", { name: `Merge cluster ${before - 1}` }).selectOption(String(before - 2));
  await expect(prepare.clusters).toHaveCount(before - 1);
  for (const tick of await page.getByRole("checkbox", { name: /^Malignant cluster/ }).all()) {
    await tick.uncheck();
    await prepare.settled();
  }
  expect((await prepare.cells()).filter((cell) => cell.csc === "true")).toEqual([]);

  await app.set({ Resolution: 1.5 });
  await expect(prepare.banner).toBeVisible();
  await expect(app.button("Send to Spatial")).toBeDisabled();
  await app.button("Update it").click();
  await prepare.settled();
  await expect(prepare.stepsTaken).toContainText("Clustering");
  await expect(prepare.stepsTaken).not.toContainText(/doublets|components|UMAP/i);
});

test("thresholds move on their histograms, and stop a run that would drop most cells", async ({ app, page }) => {
  const prepare = await Prepare.open(app);
  await app.button("Open an example").click();
  const handle = page.getByRole("slider", { name: "Most mitochondrial counts" });
  await handle.hover();
  const box = await handle.boundingBox();
  await page.mouse.down();
  await page.mouse.move((box?.x ?? 0) + 100, (box?.y ?? 0) + 20);
  await page.mouse.up();
  expect(Number(await page.getByRole("spinbutton", { name: "Most mitochondrial" }).inputValue())).toBeGreaterThan(15);
  await expect(prepare.tally).not.toContainText("1,468 of");

  await page.getByRole("spinbutton", { name: "Most genes" }).fill("1000");
  await expect(page.locator(".problem")).toContainText("full-length protocols");
  await expect(app.button("Run")).toBeDisabled();
  await page.getByRole("checkbox", { name: "Go on anyway" }).check();
  await expect(app.button("Run")).toBeEnabled();
});

test("dropped cells go to Spatial with one click, and map there", async ({ app, page }, info) => {
  const prepare = await Prepare.open(app);
  writeFileSync(info.outputPath("paper.pdf"), "%PDF-1.7");
  await app.drop([info.outputPath("paper.pdf")]);
  await expect(page.locator(".problem")).toContainText("paper.pdf: there is no count matrix here");
  await app.drop([input("reference.h5ad")]);
  await page.getByRole("spinbutton", { name: "Fewest genes" }).fill("0");
  await page.getByRole("spinbutton", { name: "Most mitochondrial" }).fill("100");
  await expect(page.getByRole("combobox", { name: "Tumour", exact: true })).toHaveValue("Malignant");
  await prepare.run();
  const types = Object.keys(await prepare.groupSizes());
  expect((await app.download("reference.h5ad")).subarray(1, 4).toString()).toBe("HDF");

  await app.button("Send to Spatial").click();
  await expect(app.card("Reference")).toContainText("reference.h5ad");
  await app.drop([input("visium")]);
  await app.run();
  expect([...(await app.fractions()).keys()].sort()).toEqual([...types, "Others"].sort());

  await page.goBack();
  await expect(prepare.groups).toHaveCount(types.length);
});

test("a slide's spots are clustered into regions", async ({ app, page }) => {
  await app.button("Open an example").click();
  await app.run();
  await page.getByRole("button", { name: "Fractions by region" }).click();
  await app.button("Cluster the spots").click();
  await expect(app.evaluation.getByRole("img", { name: "Clusters of the spots" })).toBeVisible();
  expect((await app.download("fractions_by_region.csv")).toString()).toContain("Cluster 1");
});

test("a leukaemia gives the command's labels in the page", async ({ app }, info) => {
  const file = realData("cells/aml_van_galen/cells.h5ad");
  const prepare = await Prepare.open(app);
  await app.drop([file]);
  await prepare.runOnLeukaemia();
  const ours = await prepare.cells();

  const options = ["--batch", "donor", "--label", "malignant", "--cancer", "aml", "--keep-doublets"];
  command(info.outputPath("out"), [file, ...options], "prepare");
  const theirs = records(readFileSync(info.outputPath("out/cells.csv")));
  expect(ours.filter((cell) => cell.csc === "true").length).toBeGreaterThan(1500);
  expect(ours.filter((cell, i) => cell.cell_type === theirs[i].cell_type).length / ours.length).toBeGreaterThan(0.9);
});
