// Loads the page's WebAssembly.

try {
  /** @type {{ default: () => Promise<unknown> }} */
  const page = await import(new URL("page.js", import.meta.url).href);
  await page.default();
} catch (error) {
  document.body.textContent = `Unblend could not start (${String(error)}). Reload the page, or try a newer browser.`;
}

export {};
