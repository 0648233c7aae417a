// Wrong files, cancelling, and failures of the GPU and the worker.

import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { peakMegabytes } from "../benches/measures.js";
import { type App, expect, input, SHORT_RUN, test, WORKFLOWS } from "./app.js";

test("a wrong or damaged file is named, and the other inputs stay", async ({ app, page }, info) => {
  await app.loadFixtures();
  const cases: [string, Buffer | string, RegExp][] = [
    ["cut.h5ad", readFileSync(input("slide.h5ad")).subarray(0, 20_000), /cut\.h5ad: .*incomplete/],
    ["empty.h5", "", /empty\.h5: the file is empty/],
    ["<img src=x>.h5ad", "<!DOCTYPE html><p>404", /<img src=x>\.h5ad: this is a web page/],
    ["paper.pdf", "%PDF-1.7", /paper\.pdf: there is no count matrix here/],
    ["tissue_lowres_image.png", "no picture", /tissue_lowres_image\.png: this is not a sound PNG/],
  ];
  for (const [name, contents, message] of cases) {
    writeFileSync(info.outputPath(name), contents);
    await app.drop([info.outputPath(name)], app.card("Slide"));
    await expect(page.locator(".problem")).toHaveText(message);
    await expect(app.card("Slide")).toContainText("filtered_feature_bc_matrix.h5");
    await expect(app.button("Run")).toBeEnabled();
  }
  await expect(page.getByRole("checkbox", { name: "Tumour" })).not.toBeChecked();
});

test("a pass over a large file leaves none of it in memory", async ({ app, browser }, info) => {
  const [padded, megabytes] = [info.outputPath("padded.h5ad"), 1000];
  writeFileSync(padded, readFileSync(input("slide.h5ad")));
  truncateSync(padded, megabytes * 1e6);
  await app.drop([input("reference.h5ad")], app.card("Reference"));
  await app.drop([padded], app.card("Slide"));
  await app.run();
  expect(JSON.parse((await app.download("run.json")).toString()).slide.files[0].bytes).toBe(megabytes * 1e6);
  expect(await peakMegabytes(browser)).toBeLessThan(0.75 * megabytes);
});

test("the pickers take files and folders", async ({ app }) => {
  await app.card("Reference").getByLabel("Choose files").setInputFiles(input("reference.h5ad"));
  await app.card("Slide").getByLabel("Choose a folder").setInputFiles(input("visium_raw"));
  await expect(app.card("Slide")).toContainText("64 spots");
  await expect(app.page.getByText("Left out 3 spots off the tissue")).toBeVisible();
  await expect(app.button("Run")).toBeEnabled();
});

test("a setting out of range blocks the run and says why", async ({ app, page }) => {
  await app.loadFixtures();
  await app.set({ Method: "spSeudoMap", "Missing fraction": 47 });
  await expect(page.getByText("Missing fraction must be a number from 0 to 0.99.").first()).toBeVisible();
  await expect(app.button("Run")).toBeDisabled();
  await app.set({ "Missing fraction": 0.47 });
  await expect(app.button("Run")).toBeEnabled();
});

for (const backend of ["Processor (CPU)", "Graphics card (WebGPU)"]) {
  test(`a run on the ${backend} shows its progress and can be cancelled`, async ({ app, page }) => {
    await app.loadFixtures();
    await app.set({ ...SHORT_RUN, "Compute on": backend, "Pre-training epochs": 1, "Adversarial iterations": 1e6 });
    await app.button("Run").click();
    await expect(page.getByRole("main").getByRole("status")).toHaveText("Adapting to the slide");
    await expect(page.locator(".time-left")).toHaveText(/left$/);
    await expect(page.getByRole("img", { name: "Loss curve" }).locator("polyline[stroke='#D55E00']")).toBeAttached();
    await expect(page.getByText("on the CPU:")).toHaveCount(0);
    await app.button("Cancel").click();
    await expect(page.getByText("The run was cancelled.")).toBeVisible();

    await app.set({ "Adversarial iterations": 2 });
    await app.run();
  });
}

test("a worker that ignores Cancel is replaced", async ({ app, page }) => {
  await app.loadFixtures();
  await app.set({ ...SHORT_RUN, "Adversarial iterations": 1e6 });
  await app.button("Run").click();
  await expect(page.getByRole("main").getByRole("status")).toHaveText("Adapting to the slide");
  await (await app.worker()).evaluate("self.onmessage = null");
  await app.button("Cancel").click();
  await expect(page.getByText("The run was cancelled.")).toBeVisible();
  await app.set({ "Adversarial iterations": 2 });
  await app.run();
});

test("without WebGPU the run goes to the CPU and says so", async ({ app }) => {
  await app.loadFixtures();
  await (await app.worker()).evaluate("void delete WorkerNavigator.prototype.gpu");
  await app.set({ "Compute on": "Graphics card (WebGPU)" });
  await app.run();
  await expect(app.result).toContainText("Computing on the CPU: no WebGPU device is available.");
});

/** Destroys each device at its fifth command. Returns a way to ask whether that has happened. */
async function loseTheGpu(app: App): Promise<() => Promise<boolean>> {
  const worker = await app.worker();
  await worker.evaluate(`{
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function (...rest) {
      this.calls = (this.calls ?? 0) + 1;
      if (this.calls === 5) this.destroy(), (self.wasLost = true);
      return createCommandEncoder.apply(this, rest);
    };
  }`);
  return () => worker.evaluate("self.wasLost");
}

test("a lost GPU hands over to the CPU and says so", async ({ app }) => {
  await app.loadFixtures();
  await loseTheGpu(app);
  await app.set({ ...SHORT_RUN, "Missing fraction": 0.25, "Compute on": "Graphics card (WebGPU)" });
  await app.run();
  await expect(app.result).toContainText(/Trained on the CPU.*The fit started again on the CPU: the GPU was lost/);
});

for (const workflow of WORKFLOWS) {
  test(`${workflow} ends with a result although the GPU is lost`, async ({ app }) => {
    await app.go(workflow.toLowerCase());
    await app.button("Open an example").click();
    await expect(app.button("Run")).toBeEnabled();
    const wasLost = await loseTheGpu(app);
    await app.set({ "Compute on": "Graphics card (WebGPU)" });
    await app.run();
    expect(await wasLost()).toBe(true);
  });
}

test("with a full disk the project is not said to be kept, and can still be saved", async ({ app, page, baseURL }) => {
  await app.loadFixtures();
  await app.run();
  await app.go("project");
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(String(baseURL)).origin, quotaSize: 1000 });
  await app.button("Keep the project here").click();
  await expect(page.locator(".problem:visible")).toContainText(/quota/i);
  await expect(page.getByText("Unsaved", { exact: true })).toBeVisible();
  await expect(app.button("Open the kept project")).toBeDisabled();
  expect((await app.download("Save the project")).length).toBeGreaterThan(1000);
});

test("a crash of the worker keeps the inputs and the last result", async ({ app, page }) => {
  await app.loadFixtures();
  await app.run();
  const before = await app.fractions();
  await (await app.worker()).evaluate("void (self.onmessage = () => { throw new Error('on purpose'); })");
  await app.button("Run").click();
  await expect(page.locator(".problem")).toHaveText(/The engine stopped: .*on purpose/);
  expect(await app.fractions()).toEqual(before);
  await app.run();
  expect(await app.fractions()).toEqual(before);
});
