// Looks at the large map as a user does: by its pixels, its legend and what it says when pointed at.

import type { Locator, Page } from "@playwright/test";
import { expect, parseTable, type App } from "./app.js";

export type Point = [number, number];
export type Colour = number[];

export const difference = (a: Colour, b: Colour): number => Math.max(...a.map((value, i) => Math.abs(value - b[i])));

const coloursIn = (css: string): Colour[] =>
  [...css.matchAll(/rgb\((.*?)\)/g)].map((match) => match[1].split(",").map(Number));

/** The colours of a PNG at these points. The browser decodes it. */
export function pixelsOf(page: Page, png: Buffer, points: Point[]): Promise<Colour[]> {
  return page.evaluate(
    async ([base64, points]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
      context?.drawImage(image, 0, 0);
      return points.map(([x, y]) => [...(context?.getImageData(x, y, 1, 1).data.slice(0, 3) ?? [])]);
    },
    [png.toString("base64"), points] as const,
  );
}

/** Points are in pixels from the map's top left corner. */
export class LargeMap {
  readonly page: Page;
  readonly stage: Locator;
  readonly readout: Locator;
  readonly legend: Locator;

  constructor(readonly app: App) {
    this.page = app.page;
    this.stage = app.result.getByRole("application").first();
    this.readout = this.stage.getByRole("status");
    this.legend = app.result.getByRole("group", { name: "Legend" });
  }

  async box(): Promise<{ x: number; y: number; width: number; height: number }> {
    await this.stage.evaluate((stage) => stage.scrollIntoView({ block: "center" }));
    const box = await this.stage.boundingBox();
    if (!box) throw new Error("the map is not visible");
    return box;
  }

  async onPage([x, y]: Point): Promise<Point> {
    const box = await this.box();
    return [box.x + x, box.y + y];
  }

  async point(at: Point): Promise<void> {
    await this.page.mouse.move(...(await this.onPage(at)));
  }

  async drag([first, ...rest]: Point[]): Promise<void> {
    await this.point(first);
    await this.page.mouse.down();
    for (const at of rest) await this.page.mouse.move(...(await this.onPage(at)), { steps: 4 });
    await this.page.mouse.up();
  }

  async pixels(points: Point[]): Promise<Colour[]> {
    await this.page.mouse.move(0, 0);
    const shot = await this.stage.screenshot({ scale: "css" });
    // A screenshot starts at the pixel that holds the corner, and the canvas at the nearest one.
    const { x, y } = await this.box();
    const [right, down] = [x, y].map((corner) => Math.round(corner) - Math.floor(corner));
    const inShot = points.map((at): Point => [at[0] + right, at[1] + down]);
    return pixelsOf(this.page, shot, inShot);
  }

  /** Where each spot lies while the map is whole: its slide position, centred and scaled to fit with a margin. */
  async places(spacing: number): Promise<Map<string, Point>> {
    const [table, box] = [parseTable((await this.app.download("↓ spots.csv")).toString()), await this.box()];
    const [xs, ys] = ["x", "y"].map((axis) => [...(table.get(axis)?.values() ?? [])]);
    const [[left, right], [top, bottom]] = [xs, ys].map((values) => [Math.min(...values), Math.max(...values)]);
    const margin = 2 * (spacing + 0.03 * Math.max(right - left, bottom - top));
    const zoom = Math.min(box.width / (right - left + margin), box.height / (bottom - top + margin));
    const place = (i: number): Point => [
      box.width / 2 + (xs[i] - (left + right) / 2) * zoom,
      box.height / 2 + (ys[i] - (top + bottom) / 2) * zoom,
    ];
    return new Map([...(table.get("x")?.keys() ?? [])].map((spot, i) => [spot, place(i)]));
  }

  /** The colour that the legend's bar gives to a value. */
  async scale(): Promise<(value: number) => Colour> {
    const bar = this.legend.locator(".legend");
    const stops = coloursIn(await bar.locator("span").evaluate((span) => getComputedStyle(span).backgroundImage));
    const ends = [...(await bar.innerText()).matchAll(/([\d.]+)(%?)/g)];
    const [low, high] = ends.map(([, number, percent]) => Number(number) / (percent ? 100 : 1));
    return (value) => {
      const place = Math.min(Math.max((value - low) / (high - low), 0), 0.9999) * (stops.length - 1);
      const [below, above] = stops.slice(Math.floor(place));
      return below.map((channel, i) => channel + (above[i] - channel) * (place % 1));
    };
  }

  async keyColour(name: string): Promise<Colour> {
    const swatch = this.legend.getByText(name, { exact: true }).locator("span");
    return coloursIn(await swatch.evaluate((span) => getComputedStyle(span).backgroundColor))[0];
  }

  /** Waits until the map has these colours at these points. */
  async expectColours(wanted: [Point, Colour][]): Promise<void> {
    expect(wanted.length).toBeGreaterThan(0);
    const worst = async () => {
      const found = await this.pixels(wanted.map(([at]) => at));
      return Math.max(...found.map((colour, i) => difference(colour, wanted[i][1])));
    };
    await expect.poll(worst, { timeout: 15_000 }).toBeLessThan(8);
  }

  /** Waits until every spot has the legend's colour for its value. */
  async expectValues(places: Map<string, Point>, values?: Map<string, number>): Promise<void> {
    const scale = await this.scale();
    await this.expectColours([...places].map(([spot, at]) => [at, scale(Number(values?.get(spot)))]));
  }
}
