// How smoothly the viewer moves, on simulated slides of two sizes under an image of 2,000 pixels a side.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, input, test } from "../e2e/app.js";
import { LargeMap } from "../e2e/map.js";
import { simulateSlide } from "../e2e/simulated_slide.js";

const IMAGE_SIDE = 2000;
const FRAMES = 60;

async function addImage(page: Page, folder: string, side: number): Promise<void> {
  const url = await page.evaluate((pixels) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: pixels, height: pixels });
    const context = canvas.getContext("2d");
    if (context) context.fillStyle = "pink";
    context?.fillRect(0, 0, pixels, pixels);
    return canvas.toDataURL();
  }, IMAGE_SIDE);
  writeFileSync(join(folder, "tissue_hires_image.png"), Buffer.from(url.split(",")[1], "base64"));
  writeFileSync(join(folder, "scalefactors_json.json"), JSON.stringify({ tissue_hires_scalef: IMAGE_SIDE / side }));
}

/** Presses one of `keys` in each frame. The page's own time is that of its handlers and its drawing. */
function move(map: LargeMap, keys: string[]): Promise<string> {
  return map.stage.evaluate(async (stage, keys) => {
    const [gaps, own, schedule] = [[] as number[], [] as number[], requestAnimationFrame];
    let drawing = 0;
    window.requestAnimationFrame = (draw) =>
      schedule((time) => {
        const start = performance.now();
        draw(time);
        drawing += performance.now() - start;
      });
    for (const key of keys) {
      const start = performance.now();
      drawing = 0;
      stage.dispatchEvent(new KeyboardEvent("keydown", { key }));
      // Leptos runs its effects as a short chain of microtasks.
      for (let turn = 0; turn < 50; turn++) await Promise.resolve();
      const handling = performance.now() - start;
      await new Promise(schedule);
      gaps.push(performance.now() - start);
      own.push(handling + drawing);
    }
    window.requestAnimationFrame = schedule;
    const at = (times: number[], share: number) =>
      times.sort((a, b) => a - b)[Math.floor(share * (times.length - 1))].toFixed(1);
    return `frame ${at(gaps, 0.5)} ms, of which the page's own ${at(own, 0.5)} ms (at most ${at(own, 1)})`;
  }, keys);
}

for (const side of [60, 708]) {
  test(`${side * side} spots`, async ({ app, page }, info) => {
    test.setTimeout(0);
    const folder = simulateSlide(info.outputPath("slide"), side);
    await addImage(page, folder, side);
    await app.drop([input("reference.h5ad"), folder]);
    await expect(app.card("Slide")).toContainText("positions and image", { timeout: 0 });
    await app.run();
    const map = new LargeMap(app);
    const timed = async (what: string, action: () => Promise<unknown>) => {
      const start = performance.now();
      const outcome = await action();
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      const size = outcome instanceof Buffer ? `, ${(outcome.length / 1e6).toFixed(1)} MB` : "";
      console.log(`${what}: ${((performance.now() - start) / 1000).toFixed(2)} s${size}`);
    };
    const circle = ["ArrowRight", "ArrowDown", "ArrowLeft", "ArrowUp"].flatMap((key) => Array<string>(5).fill(key));
    const circles = Array.from({ length: FRAMES }, (_, frame) => circle[frame % circle.length]);

    for (const mode of ["Dominant type", "Pies", "One type"]) {
      await map.box();
      await timed(`showing ${mode}`, () => app.button(mode).dispatchEvent("click"));
      await map.box();
      for (const steps of mode === "Dominant type" ? [] : [0, 4, 6]) {
        for (const key of "0" + "+".repeat(steps)) await map.stage.press(key);
        console.log(`${mode}, moving at ${(1.6 ** steps).toFixed(1)} times: ${await move(map, circles)}`);
      }
      await map.stage.press("0");
      if (mode !== "Dominant type") console.log(`${mode}, zooming: ${await move(map, [..."++++++++--------"])}`);
    }
    for (const format of ["SVG", "PNG"]) await timed(format, () => app.download(`Save this map as ${format}`));
    await timed("showing All types", async () => {
      await app.button("All types").dispatchEvent("click");
      await page.waitForFunction(() => document.querySelector(".gallery button:last-child .legend"));
    });
  });
}
