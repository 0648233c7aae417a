// The browser's part of `./dev bench-large`: a short run of spSeudoMap from each simulated reference.

import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../e2e/app.js";

for (const name of ["atlas.h5ad", "seurat.rds"]) {
  test(name, async ({ app, page }) => {
    test.setTimeout(0);
    const [reference, slide] = [name, "slide.h5ad"].map((file) => join(String(process.env.UNBLEND_BENCH), file));
    const start = performance.now();
    const seconds = () => Math.round((performance.now() - start) / 1000);
    await app.drop([reference, slide]);
    await expect(page.locator(".facts.good, .problem")).toBeVisible({ timeout: 0 });
    const checked = seconds();
    // Training's memory does not depend on its length.
    await app.set({ Method: "spSeudoMap", "Missing fraction": 0.83, "Adversarial iterations": 100 });
    await app.run();
    expect((await app.fractions()).size).toBe(9);

    const wasmBytes = await (
      await app.worker()
    ).evaluate(async (site) => {
      const engine = await import(`${site}engine/threads/worker.js`);
      return (await engine.default()).memory.buffer.byteLength;
    }, page.url());
    const [file, memory] = [statSync(reference).size, wasmBytes].map((bytes) => Math.round(bytes / 1e6));
    console.log(`${name}: ${file} MB, checked in ${checked} s, mapped by ${seconds()} s, wasm memory ${memory} MB`);
  });
}
