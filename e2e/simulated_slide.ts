// A simulated slide of any size, as a Matrix Market folder, for the reference in tests/fixtures/inputs.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { input } from "./app.js";

const COUNTS_PER_SPOT = 24;

const rows = (name: string) =>
  readFileSync(input(name), "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));

/** Spots on a square grid: B cells in the top left quarter, T cells in the rest of the top, macrophages below. */
export function simulateSlide(folder: string, side: number, nameAt = (x: number, y: number) => `x${x}y${y}`): string {
  const [cells, ...genes] = rows("tables/reference.csv");
  const typeOf = new Map(rows("tables/labels.csv").map(([cell, type]) => [cell, type]));
  // Each type's genes, each as often as that type's cells have counts of it.
  const [bCell, tCell, macrophage] = ["B cell", "T cell", "Macrophage"].map((type) =>
    genes.flatMap((row, gene) => {
      const total = row.reduce((sum, count, cell) => sum + (typeOf.get(cells[cell]) === type ? Number(count) : 0), 0);
      return Array<number>(total).fill(gene + 1);
    }),
  );
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const spots = Array.from({ length: side * side }, (_, spot) => [spot % side, Math.floor(spot / side)]);
  let entries = 0;
  const blocks = spots.map(([x, y], spot) => {
    const urn = y >= side / 2 ? macrophage : x < side / 2 ? bCell : tCell;
    const counts = new Map<number, number>();
    for (let draw = 0; draw < COUNTS_PER_SPOT; draw++) {
      const gene = urn[Math.floor(random() * urn.length)];
      counts.set(gene, (counts.get(gene) ?? 0) + 1);
    }
    entries += counts.size;
    return [...counts].map(([gene, count]) => `${gene} ${spot + 1} ${count}\n`).join("");
  });
  const files = {
    "matrix.mtx": `%%MatrixMarket matrix coordinate integer general\n${genes.length} ${spots.length} ${entries}\n${blocks.join("")}`,
    "features.tsv": genes.map(([name]) => `${name}\t${name}\n`).join(""),
    "barcodes.tsv": spots.map(([x, y]) => `${nameAt(x, y)}\n`).join(""),
    "positions.csv": "spot,x,y\n" + spots.map(([x, y]) => `${nameAt(x, y)},${x},${y}\n`).join(""),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
