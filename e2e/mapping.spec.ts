// From dropped files to maps and checked downloads.

import { readFileSync } from "node:fs";
import { command, correlation, expect, input, parseTable, realData, SHORT_RUN, test } from "./app.js";

const KEPT = ["B cell", "Macrophage", "T cell"];
const truth = parseTable(readFileSync(input("truth.csv"), "utf8").replace("Tumour", "Others"));

const SORTED = [
  "--reference",
  input("reference.h5ad"),
  "--slide",
  input("visium"),
  "--keep-types",
  input("sorted_types.txt"),
];

test("auto needs no setting, and gives what the command gives", async ({ app, page }, info) => {
  await app.loadFixtures();
  await expect(page.getByRole("combobox", { name: "Method" })).toHaveValue("Automatic (recommended)");
  await expect(page.getByRole("spinbutton")).toHaveCount(0);
  await app.run();
  await expect(app.result).toContainText(/auto on .*Fitted on the CPU/);

  command(info.outputDir, SORTED);
  for (const name of ["fractions.csv", "intervals.csv"]) {
    const ours = parseTable((await app.download(name)).toString());
    const native = parseTable(readFileSync(info.outputPath(name), "utf8"));
    expect([...ours.keys()]).toEqual([...native.keys()]);
    for (const [title, column] of native) {
      for (const [spot, value] of column) expect(ours.get(title)?.get(spot), title).toBeCloseTo(value, 2);
    }
  }
});

test("spSeudoMap takes its missing fraction from auto when none is given", async ({ app }) => {
  await app.loadFixtures();
  await app.set({ ...SHORT_RUN, "Adversarial iterations": 5 });
  await app.run();
  const record = JSON.parse((await app.download("run.json")).toString());
  await expect(app.result).toContainText(`takes its missing fraction, ${record.missing_fraction}, from auto`);
});

test("dropped files become spSeudoMap's fractions on the CPU, as in the command", async ({ app, page }, info) => {
  await app.loadFixtures();
  await expect(app.card("Reference")).toContainText(/80 cells\s*120 genes/);
  await expect(app.card("Slide")).toContainText(/61 spots.*positions and image/);
  await expect(page.getByRole("list", { name: "What the run will use" })).toHaveText(/3 types.*120 shared genes/);
  await app.set({ ...SHORT_RUN, "Missing fraction": 0.25, "Markers per type": 15 });
  await app.run();
  await expect(app.result).toContainText(/Trained on the CPU \(\d+ threads?, relaxed SIMD\)/);
  await expect(app.result).toContainText("the only WebGPU device is emulated");

  const fractions = await app.fractions();
  expect([...fractions.keys()]).toEqual([...KEPT, "Others"]);
  for (const type of fractions.keys()) expect(correlation(fractions, truth, type), type).toBeGreaterThan(0.75);
  for (const spot of truth.get("Others")?.keys() ?? []) {
    expect([...fractions.values()].reduce((sum, column) => sum + Number(column.get(spot)), 0)).toBeCloseTo(1, 5);
  }

  const options = `--label cell_type --pseudospots 2000 --iterations 600 --batch-size 64 --hidden-units 128
    --missing-fraction 0.25 --markers 15`.split(/\s+/);
  command(info.outputDir, [...SORTED, ...options]);
  const native = parseTable(readFileSync(info.outputPath("fractions.csv"), "utf8"));
  for (const type of fractions.keys()) expect(correlation(fractions, native, type), type).toBeGreaterThan(0.999);
});

const FEW_STEPS = {
  "Missing fraction": 0.25,
  Pseudospots: 500,
  "Pre-training epochs": 3,
  "Adversarial iterations": 10,
};

for (const [method, settings] of Object.entries({ auto: {}, spSeudoMap: { ...SHORT_RUN, ...FEW_STEPS } })) {
  test(`${method} on WebGPU agrees with the CPU`, async ({ app }) => {
    await app.loadFixtures();
    await app.set(settings);
    await app.run();
    const onCpu = await app.fractions();
    await app.set({ "Compute on": "Graphics card (WebGPU)" });
    await app.run();
    await expect(app.result).toContainText("on the GPU");
    for (const [type, column] of await app.fractions()) {
      for (const [spot, value] of column) expect(value).toBeCloseTo(Number(onCpu.get(type)?.get(spot)), 3);
    }
  });
}

test("a host without special headers works on one thread", async ({ app, page }) => {
  await page.goto("plain/#spatial");
  await app.loadFixtures();
  await app.set({ ...SHORT_RUN, Method: "CellDART" });
  await page.getByRole("checkbox", { name: "Tumour" }).check();
  await app.run();
  await expect(page.getByText("allows one thread only")).toBeVisible();
  await expect(app.result).toContainText("1 thread, 128-bit SIMD");
  const fractions = await app.fractions();
  expect([...fractions.keys()]).toEqual([...KEPT, "Tumour"]);
  for (const type of KEPT) expect(correlation(fractions, truth, type), type).toBeGreaterThan(0.75);
});

test("the example is marked as simulated, and nothing of it carries over to a user's files", async ({ app, page }) => {
  await app.button("Open an example").click();
  await expect(app.card("Slide").getByText("Simulated", { exact: true })).toBeVisible();
  await app.run();
  await expect(page.getByRole("heading", { name: "Result Simulated" })).toBeVisible();

  await app.drop([input("reference.h5ad")]);
  await expect(app.card("Slide")).toContainText("The spots to map");
  await app.set({ Method: "spSeudoMap" });
  await expect(page.getByRole("spinbutton", { name: "Adversarial iterations" })).toHaveValue("3000");
});

test("spSeudoMap on a real Visium slide shows the layers of the cortex", async ({ app }) => {
  const pack = (name: string) => realData(`spatial/dlpfc_151673/${name}`);
  await app.drop(["reference.h5ad", "spatial.h5ad", "image"].map(pack));
  await expect(app.card("Slide")).toContainText(/3,639 spots.*positions and image/);
  await app.keepTypes(readFileSync(pack("sorted_types.txt"), "utf8").trim().split("\n"));
  await app.set({ Method: "spSeudoMap", Preset: "Brain", "Missing fraction": 0.47, "Adversarial iterations": 500 });
  await app.run();

  const fractions = await app.fractions();
  const regions = readFileSync(pack("regions.csv"), "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const mean = (type: string, region: string) => {
    const values = regions.filter((row) => row[1] === region).map(([spot]) => Number(fractions.get(type)?.get(spot)));
    return values.reduce((sum, value) => sum + value) / values.length;
  };
  expect(mean("L2/3 IT", "L2")).toBeGreaterThan(mean("L2/3 IT", "L5"));
  expect(mean("L4 IT", "L4")).toBeGreaterThan(mean("L4 IT", "L2"));
  expect(mean("Others", "WM")).toBeGreaterThan(mean("Others", "L3") + 0.05);
});
