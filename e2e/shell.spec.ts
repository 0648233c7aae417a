// The page as a whole: its start, addresses, manual, lessons and accessibility.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import { type Page, test as plainTest } from "@playwright/test";
import { expect, test, WORKFLOWS } from "./app.js";

const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** Under every rule, or only those given. */
async function violations(page: Page, rules?: string[]): Promise<string[]> {
  // Describing each element that passes would take most of the time.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"], runOnly: rules });
  const { violations } = await axe.analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map(({ html }) => `${page.url()} ${id}: ${html.slice(0, 150)}`),
  );
}

plainTest("the start shows before any WebAssembly has come, and needs under 1 MB", async ({ page }) => {
  const loaded: string[] = [];
  page.on("requestfinished", (request) => loaded.push(new URL(request.url()).pathname.replace(/\/$/, "/index.html")));
  await page.route("**/*.wasm", () => undefined);
  await page.goto("./", { waitUntil: "commit" });
  await page.waitForRequest("**/*.wasm");
  for (const workflow of WORKFLOWS)
    await expect(page.getByRole("link", { name: `Run the example of ${workflow}` })).toBeInViewport();
  expect(loaded.reduce((sum, path) => sum + gzipSync(readFileSync(`dist${path}`)).length, 0)).toBeLessThan(1e6);
});

test("the keyboard alone leads from the start to a map, and Back returns", async ({ app, page }) => {
  await page.goto("./");
  const example = page.getByRole("link", { name: "Run the example of Spatial" });
  for (let presses = 0; presses < 7; presses++) await page.keyboard.press("Tab");
  await expect(example).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(app.result.locator("canvas").first()).toBeInViewport();
  await page.getByRole("link", { name: "Help" }).click();
  await expect(page.getByRole("heading", { name: "Mapping a slide" })).toBeVisible();
  await page.goBack();
  await expect(app.result).toBeVisible();
  await page.goBack();
  await expect(example).toBeVisible();
});

test("every link of the manual leads to a page and a heading of it", async ({ app, page }) => {
  await app.go("help");
  const hrefs = (selector: string): Promise<string[]> =>
    page.locator(selector).evaluateAll((links) => links.map((link) => String(link.getAttribute("href"))));
  await expect(page.locator(".manual nav a").first()).toBeVisible();
  const [targets, links] = [new Set<string>(), [] as string[]];
  for (const address of await hrefs(".manual nav a")) {
    await app.go(address);
    await expect(page.locator(".manual [aria-current]")).toHaveAttribute("href", address);
    const ids = await page
      .locator(".manual [id]")
      .evaluateAll((headings) => headings.map((heading) => heading.id.slice(5)));
    for (const id of ["", ...ids]) targets.add(`${address}/${id}`);
    links.push(...(await hrefs(".manual .prose a:not([href^='http'])")));
  }
  expect(links.length).toBeGreaterThan(30);
  expect(links.filter((link) => !targets.has(link) && !readFileSync("dist/SHA256SUMS", "utf8").includes(link))).toEqual(
    [],
  );
});

test("the lessons answer their controls", async ({ app, page }) => {
  const finding = page.locator(".lesson .finding");
  await app.go("lessons");
  await expect(finding).toContainText("of 10 cells");
  await page.getByRole("slider", { name: "NK cell" }).fill("4");
  await expect(finding).toContainText("of 14 cells");

  await page.getByRole("link", { name: "Lose a type" }).click();
  await page.getByRole("combobox", { name: "Take out" }).selectOption("B cell");
  await expect(finding).toContainText(/Without it, \w+( cell)? gains most/);
  await expect(finding).not.toContainText("Others");
  await page.getByRole("checkbox", { name: "Allow for Others" }).check();
  await expect(finding).toContainText("Others gains most");

  await page.getByRole("link", { name: "Fool the critic" }).click();
  await app.button("Play").click();
  await expect(page.getByRole("img", { name: "What the network sees" })).toContainText("Step 1000");

  await page.getByRole("link", { name: "Trust the ranks" }).click();
  await expect(finding).toContainText("the ranks at 1.00. 120 of 120 cells keep their call");
  await page.getByRole("slider", { name: "Bias" }).fill("4");
  await expect(finding).not.toContainText("120 of 120");
});

test("axe finds no serious violation in any view, light or dark", async ({ app, page }) => {
  const found: string[] = [];
  const check = async (): Promise<void> => {
    await expect(page.locator(".progress:visible")).toHaveCount(0);
    await page.locator("details").evaluateAll((all) => all.forEach((details) => details.setAttribute("open", "")));
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      found.push(...(await violations(page, colorScheme === "dark" ? COLOUR_RULES : undefined)));
    }
  };
  await app.go("start");
  await check();
  for (const workflow of WORKFLOWS) {
    await app.runExample(workflow);
    const question = page.getByRole("button", { name: /^(Fractions by region|Self-test)/ });
    if (await question.count()) {
      await question.click();
      await expect(page.locator(".menu ~ * .report:visible, .menu ~ .report:visible")).toBeVisible();
    }
    await check();
  }
  for (const view of ["lessons/1", "lessons/2", "lessons/3", "lessons/4", "project", "help/bulk"]) {
    await app.go(view);
    if (view.startsWith("lessons")) await expect(page.locator(".lesson .report")).toBeVisible();
    await check();
  }
  expect(found).toEqual([]);
});
