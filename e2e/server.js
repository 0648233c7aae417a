// Serves a built site for the tests: at the root with the headers that threads need, and under /plain/ without.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** @param {string} folder */
export function siteServer(folder) {
  return createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const path = pathname.replace(/^\/plain\//, "/").replace(/\/$/, "/index.html");
    const headers = { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" };
    readFile(folder + path).then(
      (body) =>
        response.writeHead(200, pathname.startsWith("/plain/") ? headers : { ...headers, ...ISOLATION }).end(body),
      () => response.writeHead(404).end(),
    );
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) siteServer("dist").listen(Number(process.argv[2]), "127.0.0.1");
