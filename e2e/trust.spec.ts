import { readFileSync } from "node:fs";
import { expect, realData, test } from "./app.js";

test("the parts of Others in a real breast tumour get proposed names", async ({ app, page }) => {
  const pack = (name: string) => realData(`spatial/visium_breast/${name}`);
  await app.drop([pack("reference.h5ad"), pack("spatial.h5ad")]);
  await app.keepTypes(readFileSync(pack("sorted_types.txt"), "utf8").trim().split("\n"));
  await app.run();

  const others = page.getByRole("group", { name: "What is Others?" });
  await expect(others).toContainText("like fibroblasts");
  const marker = others.getByRole("list", { name: "Markers of fibroblasts" }).getByRole("button").first();
  const gene = await marker.innerText();
  await marker.click();
  await expect(page.getByRole("img", { name: gene, exact: true })).toBeInViewport();
  expect((await app.download("others_names.csv")).toString()).toContain("like fibroblasts");
});

test("a result says first that blood does not fit the cortex, until the reference is replaced", async ({ app }) => {
  const pack = (name: string) => realData(`spatial/dlpfc_151673/${name}`);
  await app.drop([realData("cells/pbmc_sorted/cells.h5ad"), pack("spatial.h5ad")]);
  await app.button("Run").click();
  await expect(app.result.locator("p").first()).toContainText("does not fit", { timeout: 120_000 });
  const others = [...((await app.fractions()).get("Others")?.values() ?? [])];
  expect(others.reduce((sum, share) => sum + share) / others.length).toBeGreaterThan(0.9);

  await app.drop([pack("reference_linear.h5ad")], app.card("Reference"));
  await expect(app.card("Reference")).toContainText("reference_linear.h5ad");
  await app.button("Run").click();
  await expect(app.result).not.toContainText("does not fit", { timeout: 120_000 });
  await expect(app.result).toBeVisible();
});
