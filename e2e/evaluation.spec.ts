// The evaluations of a finished map.

import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type App, command, expect, input, parseTable, realData, SHORT_RUN, test } from "./app.js";
import { LargeMap } from "./map.js";

const table = (name: string): string => resolve("tests/fixtures/evaluation", name);

async function choose(app: App, name: string): Promise<void> {
  await app.evaluation.getByRole("group", { name: "Evaluations" }).getByRole("button", { name }).click();
}

test("every quick evaluation gives the command's table, and a figure to save", async ({ app }, info) => {
  command(info.outputDir, [
    ...["--reference", input("reference.h5ad"), "--keep-types", input("sorted_types.txt"), "--slide", input("visium")],
    ...["--regions", table("regions.csv"), "--expected-regions", table("expected_regions.csv")],
  ]);
  const matchesCommand = async (name: string) => {
    const ours = parseTable((await app.download(name)).toString());
    const native = parseTable(readFileSync(info.outputPath("evaluation", name), "utf8"));
    expect([...ours.keys()]).toEqual([...native.keys()]);
    for (const [title, column] of native) {
      const numbers = [...column].filter(([, value]) => !Number.isNaN(value));
      for (const [row, value] of numbers) expect(ours.get(title)?.get(row), `${name} ${title}`).toBeCloseTo(value, 1);
    }
  };
  await app.loadFixtures();
  await app.run();

  await choose(app, "Correlation");
  await matchesCommand("correlation.csv");
  const [svg, png] = [await app.download("correlation.svg"), await app.download("correlation.png")];
  const width = Number(/^<svg width="(\d+)"/.exec(svg.toString())?.[1]);
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", Math.round((width * 300) / 96)]);

  await choose(app, "Fractions by region");
  await expect(app.evaluation).toContainText("This slide has no regions yet");
  await app.drop([table("regions.csv")], app.evaluation.getByRole("group", { name: "Regions" }));
  await matchesCommand("fractions_by_region.csv");

  await choose(app, "ROC by region");
  await matchesCommand("auroc_by_region.csv");
  await app.evaluation.getByLabel("Add a table of expected regions").setInputFiles(table("expected_regions.csv"));
  await expect(app.evaluation.getByRole("checkbox", { name: "T cell in bend" })).toBeChecked();
  await matchesCommand("roc.csv");

  await choose(app, "Others and markers");
  await app.button("Score the markers").click();
  await matchesCommand("absent_markers_spots.csv");
  await choose(app, "Full reference");
  await app.button("Map with the full reference").click();
  await matchesCommand("agreement.csv");
});

test("the example has regions, and ticks turn into ROC curves that outlive a new run", async ({ app }) => {
  await app.button("Open an example").click();
  await app.run();
  await choose(app, "ROC by region");
  await expect(app.evaluation.getByRole("img", { name: "How well each type marks each region" })).toContainText(
    "Simulated",
  );
  await app.evaluation.getByRole("checkbox", { name: "B cell in Follicle" }).check();
  await expect(app.evaluation).toContainText(/The AUROC of B cell in Follicle is [01]\.\d\d/);
  await app.evaluation.getByRole("checkbox", { name: "T cell in Margin" }).check();
  await app.run();
  await expect(app.evaluation).toContainText("Over 2 types");
  await app.button("Clear the ticks").click();
  await expect(app.evaluation).toContainText("The clearest pair");
});

test("a lassoed region is set against the rest of the slide", async ({ app, page }) => {
  await app.loadFixtures();
  await app.run();
  await choose(app, "Fractions by region");
  const map = new LargeMap(app);
  const { width, height } = await map.box();
  await app.button("Lasso a region").click();
  await map.drag([
    [4, 4],
    [width - 4, 1],
    [1, 0.8 * height],
  ]);
  await page.getByRole("textbox", { name: "Name of region 1" }).fill("Corner");
  await page.keyboard.press("Tab");
  await expect(app.evaluation.getByRole("img").first()).toContainText("Corner");
  const spots = parseTable((await app.download("fractions_by_region.csv")).toString()).get("spots");
  expect([...(spots?.keys() ?? [])]).toEqual(["Corner", "Rest of the slide"]);
  expect(Number(spots?.get("Corner")) + Number(spots?.get("Rest of the slide"))).toBe(61);
});

test("a wrong table is named, and a full reference can be another file", async ({ app, page }, info) => {
  await app.drop([input("reference.h5ad"), input("visium")]);
  await page.getByRole("checkbox", { name: "Tumour" }).uncheck();
  await app.run();
  await choose(app, "Fractions by region");
  writeFileSync(info.outputPath("other.csv"), "spot,region\n<img src=x>,L1\nb,L2\n");
  await app.evaluation.getByLabel("Add a table of regions").setInputFiles(info.outputPath("other.csv"));
  await expect(page.locator(".problem")).toContainText("other.csv: none of its names (<img src=x>, b)");

  await choose(app, "Others and markers");
  await app.drop([input("r/sce.rds")], app.evaluation.getByRole("group", { name: "Full reference" }));
  await expect(app.evaluation).toContainText("sce.rds");
  await expect(app.card("Reference")).toContainText("reference.h5ad");
  await app.button("Score the markers").click();
  await expect(app.evaluation).toContainText(/with the score of \d+ markers of Tumour/);
  await app.evaluation.getByRole("checkbox", { name: "Tumour" }).uncheck();
  await expect(app.evaluation).toContainText("from earlier choices");
  await app.button("Score the markers").click();
  await expect(page.locator(".problem")).toContainText("No type of the full reference counts as absent");
});

test("a sweep shows its progress, can be cancelled, and then runs to its end", async ({ app, page }) => {
  await app.loadFixtures();
  await app.set({ ...SHORT_RUN, "Missing fraction": 0.25, "Adversarial iterations": 5 });
  await app.run();
  await choose(app, "Settings sweep");
  const field = (name: string) => app.evaluation.getByLabel(name);
  await field("Missing fraction (M)").fill("0.5, lots");
  await expect(app.evaluation).toContainText("Missing fraction must be a number from 0 to 0.99.");
  await expect(app.button("Run the sweep")).toBeDisabled();
  await field("Missing fraction (M)").fill("0.5");
  for (const name of ["Markers per type (n)", "Marker ratio", "Its spread (s)"]) await field(name).fill("");
  await expect(app.evaluation).toContainText("That makes 2 runs");

  await field("Iterations of each run").fill("1000000");
  await app.button("Run the sweep").click();
  await expect(page.getByRole("status").filter({ hasText: "Running spSeudoMap with each setting" })).toBeVisible();
  await expect(app.button("Run")).toBeDisabled();
  await app.button("Cancel").click();
  await expect(app.evaluation).toContainText("The evaluation was cancelled.");

  await field("Iterations of each run").fill("");
  await app.button("Run the sweep").click();
  expect((await app.download("sweep.csv")).toString()).toMatch(/^n,ratio,M,s,.*\n40,2,0.25,0.1,.*,1\n40,2,0.5,0.1,/);
});

test("a real slide's layers are found among its columns", async ({ app }) => {
  const pack = (name: string) => realData(`spatial/dlpfc_151673/${name}`);
  await app.drop(["reference.h5ad", "spatial.h5ad"].map(pack));
  await app.keepTypes(readFileSync(pack("sorted_types.txt"), "utf8").trim().split("\n"));
  await app.run();
  await choose(app, "ROC by region");
  await app.evaluation.getByLabel("Add a table of expected regions").setInputFiles(pack("expected_regions.csv"));
  await expect(app.evaluation).toContainText("Over 7 types");

  // By its definition: the share of pairs of spots that are in the right order.
  const fractions = (await app.fractions()).get("L4 IT");
  const rows = readFileSync(pack("regions.csv"), "utf8").trim().split(/\r?\n/).slice(1);
  const [inside, outside] = [true, false].map((side) =>
    rows.filter((row) => row.endsWith(",L4") === side).map((row) => Number(fractions?.get(row.split(",")[0]))),
  );
  const wins = inside.flatMap((a) => outside.map((b) => (Math.sign(a - b) + 1) / 2));
  const aurocs = parseTable((await app.download("roc.csv")).toString()).get("auroc");
  expect(aurocs?.get("L4 IT")).toBeCloseTo(wins.reduce((sum, win) => sum + win) / wins.length, 5);
});
