// From dropped files to maps and checked downloads.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { correlation, expect, input, parseTable, realData, SHORT_RUN, test } from "./app.js";

const KEPT = ["B cell", "Macrophage", "T cell"];
const truth = parseTable(readFileSync(input("truth.csv"), "utf8").replace("Tumour", "Others"));

test("dropped files become maps and fractions on the CPU, as in the command", async ({ app, page }, info) => {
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
    --missing-fraction 0.25 --markers 15 --backend cpu`.split(/\s+/);
  const files = ["--reference", input("reference.h5ad"), "--slide", input("visium"), "--out", info.outputDir];
  const command = String(process.env.UNBLEND_COMMAND);
  execFileSync(command, ["spatial", ...files, "--keep-types", input("sorted_types.txt"), ...options], {
    stdio: "pipe",
  });
  const native = parseTable(readFileSync(info.outputPath("fractions.csv"), "utf8"));
  for (const type of fractions.keys()) expect(correlation(fractions, native, type), type).toBeGreaterThan(0.999);
});

test("a short run on WebGPU agrees with the CPU", async ({ app }) => {
  await app.loadFixtures();
  await app.set({ ...SHORT_RUN, Pseudospots: 500, "Pre-training epochs": 3, "Adversarial iterations": 10 });
  await app.run();
  const onCpu = await app.fractions();
  await app.set({ "Train on": "Graphics card (WebGPU)" });
  await app.run();
  await expect(app.result).toContainText("Trained on the GPU");
  for (const [type, column] of await app.fractions()) {
    for (const [spot, value] of column) expect(value).toBeCloseTo(Number(onCpu.get(type)?.get(spot)), 3);
  }
});

test("a host without special headers works on one thread", async ({ app, page }) => {
  await page.goto("plain/");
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

test("spots lie over their own part of the image", async ({ app, page }) => {
  await app.loadFixtures();
  await app.set(SHORT_RUN);
  await app.run();
  const canvas = page.getByRole("img", { name: "B cell" });
  const pixelsAt = async (opacity: string) => {
    await page.getByRole("slider", { name: "Spot opacity" }).fill(opacity);
    return canvas.evaluate((map: HTMLCanvasElement) => {
      const bytes = map.getContext("2d")?.getImageData(0, 0, map.width, map.height).data ?? new Uint8ClampedArray();
      return [...new Uint32Array(bytes.buffer).filter((_, index) => index % 37 === 0)];
    });
  };
  // The image is red exactly under the L-shaped slide, and white elsewhere.
  const [image, map] = [await pixelsAt("0"), await pixelsAt("1")];
  const covered = image.filter((pixel, index) => pixel !== map[index]);
  expect(covered.length).toBeGreaterThan(image.length / 5);
  expect(covered.filter((pixel) => ((pixel >> 8) & 255) > 128).length).toBeLessThan(covered.length / 100);

  const box = await canvas.boundingBox();
  await canvas.hover({ position: { x: 0.9 * Number(box?.width), y: 0.23 * Number(box?.height) } });
  await expect(app.result.locator("caption")).toHaveText(/^[ACGT]{16}-1$/);
  const png = await app.download("Save this map as PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1600]);
});

test("the example is marked as simulated, and is shown beside its truth", async ({ app, page }) => {
  await app.button("Open an example").click();
  await expect(app.card("Slide").getByText("Simulated", { exact: true })).toBeVisible();
  await app.run();
  await expect(page.getByRole("heading", { name: "Result Simulated" })).toBeVisible();
  await expect(page.getByRole("group", { name: "Every type" }).locator(".legend")).toHaveCount(5);
  await expect(page.getByRole("img", { name: /^B cell, estimated \(r = 0\.[89]\d\)/ })).toBeVisible();
  await expect(page.getByRole("img", { name: "B cell, true" })).toBeVisible();

  // Neither the example's other input nor its settings carry over to a user's files.
  await app.drop([input("reference.h5ad")]);
  await expect(app.card("Slide")).toContainText("The spots to map");
  await expect(page.getByRole("spinbutton", { name: "Missing fraction", exact: true })).toHaveValue("0.83");
});

test("a real Visium slide shows the layers of the cortex", async ({ app }) => {
  const pack = (name: string) => realData(`spatial/dlpfc_151673/${name}`);
  await app.drop(["reference.h5ad", "spatial.h5ad", "image"].map(pack));
  await expect(app.card("Slide")).toContainText(/3,639 spots.*positions and image/);
  await app.keepTypes(readFileSync(pack("sorted_types.txt"), "utf8").trim().split("\n"));
  await app.set({ Preset: "Brain", "Adversarial iterations": 500 });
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
