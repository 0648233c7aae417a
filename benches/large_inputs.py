"""Simulates references larger than the browser's memory, and maps a slide with each in Chromium.

Run it with `./dev bench-large`. It needs about 7 GB of disk, in a temporary folder unless one is given.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import anndata as ad
import h5py
import numpy as np
import pandas as pd
from scipy import io, sparse

GENES, TYPES, BLOCK, BLOCKS = 12_500, 8, 5_000, 100


def simulate(folder: Path) -> None:
    """The atlas repeats one block of cells under new names, which is as much work to read."""
    rng = np.random.default_rng(1)
    profiles = rng.lognormal(0, 1, GENES) * np.where(rng.random((TYPES, GENES)) < 0.01, 12, 1)
    profiles /= profiles.sum(1, keepdims=True)
    block = sparse.csr_matrix(rng.poisson(profiles[np.arange(BLOCK) % TYPES] * 1_400).astype(np.float32))
    var = pd.DataFrame(index=[f"SIM{gene}" for gene in range(GENES)])

    mixtures = rng.dirichlet(np.full(TYPES, 0.5), 900)
    slide = ad.AnnData(sparse.csr_matrix(rng.poisson(mixtures @ profiles * 5_000).astype(np.float32)), var=var)
    slide.obsm["spatial"] = np.array(divmod(np.arange(900), 30)).T
    slide.write_h5ad(folder / "slide.h5ad")

    cells = np.arange(BLOCK * BLOCKS)
    obs = pd.DataFrame({"cell_type": pd.Categorical(cells % TYPES)}, index=[f"cell{cell}" for cell in cells])
    ad.AnnData(obs=obs, var=var).write_h5ad(folder / "atlas.h5ad")
    with h5py.File(folder / "atlas.h5ad", "r+") as file:
        matrix = file.create_group("X")
        matrix.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (len(obs), GENES)})
        matrix["indptr"] = np.append(0, np.tile(np.diff(block.indptr), BLOCKS).astype(np.int64).cumsum())
        for name, values in (("data", block.data), ("indices", block.indices)):
            array = matrix.create_dataset(name, (block.nnz * BLOCKS,), values.dtype, chunks=(1 << 18,))
            for start in range(0, len(array), block.nnz):
                array[start : start + block.nnz] = values

    io.mmwrite(folder / "block.mtx", block.T)
    subprocess.run(["Rscript", Path(__file__).with_name("large_seurat.R"), folder], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="where to keep the simulated files between runs")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (parser.parse_args().folder or Path(temporary)).resolve()
        if not (folder / "seurat.rds").exists():
            folder.mkdir(exist_ok=True)
            simulate(folder)
        environment = os.environ | {"UNBLEND_BENCH": str(folder)}
        subprocess.run(["npx", "playwright", "test", "large_inputs.spec"], env=environment, check=True)


if __name__ == "__main__":
    main()
