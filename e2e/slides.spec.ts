// Several slides in one run.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { command, expect, input, parseTable, SHORT_RUN, test } from "./app.js";
import { simulateSlide } from "./simulated_slide.js";

test("each slide and section gets a map, a bad one costs no other, and all are compared", async ({
  app,
  page,
}, info) => {
  const slides = ["h5ad/nan.h5ad", "h5ad/two_sections.h5ad", "visium"].map(input);
  await app.drop([input("reference.h5ad"), slides[2]]);
  for (const slide of slides.slice(0, 2)) {
    await expect(app.button("Run")).toBeEnabled();
    await app.drop([slide], page.getByRole("group", { name: "More slides" }));
    await expect(app.card("Slide").locator("summary").last()).toContainText(/nan/.test(slide) ? "nan" : "second");
  }
  await app.run();

  const comparison = page.getByRole("region", { name: "Comparison of the slides" });
  await expect(comparison).toContainText("Mapped 3 of 4 slides.");
  await expect(comparison).toContainText(/"nan" was not mapped.*cannot be a count/);
  await expect(comparison.getByRole("img", { name: "Mean make-up of each slide" })).toContainText("second");
  await expect(comparison.getByRole("row", { name: /^second 20 / })).toBeVisible();

  const switcher = page.getByRole("group", { name: "Slide to show" });
  await expect(switcher.getByRole("button", { name: "nan" })).toBeDisabled();
  expect((await app.fractions()).get("Others")?.size).toBe(61);
  await switcher.getByRole("button", { name: "second" }).click();
  await expect(app.result).toContainText("two_sections.h5ad, second");
  expect((await app.fractions()).get("Others")?.size).toBe(20);

  command(info.outputDir, ["--reference", input("reference.h5ad"), "--slides", ...slides.slice(1)]);
  const ours = parseTable((await app.download("comparison.csv")).toString());
  for (const [title, column] of parseTable(readFileSync(info.outputPath("comparison.csv"), "utf8"))) {
    for (const [slide, value] of column) expect(ours.get(title)?.get(slide), title).toBeCloseTo(value, 2);
  }

  await comparison.getByText("Rename the slides").click();
  await comparison.getByRole("textbox", { name: "second" }).fill("../Patient <2>");
  await page.keyboard.press("Enter");
  await expect(switcher.getByRole("button", { pressed: true })).toHaveText("../Patient <2>");
  await expect(comparison.getByRole("img").first()).toContainText("../Patient <2>");
  expect((await app.download("All slides as a zip")).includes("Patient_2/fractions.csv")).toBe(true);
});

test("a slide can leave the list, and Cancel keeps those that are done", async ({ app, page }) => {
  await app.drop(["reference.h5ad", "geo", "slide.loom"].map(input));
  await app.button("Remove GSM10_second").click();
  await expect(page.getByRole("list", { name: "What the run will use" })).toContainText("on 2 slides");
  await app.set({ ...SHORT_RUN, Method: "CellDART", "Adversarial iterations": 6000 });
  await app.button("Run").click();
  await expect(page.getByText("Slide 2 of 2")).toBeVisible({ timeout: 0 });
  await app.button("Cancel").click();
  await expect(page.getByText("The run was cancelled.")).toBeVisible();
  await expect(page.getByText("Mapped 1 of 2 slides.")).toBeVisible();
  expect((await app.fractions()).get("Tumour")?.size).toBe(61);
});

test("Visium HD is one slide, with a choice of bin size", async ({ app, page }, info) => {
  for (const size of [8, 16]) {
    const [microns, step] = [String(size).padStart(3, "0"), (at: number) => String(at).padStart(5, "0")];
    const folder = info.outputPath(`outs/binned_outputs/square_${microns}um`);
    simulateSlide(folder, 384 / size, (x, y) => `s_${microns}um_${step(y)}_${step(x)}-1`);
  }
  await app.drop([input("reference.h5ad"), info.outputPath("outs")]);
  await expect(app.card("Slide")).toContainText("2,304 spots");
  await page.getByRole("combobox", { name: "Bin size" }).selectOption("24");
  await expect(app.card("Slide")).toContainText("summed into bins of 24 µm");
  await app.run();
  await expect(app.result).toContainText("bins of 24 µm");
  const bCells = (await app.fractions()).get("B cell");
  expect(bCells?.size).toBe(256);
  expect(bCells?.get("s_024um_00003_00003-1")).toBeGreaterThan(0.7);
  expect(bCells?.get("s_024um_00012_00003-1")).toBeLessThan(0.2);
});

test("a project that the command gathered opens with all its slides", async ({ app, page }, info) => {
  const [first, second, all] = ["P1", "P2", "all"].map((name) => info.outputPath(name));
  command(first, ["--reference", input("reference.h5ad"), "--slide", input("visium"), "--project"]);
  command(second, ["--reference", input("reference.h5ad"), "--slide", input("slide.loom"), "--project"]);
  execFileSync(String(process.env.UNBLEND_COMMAND), ["gather", first, second, "--out", all], { stdio: "pipe" });
  await app.drop([`${all}/project.unblend`]);
  await expect(page.getByText("The project is open")).toBeVisible();
  await app.go("project");
  await app.drop(["reference.h5ad", "visium", "slide.loom"].map(input));
  await expect(page.getByText(/Found \d+ input files/)).toBeVisible();
  await app.go("spatial");
  await expect(page.getByRole("region", { name: "Comparison of the slides" })).toContainText("Mapped 2 of 2 slides");
  await page.getByRole("group", { name: "Slide to show" }).getByRole("button", { name: "P2" }).click();
  await expect(app.result).toContainText("slide.loom");
  expect(await app.download("fractions.csv")).toEqual(readFileSync(`${second}/fractions.csv`));
  await expect(app.button("Run")).toBeEnabled();
});
