// Wrong files, cancelling, and failures of the GPU and the worker.

import { readFileSync, writeFileSync } from "node:fs";
import { expect, input, SHORT_RUN, test } from "./app.js";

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

test("a lost GPU hands over to the CPU and says so", async ({ app }) => {
  await app.loadFixtures();
  await (
    await app.worker()
  ).evaluate(`{
    const { createCommandEncoder } = GPUDevice.prototype;
    let calls = 0;
    GPUDevice.prototype.createCommandEncoder = function (...rest) {
      if (++calls === 5) this.destroy();
      return createCommandEncoder.apply(this, rest);
    };
  }`);
  await app.set({ ...SHORT_RUN, "Missing fraction": 0.25, "Compute on": "Graphics card (WebGPU)" });
  await app.run();
  await expect(app.result).toContainText(/Trained on the CPU.*The fit started again on the CPU: the GPU was lost/);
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
