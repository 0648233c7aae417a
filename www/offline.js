// The page's side of the service worker, which keeps the app for offline use and allows threads on any host.

/** On a first visit, the page waits this long for the service worker before it goes on without threads. */
const PATIENCE_MS = 4000;

/**
 * Reloads the page once if threads need that, which is before it takes any file.
 * @param {(text: string) => void} say
 * @returns {Promise<() => void>} Fetches the rest of the app. Call it once the page has what it needs.
 */
export async function prepareForOffline(say) {
  try {
    const workers = navigator.serviceWorker;
    const registration = await workers.register("service-worker.js");
    const sayIfOutdated = () => {
      if (!registration.waiting || !workers.controller) return false;
      say("A new version is ready, and starts once all of Unblend's tabs have been closed.");
      return true;
    };
    registration.addEventListener("updatefound", () => {
      registration.installing?.addEventListener("statechange", sayIfOutdated);
    });
    workers.onmessage = () => sayIfOutdated() || say("Ready to work offline.");

    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    const isActive = await Promise.race([workers.ready, new Promise((late) => setTimeout(late, PATIENCE_MS))]);
    if (isActive && !crossOriginIsolated && visit.type !== "reload") {
      location.reload();
      await new Promise(() => undefined);
    }
    return () => void workers.ready.then(({ active }) => active?.postMessage("cache"));
  } catch {
    // Service workers need HTTPS, and some private windows forbid them. The app works online without one.
    return () => undefined;
  }
}
