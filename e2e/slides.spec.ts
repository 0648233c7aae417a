// Several slides in one run.

import { readFileSync } from "node:fs";
import { command, expect, input, parseTable, SHORT_RUN, test } from "./app.js";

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
