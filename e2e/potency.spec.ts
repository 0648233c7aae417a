// Potency: calls, a model of one's own, and the states of cancer stem cells.

import { readFileSync, writeFileSync } from "node:fs";
import { type App, command, expect, input, realData, test } from "./app.js";
import { Prepare, records } from "./prepare.js";

async function open(app: App): Promise<void> {
  await app.page.getByRole("navigation").getByRole("link", { name: "Potency" }).click();
  await expect(app.page.getByRole("group", { name: "Model" })).toContainText("17 studies");
}

test("the example's states are shown on the UMAP and by cluster, with their genes", async ({ app, page }) => {
  await open(app);
  await app.button("Open an example").click();
  await app.run();
  const groups = page.getByRole("table", { name: "Groups" }).locator("tbody tr");
  await expect(groups.filter({ hasText: "pluripotent" })).toContainText("100");
  await expect(page.getByRole("table", { name: "Potency by cluster" })).toContainText("Blood stem cell");
  await expect(page.getByRole("table", { name: "Potency by state" })).toContainText("LIN28A");

  await app.result.getByRole("combobox", { name: "Colour by" }).selectOption({ label: "Potency score" });
  await expect(groups.filter({ hasText: "pluripotent" })).toContainText(/0\.9\d|1\.00/);
  await app.result.getByRole("searchbox", { name: "Gene" }).fill("nanog");
  await page.keyboard.press("Enter");
  await expect(app.result.getByRole("group", { name: "Legend" })).toContainText("Expression");
  expect(records(await app.download("potency.csv"))).toHaveLength(600);
});

test("a gene panel and a wrong model are refused with their causes", async ({ app, page }, info) => {
  await open(app);
  await app.drop([input("reference.h5ad")]);
  await app.button("Run").click();
  await expect(page.locator(".problem")).toContainText("not a panel or the variable genes alone");

  writeFileSync(info.outputPath("run.json"), "{}");
  await app.drop([info.outputPath("run.json")], page.getByRole("group", { name: "Model" }));
  await expect(page.getByText("run.json: this is no potency model")).toBeVisible();
  await expect(app.button("Run")).toBeDisabled();
});

test("a model that is trained in the page gives the same calls there and in the command", async ({
  app,
  page,
}, info) => {
  const studies = ["chu2016", "io2021", "islam2011", "roadmap2015"].map((name) => realData(`potency/${name}.h5ad`));
  const cells = realData("potency/ipsc_cardiac.h5ad");
  await open(app);
  await page.getByText("Train your own model").click();
  await app.drop(studies, page.getByRole("group", { name: "Studies" }));
  await app.button("Train").click();
  await expect(page.getByRole("table", { name: "Model families" }).locator("tbody tr")).toHaveCount(6, { timeout: 0 });
  writeFileSync(info.outputPath("model.json"), await app.download("potency_model.json"));
  await app.button("Use it in step 2").click();
  await expect(page.getByRole("group", { name: "Model" })).toContainText("4 studies");

  await app.drop([cells]);
  await app.run();
  const ours = records(await app.download("potency.csv"));
  command(info.outputPath("out"), [cells, "--model", info.outputPath("model.json")], "potency");
  const theirs = records(readFileSync(info.outputPath("out/potency.csv")));
  expect(Math.max(...ours.map((cell, i) => Math.abs(Number(cell.score) - Number(theirs[i].score))))).toBeLessThan(0.01);
  expect(ours.filter((cell) => cell.potency === "pluripotent").length).toBeGreaterThan(70);
});

test("a leukaemia's stem cells carry their states into the downloaded reference", async ({ app, page }, info) => {
  const file = realData("cells/aml_van_galen/cells.h5ad");
  const prepare = await Prepare.open(app);
  await app.drop([file]);
  await prepare.runOnLeukaemia();
  await expect(page.getByRole("table", { name: "Malignant clusters" })).toContainText(/multipotent \d+%/);
  const sizes = await prepare.groupSizes();
  expect(sizes["Cancer stem cell (multipotent-like)"]).toBeGreaterThan(500);
  expect(Object.keys(sizes)).not.toContain("Cancer stem cell");

  writeFileSync(info.outputPath("reference.h5ad"), await app.download("reference.h5ad"));
  await prepare.switchTo("Spatial");
  await app.drop([info.outputPath("reference.h5ad")], app.card("Reference"));
  for (const type of Object.keys(sizes).filter((name) => name.startsWith("Cancer stem cell"))) {
    await expect(page.getByRole("checkbox", { name: type })).toBeVisible();
  }
});
