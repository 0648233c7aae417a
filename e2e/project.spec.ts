// Projects and reports.

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import type { TestInfo } from "@playwright/test";
import { type App, command, expect, input, test, WORKFLOWS } from "./app.js";
import { Prepare } from "./prepare.js";

const NAMES = ["<img src=x onerror=alert(1)>", "=1+1"];

async function save(app: App, info: TestInfo): Promise<string> {
  await app.go("project");
  writeFileSync(info.outputPath("work.unblend"), await app.download("Save the project"));
  await expect(app.page.getByText("Unsaved", { exact: true })).toBeHidden();
  return info.outputPath("work.unblend");
}

async function reopen(app: App, file: string): Promise<void> {
  await app.page.reload();
  await app.drop([file]);
  await expect(app.page.getByText("The project is open")).toBeVisible();
}

test("all four workflows are saved, reopened and saved again without a change", async ({ app, page }, info) => {
  for (const workflow of WORKFLOWS) await app.runExample(workflow);
  await app.go("prepare");
  await page.locator("input[placeholder='B cell']").fill(NAMES[0]);
  await page.keyboard.press("Enter");
  await expect(new Prepare(app).groups.filter({ hasText: NAMES[0] })).toHaveCount(1);
  await app.go("bulk");
  await page.getByRole("button", { name: "Self-test" }).click();
  await expect(page.getByRole("table", { name: "Self-test of the reference" })).toBeVisible();
  const files = async (): Promise<string[]> => {
    const found = [];
    for (const [view, name] of Object.entries({
      spatial: "fractions.csv",
      bulk: "fractions.csv",
      prepare: "cells.csv",
      potency: "potency.csv",
    })) {
      await app.go(view);
      await expect(page.getByRole("navigation").locator("[aria-current]")).toContainText(view, { ignoreCase: true });
      await expect(page.locator(".banner:visible")).toHaveCount(0);
      found.push((await app.download(name)).toString());
    }
    return found;
  };
  const before = await files();
  const file = await save(app, info);
  const saved = readFileSync(file);

  await reopen(app, file);
  await expect(page.getByText("with results in Spatial, Bulk, Prepare, Potency.")).toBeVisible();
  expect(await files()).toEqual(before);
  expect(readFileSync(await save(app, info)).equals(saved)).toBe(true);
  execFileSync(String(process.env.UNBLEND_COMMAND), ["open", file, "--out", info.outputPath("out")], { stdio: "pipe" });
  expect(readFileSync(info.outputPath("out/bulk/fractions.csv"), "utf8")).toBe(before[1]);
  expect(readFileSync(info.outputPath("out/report.html")).equals(await app.download("Make a report"))).toBe(true);
});

test("without its inputs a project shows its results and regions, and knows the files again", async ({
  app,
  page,
}, info) => {
  await app.drop([input("reference.h5ad"), input("slide.h5ad")]);
  await app.run();
  await app.button("Zoom in").click();
  await app.result.getByRole("button", { name: "in view" }).click();
  await app.result.getByRole("textbox", { name: "Region" }).fill(NAMES[1]);
  await page.keyboard.press("Enter");
  const before = await app.download("fractions.csv");

  page.once("dialog", (dialog) => void dialog.dismiss());
  await Promise.all([page.waitForEvent("dialog"), page.evaluate(() => void setTimeout(() => location.reload()))]);
  await app.go("project");
  await page.getByRole("checkbox", { name: "With the input files" }).uncheck();
  await reopen(app, await save(app, info));
  await app.go("spatial");
  await expect(app.result.getByRole("textbox", { name: "Region" })).toHaveValue(NAMES[1]);
  expect(await app.download("fractions.csv")).toEqual(before);
  await expect(page.locator(".problem:visible").first()).toContainText("the project was saved without it");

  await page.getByRole("link", { name: "Add them again" }).click();
  await app.drop([input("tables/reference.csv")]);
  await expect(page.getByText("None of these files is one")).toBeVisible();
  copyFileSync(input("slide.h5ad"), info.outputPath("renamed.h5ad"));
  await app.drop([input("reference.h5ad"), info.outputPath("renamed.h5ad")]);
  await expect(page.getByText("Found 2 input files.")).toBeVisible();
  await app.go("spatial");
  await app.run();
  expect(await app.download("fractions.csv")).toEqual(before);
});

test("the command's project opens in the page, and a damaged one replaces nothing", async ({ app, page }, info) => {
  command(info.outputPath("out"), [
    "--reference",
    input("reference.h5ad"),
    "--slide",
    input("visium"),
    "--project",
    "--with-inputs",
  ]);
  await reopen(app, info.outputPath("out/project.unblend"));
  writeFileSync(info.outputPath("cut.unblend"), readFileSync(info.outputPath("out/project.unblend")).subarray(0, 5000));
  await app.drop([info.outputPath("cut.unblend")]);
  await expect(page.getByText("cut.unblend: this project is damaged (it is cut short)")).toBeVisible();
  await app.go("spatial");
  expect(await app.download("fractions.csv")).toEqual(readFileSync(info.outputPath("out/fractions.csv")));
  await expect(app.button("Run")).toBeEnabled();
});

test("hostile names stay text in every view, table and report", async ({ app, page, context }, info) => {
  const [reference, labels] = [info.outputPath("<b>cells.csv"), info.outputPath("labels.csv")];
  copyFileSync(input("tables/reference.csv"), reference);
  writeFileSync(
    labels,
    readFileSync(input("tables/labels.csv"), "utf8").replaceAll("B cell", NAMES[0]).replaceAll("T cell", NAMES[1]),
  );
  await app.drop([reference, labels], app.card("Reference"));
  await app.drop([input("visium")], app.card("Slide"));
  await app.run();
  await page.getByRole("button", { name: "Correlation" }).click();
  await expect(app.evaluation.getByRole("img").first()).toContainText(NAMES[0]);
  expect((await app.download("fractions.csv")).toString()).toContain(",'=1+1,");

  await app.go("bulk");
  await app.button("Use Spatial's").click();
  await app.drop([input("slide.h5ad")], page.getByRole("group", { name: "Cohort" }));
  await app.run();
  await expect(app.result.getByRole("table")).toContainText(NAMES[0]);
  expect((await app.download("intervals.csv")).toString()).toContain(",'=1+1 lower,");
  await reopen(app, await save(app, info));
  writeFileSync(info.outputPath("report.html"), await app.download("Make a report"));
  await expect(page.locator("img[src='x'], main b")).toHaveCount(0);

  const report = await context.newPage();
  await report.setContent(readFileSync(info.outputPath("report.html"), "utf8"));
  await expect(report.locator("img, b, script, link")).toHaveCount(0);
  await expect(report.getByRole("cell", { name: NAMES[0] }).first()).toBeVisible();
  await expect(report.getByRole("heading", { name: "Methods" })).toHaveCount(2);
  await expect(report.locator("pre").first()).toContainText("'<b>cells.csv'");
});
