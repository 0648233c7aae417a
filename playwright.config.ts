import { defineConfig } from "@playwright/test";

const port = process.env.UNBLEND_TEST_PORT ?? "8437";

export default defineConfig({
  // `./dev bench` asks for the benchmarks by setting this.
  testDir: process.env.UNBLEND_BENCH ? "benches" : "e2e",
  // A run uses every core.
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    baseURL: `http://127.0.0.1:${port}/`,
    viewport: { width: 1280, height: 900 },
    actionTimeout: 30_000,
    // It would fetch the whole app for each test. Its own tests allow it.
    serviceWorkers: "block",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
      // The first gives a software adapter where there is no GPU.
      args: ["--enable-unsafe-webgpu", "--disable-background-networking", "--disable-component-update"],
    },
  },
  webServer: { command: `node e2e/server.js ${port}`, url: `http://127.0.0.1:${port}/` },
});
