// The viewer: its pixels against the result's files, moving about, regions, Others and figures.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { type App, expect, input, parseTable, test } from "./app.js";
import { type Colour, difference, LargeMap, pixelsOf, type Point } from "./map.js";
import { simulateSlide } from "./simulated_slide.js";

/** Between the spots of the Visium fixture. */
const SPACING = 100;
const HOSTILE = "<img src=x onerror=alert(1)>";

const percent = (fraction: unknown) => `${(100 * Number(fraction)).toFixed(1)}%`;
const table = async (app: App, name: string) => parseTable((await app.download(`↓ ${name}`)).toString());

/** Maps the Visium fixture, with opaque spots. */
async function open(app: App) {
  await app.loadFixtures();
  await app.run();
  const map = new LargeMap(app);
  await app.page.getByRole("slider", { name: "Spot opacity" }).fill("1");
  return { map, places: await map.places(SPACING), fractions: await app.fractions() };
}

test("each spot has the legend's colour, over its own part of the image", async ({ app, page }) => {
  const { map, places, fractions } = await open(app);
  await expect(app.result).toContainText(/Fractions are shares of (cells|RNA)/);
  await expect(app.result).not.toContainText("without WebGL2");
  await map.expectValues(places, fractions.get("B cell"));
  await app.result.getByRole("button", { name: "Macrophage", exact: true }).click();
  await page.getByRole("combobox", { name: "Colours" }).selectOption("Magma");
  await page.getByRole("checkbox", { name: "Scale from 0 to 100%" }).check();
  await expect(map.legend).toContainText("0%100%");
  await map.expectValues(places, fractions.get("Macrophage"));
  await app.button("Fit").click();
  await map.expectValues(places, (await table(app, "spots.csv")).get("fit"));

  // The image is red exactly under the L-shaped slide, and white elsewhere.
  const points = [...places.values()];
  const opaque = await map.pixels(points);
  await page.getByRole("slider", { name: "Spot opacity" }).fill("0");
  await expect.poll(async () => (await map.pixels(points)).every(([red, green]) => red > green + 80)).toBe(true);
  const tissue = await map.pixels(points);
  const { width, height } = await map.box();
  const mirrored = await map.pixels(points.map(([x, y]) => [width - x, height - y]));
  expect(mirrored.filter(([, green]) => green > 240).length).toBeGreaterThan(5);
  await page.getByRole("slider", { name: "Spot opacity" }).fill("0.5");
  await map.expectColours(points.map((at, i) => [at, opaque[i].map((channel, c) => (channel + tissue[i][c]) / 2)]));
});

test.describe("on a phone's dense screen", () => {
  test.use({ viewport: { width: 390, height: 800 }, deviceScaleFactor: 3, hasTouch: true });

  test("the map fits, and a tap reads a spot", async ({ app, page }) => {
    const { map, places, fractions } = await open(app);
    await map.expectValues(places, fractions.get("B cell"));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    const [[spot, at]] = places;
    await page.touchscreen.tap(...(await map.onPage(at)));
    await expect(map.readout).toContainText(spot);
  });
});

test("pointing at a spot gives its fractions and their intervals", async ({ app }) => {
  const { map, places, fractions } = await open(app);
  const intervals = await table(app, "intervals.csv");
  for (const [spot, at] of [...places].filter((_, index) => index % 20 === 0)) {
    await map.point(at);
    await expect(map.readout).toContainText(spot);
    await expect(map.readout).toContainText(`B cell: ${percent(fractions.get("B cell")?.get(spot))}`);
    const ends = /90% interval ([\d.]+)–([\d.]+)%/.exec(await map.readout.innerText());
    for (const [index, end] of ["lower", "upper"].entries()) {
      const inFile = 100 * Number(intervals.get(`B cell ${end}`)?.get(spot));
      expect(Math.abs(Number(ends?.[index + 1]) - inFile)).toBeLessThan(0.07);
    }
    await expect(app.result.locator(".make-up tbody tr", { hasText: "T cell" })).toContainText(
      percent(fractions.get("T cell")?.get(spot)),
    );
  }
  await map.point([2, 2]);
  await expect(map.readout).toHaveText("");
  await expect(app.result.locator(".make-up caption")).toHaveText("Mean over all spots");
});

test("the dominant type and the pies follow the fractions", async ({ app }) => {
  const { map, places, fractions } = await open(app);
  const value = (type: string, spot: string) => Number(fractions.get(type)?.get(spot));
  const largest = (types: string[], spot: string) => types.reduce((a, b) => (value(b, spot) > value(a, spot) ? b : a));
  const types = [...fractions.keys()];
  await app.button("Dominant type").click();
  const colours = new Map<string, Colour>();
  for (const type of types) colours.set(type, await map.keyColour(type));
  const colour = (type: string) => colours.get(type) ?? [];
  await map.expectColours([...places].map(([spot, at]) => [at, colour(largest(types, spot))]));

  await app.button("Pies").click();
  const middles = [...places].flatMap(([spot, [x, y]]) => {
    let start = 0;
    return types.flatMap((type): [Point, Colour][] => {
      const angle = 2 * Math.PI * (start + value(type, spot) / 2);
      start += value(type, spot);
      return value(type, spot) > 0.2 ? [[[x + 9 * Math.sin(angle), y - 9 * Math.cos(angle)], colour(type)]] : [];
    });
  });
  await map.expectColours(middles);

  await app.button("Dominant type").click();
  await app.result.getByRole("checkbox", { name: "Others" }).uncheck();
  await expect(map.legend).toContainText("1% or less");
  const best = (spot: string) => largest(types.slice(0, -1), spot);
  const led = [...places].filter(([spot]) => value(best(spot), spot) > 0.011);
  await map.expectColours(led.map(([spot, at]) => [at, colour(best(spot))]));
});

test("a gene is found by its name, and drawn from the slide's counts", async ({ app, page }) => {
  const { map, places } = await open(app);
  const text = gunzipSync(readFileSync(input("tables/slide.tsv.gz"))).toString();
  const counts = parseTable(text.replaceAll("\t", ","));
  const gene = "G003";
  const total = (spot: string) => [...counts.values()].reduce((sum, column) => sum + Number(column.get(spot)), 0);
  const level = (spot: string) => Math.log1p((1e4 * Number(counts.get(gene)?.get(spot))) / total(spot));
  await app.button("Gene").click();
  const search = page.getByRole("searchbox", { name: "Gene" });
  await search.fill(HOSTILE);
  await expect(page.getByRole("search")).toContainText(`no gene with "${HOSTILE}"`);
  await search.fill(gene.toLowerCase());
  await search.press("Enter");
  await expect(page.getByRole("img", { name: gene, exact: true })).toBeVisible();
  await map.expectValues(places, new Map([...places.keys()].map((spot) => [spot, level(spot)])));
});

test("the mouse, the wheel, the keys and fingers move the map", async ({ app, page }) => {
  const { map, places, fractions } = await open(app);
  const { width, height } = await map.box();
  const fromMiddle = ([x, y]: Point) => Math.hypot(x - width / 2, y - height / 2);
  const [, held] = [...places].reduce((a, b) => (fromMiddle(a[1]) < fromMiddle(b[1]) ? a : b));
  const expectMoved = async (about: Point, factor: number, [right, down]: Point) => {
    const move = ([x, y]: Point): Point => [
      about[0] + (x - about[0]) * factor + right,
      about[1] + (y - about[1]) * factor + down,
    ];
    const moved = [...places].map(([spot, at]) => [spot, move(at)] as const);
    const inView = moved.filter(([, [x, y]]) => x > 9 && y > 9 && x < width - 9 && y < height - 9);
    await map.expectValues(new Map(inView), fractions.get("B cell"));
  };

  await map.point(held);
  await page.mouse.wheel(0, -300);
  await expectMoved(held, 2, [0, 0]);
  await map.drag([held, [held[0] + 70, held[1] - 45]]);
  await expectMoved(held, 2, [70, -45]);
  await app.button("Reset view").click();
  await expectMoved(held, 1, [0, 0]);

  // With nothing to zoom out of, the wheel scrolls the page.
  await map.point(held);
  const scrolled = await page.evaluate(() => scrollY);
  await page.mouse.wheel(0, 100);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(scrolled);

  for (const key of ["+", "ArrowLeft", "ArrowDown", "Escape"]) await map.stage.press(key);
  await expectMoved([width / 2, height / 2], 1.6, [40, -40]);
  await map.stage.press("0");

  const [session, [x, y]] = [await page.context().newCDPSession(page), await map.onPage(held)];
  const fingers = (apart: number) => [-apart, apart].map((offset, id) => ({ x: x + offset, y, id }));
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(40) });
  for (const apart of [60, 80, 100]) {
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(apart) });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expectMoved(held, 2.5, [0, 0]);
});

test("a lassoed region has the mean of its rows in fractions.csv, and outlives a new run", async ({ app, page }) => {
  const { map, places, fractions } = await open(app);
  const { width, height } = await map.box();
  // A triangle, which a mere bounding box would get wrong.
  const [across, down] = [width - 10, Math.round(0.83 * height)];
  const inside = [...places].filter(([, [x, y]]) => (x - 5) / across + (y - 5) / down < 1).map(([spot]) => spot);
  const mean = (type: string) =>
    inside.reduce((sum, spot) => sum + Number(fractions.get(type)?.get(spot)), 0) / inside.length;
  await app.button("Lasso a region").click();
  await map.drag([[5, 5]]);
  await expect(app.result).toContainText("That holds no spots");
  await map.drag([
    [5, 5],
    [5 + across, 5],
    [5, 5 + down],
  ]);
  await expect(page.getByRole("textbox", { name: "Name of region 1" })).toBeFocused();
  await page.keyboard.type(`=${HOSTILE}\n`);
  await page.mouse.move(0, 0);
  await expect(app.result.locator(".make-up caption")).toHaveText(`=${HOSTILE}: mean of ${inside.length} spots`);
  await expect(app.result.locator(".make-up tbody tr").first()).toContainText(percent(mean("B cell")));
  await expect(page.locator("main img")).toHaveCount(0);

  const makeUp = await table(app, "region_make_up.csv");
  for (const type of fractions.keys()) expect(makeUp.get(type)?.get(`'=${HOSTILE}`)).toBeCloseTo(mean(type), 6);
  expect([...((await table(app, "region_spots.csv")).get("region")?.keys() ?? [])]).toEqual(inside);
  expect((await app.download("Save this map as SVG")).toString()).toContain("&lt;img src=x onerror=alert(1)&gt;");

  // By keys alone, a region is what is in view. It cannot take another's name.
  await map.stage.press("+");
  await app.button("Take all that is in view").press("Enter");
  const second = page.getByRole("textbox", { name: "Name of region 2" });
  await second.fill(`=${HOSTILE}`);
  await second.press("Enter");
  await expect(second).toHaveValue("Region 2");
  await expect(app.result).toContainText("Another region has that name");

  await app.run();
  await app.button(`Remove =${HOSTILE}`).click();
  await expect(map.stage.locator("text")).toHaveText(["Region 2"]);
});

test("figures are saved as they are shown, and the command draws the same", async ({ app, page }, info) => {
  await app.loadFixtures();
  await app.run();
  const svg = (await app.download("Save this map as SVG")).toString();
  const files = ["--reference", input("reference.h5ad"), "--slide", input("visium"), "--out", info.outputDir];
  const options = ["--keep-types", input("sorted_types.txt"), "--backend", "cpu", "--figures"];
  execFileSync(String(process.env.UNBLEND_COMMAND), ["spatial", ...files, ...options], { stdio: "pipe" });
  const withoutColours = (text: string) => text.replaceAll(/fill="#\w+"|base64,[^"]*/g, "");
  expect(withoutColours(svg)).toBe(withoutColours(readFileSync(info.outputPath("figures/type_B_cell.svg"), "utf8")));

  const pngs = [await app.download("Save this map as PNG"), readFileSync(info.outputPath("figures/type_B_cell.png"))];
  const [width, height] = [pngs[0].readUInt32BE(16), pngs[0].readUInt32BE(20)];
  expect([width, height]).toEqual([1950, pngs[1].readUInt32BE(20)]);
  const points = Array.from({ length: 900 }, (_, i): Point => [(i % 30) * 65, (Math.floor(i / 30) * height) / 30]);
  const [inPage, inCommand] = await Promise.all(pngs.map((png) => pixelsOf(page, png, points)));
  expect(inPage.filter((colour, i) => difference(colour, inCommand[i]) > 20).length).toBeLessThan(30);
  expect(inPage.filter(([red]) => red < 120).length).toBeGreaterThan(50);

  await app.button("Zoom in").click();
  await app.button("Zoom in").click();
  await app.button("All types").click();
  const gallery = (await app.download("Save this map as SVG")).toString();
  for (const type of ["B cell", "Macrophage", "T cell", "Others"]) expect(gallery).toContain(`>${type}</text>`);
  expect(gallery.match(/<circle/g)?.length).toBeLessThan(4 * 40);
});

test("the example is shown beside its truth, and says what Others is", async ({ app, page }) => {
  await app.button("Open an example").click();
  await app.run();
  await expect(page.getByRole("heading", { name: "Result Simulated" })).toBeVisible();
  await app.button("All types").click();
  const gallery = page.getByRole("group", { name: "Every type" });
  await expect(gallery.locator(".legend")).toHaveCount(5);
  await gallery.getByRole("button", { name: /^T cell/ }).click();
  await expect(page.getByRole("img", { name: /^T cell, estimated \(r = -?[01]\.\d\d\)/ })).toBeVisible();
  await expect(page.getByRole("img", { name: "T cell, true" })).toBeVisible();
  expect((await app.download("Save this map as SVG")).toString()).toMatch(/T cell, true[^]*Simulated data/);

  const others = page.getByRole("group", { name: "What is Others?" });
  const shares = [...((await app.fractions()).get("Others")?.values() ?? [])];
  await expect(others).toContainText(percent(shares.reduce((sum, share) => sum + share) / shares.length));
  const topGene = (await app.download("↓ others_genes.csv")).toString().split("\n")[1].split(",")[2];
  const first = others.getByRole("list", { name: "Top genes of Others", exact: true }).getByRole("button").first();
  await expect(first).toHaveText(topGene);
  await first.click();
  await expect(page.getByRole("img", { name: topGene, exact: true })).toBeInViewport();

  // A lone part is Others itself, and has no map of its own.
  const parts = await table(app, "others_parts.csv");
  const maps = others.getByRole("button", { name: /^Others \d/ });
  await expect(maps).toHaveCount(parts.size > 1 ? parts.size : 0);
  for (const [index, button] of (await maps.all()).entries()) {
    const [map, part] = [new LargeMap(app), `Others ${index + 1}`];
    await button.click();
    await map.stage.press("0");
    await expect(map.readout).toContainText(`${part}: `);
    const spot = await app.result.locator(".make-up caption").innerText();
    await expect(map.readout).toContainText(`${part}: ${percent(parts.get(part)?.get(spot))}`);
  }
});

test("another slide is shown with the same choices, and its figure names it", async ({ app, page }, info) => {
  await app.drop([input("reference.h5ad")]);
  await app.drop([simulateSlide(info.outputPath("left"), 12), simulateSlide(info.outputPath("right"), 16)]);
  await app.run();
  await app.result.getByRole("button", { name: "T cell", exact: true }).click();
  await page.getByRole("combobox", { name: "Colours" }).selectOption("Cividis");
  const show = (slide: string) => page.getByRole("group", { name: "Slide to show" }).getByText(slide).click();
  await show("right");
  await expect(page.getByRole("combobox", { name: "Colours" })).toHaveValue("Cividis");
  const map = new LargeMap(app);
  await map.expectValues(await map.places(1), (await app.fractions()).get("T cell"));
  expect((await app.download("Save this map as SVG")).toString()).toContain(">right; Unblend");

  await app.button("Gene").click();
  await page.getByRole("searchbox", { name: "Gene" }).fill("G007");
  await page.keyboard.press("Enter");
  await show("left");
  await expect(app.result.locator(".provenance")).toContainText("left");
  await expect(page.getByRole("img", { name: "G007", exact: true })).toBeVisible();
});

test("a slide without positions is set out in rows", async ({ app }) => {
  await app.drop([input("reference.h5ad")]);
  await app.drop([input("tables/slide.tsv.gz")], app.card("Slide"));
  await app.run();
  await expect(app.result).toContainText("has no positions");
  await expect(app.button("Lasso a region")).toHaveCount(0);
  const [map, fractions] = [new LargeMap(app), await app.fractions()];
  await map.stage.press("ArrowUp");
  await expect(map.readout).toContainText("B cell");
  const spot = await app.result.locator(".make-up caption").innerText();
  await expect(map.readout).toContainText(percent(fractions.get("B cell")?.get(spot)));
});

test("the map outlasts the loss of its WebGL context", async ({ app }) => {
  const { map, places, fractions } = await open(app);
  const loss = await map.stage
    .locator("canvas")
    .first()
    .evaluateHandle((canvas: HTMLCanvasElement) => canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context"));
  await loss.evaluate((extension) => extension?.loseContext());
  await expect(app.result).toContainText("Drawn without WebGL2");
  await map.expectValues(places, fractions.get("B cell"));
  await app.result.getByRole("button", { name: "T cell", exact: true }).click();
  await loss.evaluate((extension) => extension?.restoreContext());
  await expect(app.result).not.toContainText("Drawn without WebGL2");
  await map.expectValues(places, fractions.get("T cell"));
});

for (const hasGl of [true, false]) {
  test(`a large slide is right from afar and from near, ${hasGl ? "with" : "without"} WebGL2`, async ({
    app,
    page,
  }, info) => {
    if (!hasGl) {
      await page.evaluate(() => {
        const { getContext } = HTMLCanvasElement.prototype;
        const withoutGl = function (this: HTMLCanvasElement, kind: string) {
          return kind === "webgl2" ? null : getContext.call(this, kind);
        };
        Object.assign(HTMLCanvasElement.prototype, { getContext: withoutGl });
      });
    }
    await app.drop([input("reference.h5ad"), simulateSlide(info.outputPath("slide"), 200)]);
    await app.run();
    await expect(app.result.getByText("Drawn without WebGL2")).toHaveCount(hasGl ? 0 : 1);
    const map = new LargeMap(app);
    const [places, fractions] = [await map.places(1), (await app.fractions()).get("B cell")];
    const [scale, { width, height }] = [await map.scale(), await map.box()];

    // From afar a pixel mixes neighbours, so only the mean of each quarter can be compared.
    const meanOf = (colours: Colour[]) =>
      [0, 1, 2].map((i) => colours.reduce((sum, colour) => sum + colour[i], 0) / colours.length);
    for (const [left, top] of [
      [10, 10],
      [110, 10],
      [10, 110],
    ]) {
      const spots = Array.from({ length: 900 }, (_, i) => `x${left + (i % 30)}y${top + Math.floor(i / 30)}`);
      const wanted = meanOf(spots.map((spot) => scale(Number(fractions?.get(spot)))));
      const found = async () => meanOf(await map.pixels(spots.map((spot) => places.get(spot) ?? [0, 0])));
      await expect.poll(async () => difference(await found(), wanted)).toBeLessThan(12);
    }

    for (let step = 0; step < 4; step++) await app.button("Zoom in").click();
    const enlarge = ([x, y]: Point): Point => [
      width / 2 + (x - width / 2) * 1.6 ** 4,
      height / 2 + (y - height / 2) * 1.6 ** 4,
    ];
    const near = [...places].filter(([spot]) => /^x(9\d|10\d)y(9\d|10\d)$/.test(spot));
    await map.expectValues(new Map(near.map(([spot, at]) => [spot, enlarge(at)])), fractions);
    await app.button("Pies").click();
    await expect(app.result).not.toContainText("mean of the spots around it");
    await app.button("Reset view").click();
    await expect(app.result).toContainText("mean of the spots around it");
  });
}
