// Loads the fastest build of the engine that this browser and host allow, and starts it.

/**
 * @typedef {object} Engine
 * @property {() => Promise<unknown>} default
 * @property {(site: string) => void} serve
 * @property {(threads: number) => Promise<void>} initThreadPool Only in the build with threads.
 */

// Beyond this, a training step has too few blocks to share out.
const MOST_THREADS = 16;

/**
 * @param {"threads" | "plain"} build
 * @returns {Promise<Engine>}
 */
async function load(build) {
  /** @type {Engine} */
  const engine = await import(new URL(`engine/${build}/worker.js`, import.meta.url).href);
  await engine.default();
  return engine;
}

/** @returns {Promise<Engine>} */
async function loadFastest() {
  if (self.crossOriginIsolated) {
    try {
      const engine = await load("threads");
      await engine.initThreadPool(Math.min(navigator.hardwareConcurrency, MOST_THREADS));
      return engine;
    } catch (error) {
      // A browser without relaxed SIMD cannot compile this build.
      console.warn("Starting without threads:", error);
    }
  }
  return load("plain");
}

// The page hears of errors, but not of rejections, which is how a trap in a job arrives.
self.addEventListener("unhandledrejection", (event) => {
  reportError(event.reason);
});

void loadFastest().then((engine) => {
  engine.serve(new URL(".", import.meta.url).href);
});

export {};
