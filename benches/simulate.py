"""Simulates an input of the benchmarks, from a fixed seed: simulate.py KIND SIZE PATH.

All are of one tissue: 16 types of very unequal size, 20 gene programmes that vary within them, and 20,000 genes that
bear human symbols but have random levels. The reference lacks four of the types.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import anndata as ad
import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, sparse

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

GENES, TYPES, PROGRAMMES, BATCHES = 20_000, 16, 20, 4
MISSING = [1, 5, 9, 13]
MITOCHONDRIAL = [f"MT-{name}" for name in ("ATP6", "CO1", "CO2", "CO3", "CYB", "ND1", "ND2", "ND4")]
# Each profile becomes a table of so many genes, from which a count is one look-up.
TABLE = 1 << 18
COUNTS_AT_ONCE = 10_000_000


class Tissue:
    def __init__(self) -> None:
        self.rng = rng = np.random.default_rng(1)
        table = pd.read_csv(Path(__file__).parents[1] / "assets/genes.tsv.gz", sep="\t", header=None, usecols=[0, 2])
        human = table[2][table[0] == "human"].drop_duplicates()
        plain = human[~human.str.contains(r"-|^(?:MIR|LINC|RN|SNOR|RP[LS]\d+P)")]
        self.genes = MITOCHONDRIAL + list(rng.choice(plain, GENES - len(MITOCHONDRIAL), replace=False))
        shape = (TYPES + PROGRAMMES, GENES)
        raised = np.where(rng.random(shape) < 0.015, rng.lognormal(2.3, 0.7, shape), 1)
        self.levels = rng.lognormal(0, 1.8, GENES) * raised
        self.programmes_of_type = rng.random((TYPES, PROGRAMMES)) < 0.3
        self.abundance = 0.75 ** np.arange(TYPES)

    def profiles(self, bias: float) -> Floats:
        """Sources (types, then programmes) by genes, as a batch or platform of this bias sees them."""
        levels = self.levels * self.rng.lognormal(0, bias, GENES)
        levels[:, : len(MITOCHONDRIAL)] = 0.04 * levels.sum(1, keepdims=True) / len(MITOCHONDRIAL)
        return np.asarray(levels / levels.sum(1, keepdims=True))

    def sources(self, shares: Floats) -> Floats:
        active = self.rng.gamma(0.6, 0.2, (len(shares), PROGRAMMES)) * (shares @ self.programmes_of_type)
        weights = np.hstack([shares, active])
        return np.asarray(weights / weights.sum(1, keepdims=True))

    def counts(self, shares: Floats, depth: int, batches: Integers, bias: float) -> sparse.csr_matrix:
        """A row for each row of the types' shares."""
        rng, places = self.rng, (np.arange(TABLE) + 0.5) / TABLE
        profiles = np.vstack([self.profiles(bias) for _ in range(batches.max() + 1)])
        lookup = np.concatenate([row.cumsum().searchsorted(places).astype(np.int16) for row in profiles])
        blocks, step = [], COUNTS_AT_ONCE // depth
        for start in range(0, len(shares), step):
            weights = self.sources(shares[start : start + step])
            rows, sources = weights.shape
            totals = rng.lognormal(np.log(depth), 0.5, rows).astype(int)
            tables = (batches[start : start + step, None] * sources + np.arange(sources)).astype(np.int32) * TABLE
            drawn = np.repeat(tables.ravel(), rng.multinomial(totals, weights).ravel())
            drawn += rng.integers(TABLE, size=len(drawn), dtype=np.int32)
            firsts = np.arange(rows + 1, dtype=np.int32) * GENES
            found, times = np.unique(np.repeat(firsts[:-1], totals) + lookup[drawn], return_counts=True)
            parts = (times.astype(np.float32), found % GENES, found.searchsorted(firsts))
            blocks.append(sparse.csr_matrix(parts, (rows, GENES)))
        return sparse.vstack(blocks, format="csr")

    def cells(self, abundance: Floats, count: int, batches: int, column: str) -> ad.AnnData:
        types = self.rng.choice(TYPES, count, p=abundance / abundance.sum())
        batch = self.rng.integers(batches, size=count)
        columns = {"batch": [f"batch {at + 1}" for at in batch], column: [f"type {at + 1}" for at in types]}
        obs = pd.DataFrame(columns, index=[f"cell{cell}" for cell in range(count)], dtype="category")
        return ad.AnnData(self.counts(np.eye(TYPES)[types], 3_000, batch, 0.25), obs, pd.DataFrame(index=self.genes))

    def section(self, count: int, depth: int, name: str, grain: float) -> ad.AnnData:
        """A square grid, on which each type lies in patches about `grain` places across."""
        side = int(np.ceil(count**0.5))
        rows, columns = np.divmod(np.arange(count), side)
        fields = ndimage.gaussian_filter(self.rng.normal(size=(side, side, TYPES)), (grain, grain, 0), mode="wrap")
        shares = np.exp(2 * fields[rows, columns] / fields.std()) * self.abundance**0.5
        counts = self.counts(shares / shares.sum(1, keepdims=True), depth, np.zeros(count, int), 0.5)
        obs = pd.DataFrame(index=[name.format(*place) for place in zip(rows, columns, strict=True)])
        positions = np.column_stack([columns, rows]) * 30.0
        return ad.AnnData(counts, obs, pd.DataFrame(index=self.genes), obsm={"spatial": positions})

    def bins(self, count: int) -> ad.AnnData:
        return self.section(count, 200, "s_008um_{:05}_{:05}-1", 12)


def cells(tissue: Tissue, size: int, path: Path) -> None:
    tissue.cells(tissue.abundance, size, BATCHES, "simulated_as").write_h5ad(path)


def reference(tissue: Tissue, size: int, path: Path) -> None:
    abundance = np.where(np.isin(np.arange(TYPES), MISSING), 0, tissue.abundance**0.5)
    tissue.cells(abundance, size, 1, "cell_type").write_h5ad(path)


def spots(tissue: Tissue, size: int, path: Path) -> None:
    tissue.section(size, 5_000, "spot{}_{}", 3).write_h5ad(path)


def bins(tissue: Tissue, size: int, path: Path) -> None:
    tissue.bins(size).write_h5ad(path)


def space_ranger(tissue: Tissue, size: int, path: Path) -> None:
    """The same bins, laid out and compressed as in Space Ranger's `outs`."""
    data, folder = tissue.bins(size), path / "binned_outputs/square_008um"
    (folder / "spatial").mkdir(parents=True, exist_ok=True)
    with h5py.File(folder / "filtered_feature_bc_matrix.h5", "w") as file:
        arrays = {"data": data.X.data.astype(np.int32), "indices": data.X.indices.astype(np.int64)}
        arrays |= {"indptr": data.X.indptr.astype(np.int64), "barcodes": np.array(data.obs_names, dtype="S")}
        arrays |= {f"features/{key}": np.array(tissue.genes, dtype="S") for key in ("id", "name")}
        for name, values in (arrays | {"shape": np.array(data.shape[::-1])}).items():
            chunks = (min(len(values), 80_000),)
            file.create_dataset(f"matrix/{name}", data=values, chunks=chunks, compression=1, shuffle=True)
    x, y = data.obsm["spatial"].T
    columns = {"barcode": data.obs_names, "in_tissue": 1, "array_row": y // 30, "array_col": x // 30}
    positions = pd.DataFrame(columns | {"pxl_row_in_fullres": y, "pxl_col_in_fullres": x})
    positions.to_parquet(folder / "spatial/tissue_positions.parquet", index=False)
    Image.new("RGB", (6_000, 6_000), "pink").save(folder / "spatial/tissue_hires_image.png")
    (folder / "spatial/scalefactors_json.json").write_text(json.dumps({"tissue_hires_scalef": 6_000 / x.max()}))


def cohort(tissue: Tissue, size: int, path: Path) -> None:
    means = tissue.sources(tissue.rng.dirichlet(8 * tissue.abundance**0.5, size)) @ tissue.profiles(0.5)
    counts = tissue.rng.poisson(2e7 * means * tissue.rng.lognormal(0, 0.2, means.shape))
    pd.DataFrame(counts.T, tissue.genes, [f"sample{at}" for at in range(size)]).to_csv(path, index_label="gene")


def main() -> None:
    kinds: list[Callable[[Tissue, int, Path], None]] = [cells, reference, spots, bins, space_ranger, cohort]
    kind, size, path = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_stem("unfinished")
    {write.__name__: write for write in kinds}[kind](Tissue(), size, unfinished)
    shutil.rmtree(path, ignore_errors=True)
    unfinished.replace(path)


if __name__ == "__main__":
    main()
