// Serves one version of the app from a cache, with the headers that threads need. It never sees a user's data.
//
// Every file is checked against its version's list before it is used. A new version is cached whole beside the old
// one, and takes over only when no tab uses that any more.

/** The SHA-256 of SHA256SUMS. `./dev build` fills it in; without it, nothing is cached. */
const VERSION = "";
const LIST = "SHA256SUMS";

/**
 * The parts of a service worker's scope that are used here. TypeScript cannot load its types beside a page's.
 * @typedef {{ waitUntil(work: Promise<unknown>): void }} Lasting
 * @typedef {Lasting & { request: Request, respondWith(response: Promise<Response>): void }} Fetching
 * @typedef {object} Scope
 * @property {ServiceWorkerRegistration} registration
 * @property {{ claim(): Promise<void> }} clients
 * @property {(event: Lasting) => void} oninstall
 * @property {(event: Lasting) => void} onactivate
 * @property {(event: Lasting & { source: MessagePort }) => void} onmessage
 * @property {(event: Fetching) => void} onfetch
 */
const scope = /** @type {Scope} */ (/** @type {unknown} */ (self));
const site = scope.registration.scope;
// One origin may host several copies of the app.
const family = `unblend-app ${site} `;

/**
 * @param {string} path
 * @param {string} sha256
 * @returns {Promise<Response>}
 */
async function cached(path, sha256) {
  const cache = await caches.open(family + VERSION);
  const kept = await cache.match(site + path);
  if (kept) return kept;
  const fetched = await fetch(site + path, { cache: "no-cache" });
  const body = await fetched.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
  if (Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") !== sha256) {
    throw new Error(`${path} is of another version`);
  }
  // Some hosts do not know the type of WebAssembly.
  const type = path.endsWith(".wasm") ? "application/wasm" : (fetched.headers.get("Content-Type") ?? "");
  const response = new Response(body, { headers: { "Content-Type": type } });
  // With a full disk, the app still works online.
  await cache.put(site + path, response.clone()).catch(() => undefined);
  return response;
}

/** @returns {Promise<Map<string, string>>} Each file's SHA-256, by its path. */
async function files() {
  if (!VERSION) return new Map();
  const lines = (await (await cached(LIST, VERSION)).text()).trim().split("\n");
  return new Map(lines.map((line) => [line.slice(66), line.slice(0, 64)]));
}

/** @returns {Promise<boolean>} Whether the app is now cached whole. */
async function cacheAll() {
  const all = await files();
  for (const [path, sha256] of all) await cached(path, sha256);
  return all.size > 0 && (await (await caches.open(family + VERSION)).keys()).length > all.size;
}

/** @param {Request} request */
async function answer(request) {
  const path = new URL(request.url).pathname.slice(new URL(site).pathname.length) || "index.html";
  const sha256 = (await files()).get(path);
  const response = await (sha256 ? cached(path, sha256) : fetch(request));
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, headers });
}

async function takeOver() {
  for (const name of await caches.keys()) {
    if (name.startsWith(family) && name !== family + VERSION) await caches.delete(name);
  }
  await scope.clients.claim();
}

/** @param {Lasting} event */
scope.oninstall = (event) => {
  // The first version starts at once with the page alone, so that threads do not wait for the whole app.
  const start = async () => cached("index.html", (await files()).get("index.html") ?? "");
  if (VERSION) event.waitUntil(scope.registration.active ? cacheAll() : start());
};
/** @param {Lasting} event */
scope.onactivate = (event) => {
  event.waitUntil(takeOver());
};
/** @param {Lasting & { source: MessagePort }} event */
scope.onmessage = (event) => {
  event.waitUntil(cacheAll().then((isWhole) => isWhole && event.source.postMessage("cached")));
};
/** @param {Fetching} event */
scope.onfetch = (event) => {
  // The content security policy forbids other origins already. This also stops any upload to the app's own host.
  const isOwn = event.request.method === "GET" && event.request.url.startsWith(site);
  event.respondWith(isOwn ? answer(event.request) : Promise.resolve(Response.error()));
};
