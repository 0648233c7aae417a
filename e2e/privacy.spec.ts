// Nothing leaves the browser, nothing is stored unasked, and the app works offline and updates whole.

import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readFileSync } from "node:fs";
import { type Page, test as plainTest } from "@playwright/test";
import { App, expect, test, WORKFLOWS } from "./app.js";
import { Host } from "./host.js";

const ownFiles = (): string[] => {
  const listed = readFileSync("dist/SHA256SUMS", "utf8").trim().split("\n");
  return ["", "SHA256SUMS", "service-worker.js", ...listed.map((line) => line.slice(66))];
};

const stores = (page: Page): Promise<string[]> =>
  page.evaluate(async () => {
    const databases = (await indexedDB.databases()).map((database) => String(database.name));
    const all = [...(await caches.keys()), ...Object.keys(localStorage), ...Object.keys(sessionStorage), ...databases];
    return [...all, document.cookie].filter((name) => name && !name.startsWith("unblend-app"));
  });

plainTest.describe("with the service worker", () => {
  plainTest.use({ serviceWorkers: "allow" });

  for (const [kind, path] of [
    ["a host that sets the headers", "/"],
    ["a plain host, under a sub-path", "/plain/"],
  ]) {
    plainTest(
      `on ${kind}, the examples fetch only the app's files, and run again offline`,
      async ({ page, context }) => {
        const [host, app, asked] = [new Host(), new App(page), [] as string[]];
        const site = (await host.start()) + path;
        context.on("request", (request) => asked.push(`${request.method()} ${request.url()}`));
        page.on("pageerror", (error) => asked.push(String(error)));
        await page.goto(site);
        await expect(page.getByText("Ready to work offline.")).toBeVisible();
        for (const workflow of WORKFLOWS) await app.runExample(workflow);
        expect(await stores(page)).toEqual([]);
        const allowed = (base: string): string[] => ownFiles().map((file) => `GET ${base}${file}`);
        expect(host.requests.filter((request) => !allowed(path).includes(request))).toEqual([]);
        expect(asked.filter((request) => !allowed(site).includes(request) && !request.startsWith("GET blob:"))).toEqual(
          [],
        );

        const { installabilityErrors } = await (await context.newCDPSession(page)).send("Page.getInstallabilityErrors");
        expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

        host.stop();
        await page.close();
        const offline = new App(await context.newPage());
        await offline.page.goto(site);
        for (const workflow of WORKFLOWS) await offline.runExample(workflow);
        await offline.go("spatial");
        await expect(offline.result).toContainText(/threads?, relaxed SIMD/);
      },
    );
  }

  plainTest(
    "an update waits until the tabs are closed, and never mixes with the old files",
    async ({ page, context }, info) => {
      const folder = info.outputPath("site");
      cpSync("dist", folder, { recursive: true });
      const [host, app] = [new Host(folder), new App(page)];
      const site = `${await host.start()}/plain/`;
      const colour = (tab: Page): Promise<string> => tab.locator("h1").evaluate((h1) => getComputedStyle(h1).color);
      await page.goto(site);
      await expect(page.getByText("Ready to work offline.")).toBeVisible();
      await app.runExample("Spatial");

      appendFileSync(`${folder}/style.css`, "h1 { color: rgb(1, 2, 3) }");
      execFileSync("scripts/seal-site.sh", [folder]);
      await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
      await expect(page.getByText("A new version is ready")).toBeVisible();
      await expect(app.result).toBeVisible();
      await page.reload();
      expect(await colour(page)).not.toBe("rgb(1, 2, 3)");

      await page.close();
      await expect(async () => {
        const tab = await context.newPage();
        await tab.goto(site);
        expect(await colour(tab).finally(() => tab.close())).toBe("rgb(1, 2, 3)");
      }).toPass({ timeout: 30_000 });
      host.stop();
    },
  );
});

plainTest("neither the page nor its worker can reach another origin", async ({ page }) => {
  const [other, app] = [new Host(), new App(page)];
  const address = `${await other.start()}/icon.svg`;
  await page.goto("plain/#spatial/example");
  await expect(app.result).toBeVisible();
  const reach = (url: string): Promise<boolean> =>
    fetch(url, { mode: "no-cors" }).then(
      () => true,
      () => false,
    );
  expect([await page.evaluate(reach, address), await (await app.worker()).evaluate(reach, address)]).toEqual([
    false,
    false,
  ]);
  expect(other.requests).toEqual([]);
  other.stop();
});

test("a project is stored in the browser only when asked, and one button erases it", async ({ app, page }) => {
  await app.loadFixtures();
  await app.run();
  expect(page.url()).toMatch(/\/#spatial$/);
  expect(await stores(page)).toEqual([]);
  await page.getByRole("combobox", { name: "Theme" }).selectOption("Dark");
  await app.go("project");
  await app.button("Keep the project here").click();
  await expect(page.getByText("This browser holds a project of yours.")).toBeVisible();

  await page.reload();
  await app.button("Open the kept project").click();
  await expect(page.getByText("The project is open, with results in Spatial.")).toBeVisible();
  await app.button("Erase all that is stored").click();
  await expect(page.getByText("This browser holds none of your data.")).toBeVisible();
  expect(await stores(page)).toEqual([]);
});
