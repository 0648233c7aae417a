// Other formats, and the choices that the page puts to the user.

import { readFileSync, writeFileSync } from "node:fs";
import { expect, input, test } from "./app.js";

test("every reader gives the same fractions in the browser", async ({ app }) => {
  await app.drop([input("reference.h5ad"), input("slide.h5ad")]);
  await app.run();
  const expected = await app.fractions();
  const forms = [
    [["r/seurat_split_layers.rds"], ["visium.zip"]],
    [["r/workspace.rda"], ["r/visium_v2.rds"]],
    [["tables/reference.xlsx", "tables/labels.csv"], ["visium_hd"]],
    [["reference.loom"], ["GSE1_RAW.tar"]],
  ];
  for (const [reference, slide] of forms) {
    await app.drop(reference.map(input), app.card("Reference"));
    await expect(app.card("Reference")).toContainText(String(reference[0].split("/").at(-1)));
    await app.drop(slide.map(input), app.card("Slide"));
    await expect(app.card("Slide")).toContainText(String(slide[0].split("/").at(-1)));
    await app.run();
    expect(await app.fractions(), String(reference)).toEqual(expected);
  }
});

test("the page asks what a file leaves open, and lets each proposal be changed", async ({ app, page }) => {
  await app.drop([input("h5ad/counts_in_layer.h5ad"), input("two_genomes_v3.h5")]);
  await expect(page.locator(".problem")).toContainText("more than one genome");
  await expect(app.button("Run")).toBeDisabled();
  await page.getByRole("combobox", { name: "Genome" }).selectOption("mm10");
  await expect(app.button("Run")).toBeEnabled();

  await expect(page.getByRole("combobox", { name: "Count layer" })).toHaveValue("layers/umis");
  await page.getByRole("combobox", { name: "Count layer" }).selectOption("X");
  await expect(app.card("Reference")).toContainText("The log is undone");
  await page.getByRole("combobox", { name: "Label column" }).selectOption("donor");
  await expect(page.getByText("do not tell these types apart")).toContainText("d1 and d2");
  await app.button("Swap the reference and the slide").click();
  await expect(app.card("Slide")).toContainText("counts_in_layer.h5ad");
  await expect(page.locator(".problem")).toContainText("no labels");
});

test("a reference folder of several samples waits for the user's choice", async ({ app, page }) => {
  await app.drop([input("slide.h5ad")]);
  await app.drop([input("r")], app.card("Reference"));
  // The first of them is no count matrix.
  await expect(page.locator(".problem")).toContainText(["data_frame.rds", "several samples"]);
  await page.getByRole("combobox", { name: "Sample" }).selectOption("r/sce.rds");
  await expect(app.card("Reference")).toContainText("80 cells");
  await expect(app.button("Run")).toBeEnabled();
});

test("labels can follow their matrix, be merged, and stay text", async ({ app, page }, info) => {
  const hostile = "<img src=x onerror=alert(1)>";
  const labels = readFileSync(input("tables/labels.csv"), "utf8");
  writeFileSync(info.outputPath("labels.csv"), labels.replaceAll("B cell", hostile).replaceAll("T cell", "=1+1"));
  await app.drop([input("tables/reference.csv"), input("slide.h5ad")]);
  await expect(page.locator(".problem")).toContainText("Add a table with each cell's name and type");
  await app.drop([info.outputPath("labels.csv")]);
  await page.getByText("Merge types").click();
  await page.getByRole("combobox", { name: "Count", exact: true }).selectOption("Tumour");
  await page.getByRole("combobox", { name: "as", exact: true }).selectOption("Macrophage");
  await app.button("Merge").click();
  await app.run();
  expect([...(await app.fractions()).keys()]).toEqual([hostile, "'=1+1", "Macrophage", "Others"]);
  await expect(app.result).toContainText(hostile);
  await app.evaluation.getByRole("button", { name: /^Correlation/ }).click();
  await expect(app.evaluation.getByRole("img", { name: "Correlation" })).toContainText(hostile);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("the gene table is fetched once, and only when files are paired", async ({ app, context }) => {
  let fetches = 0;
  context.on("request", (request) => (fetches += Number(request.url().endsWith("genes.bin"))));
  await app.button("Open an example").click();
  await expect(app.button("Run")).toBeEnabled();
  await app.drop([input("reference.h5ad")]);
  await expect(app.card("Reference")).toContainText("reference.h5ad");
  expect(fetches).toBe(0);
  for (const slide of ["slide.h5ad", "slide.loom"]) {
    await app.drop([input(slide)]);
    await expect(app.card("Slide")).toContainText(slide);
  }
  expect(fetches).toBe(1);
});
