"""Simulates droplet counts for benches/prepare.py: prepare_cells.py CELLS FILE.

There are 16 types of very unequal size, 20 gene programmes that vary within them, and 4 batches. A cell has about
1,400 of 20,000 genes. The genes bear human symbols, but their levels are random.
"""

import sys
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

GENES, TYPES, PROGRAMMES, BATCHES = 20_000, 16, 20, 4
MITOCHONDRIAL = [f"MT-{name}" for name in ("ATP6", "CO1", "CO2", "CO3", "CYB", "ND1", "ND2", "ND4")]
# Each profile becomes a table of so many genes, from which a count is one look-up.
TABLE = 1 << 18


def symbols(rng: np.random.Generator) -> list[str]:
    table = pd.read_csv(Path(__file__).parents[1] / "assets/genes.tsv.gz", sep="\t", header=None, usecols=[0, 2])
    human = table[2][table[0] == "human"].drop_duplicates()
    plain = human[~human.str.contains(r"-|^(?:MIR|LINC|RN|SNOR|RP[LS]\d+P)")]
    return MITOCHONDRIAL + list(rng.choice(plain, GENES - len(MITOCHONDRIAL), replace=False))


def profiles(rng: np.random.Generator) -> NDArray[np.float64]:
    """Batches by sources (types, then programmes) by genes."""
    shape = (TYPES + PROGRAMMES, GENES)
    raised = np.where(rng.random(shape) < 0.015, rng.lognormal(2.3, 0.7, shape), 1)
    levels = rng.lognormal(0, 1.8, GENES) * raised * rng.lognormal(0, 0.25, (BATCHES, 1, GENES))
    levels[..., : len(MITOCHONDRIAL)] = 0.04 * levels.sum(2, keepdims=True) / len(MITOCHONDRIAL)
    return np.asarray(levels / levels.sum(2, keepdims=True))


def simulate(cells: int) -> ad.AnnData:
    rng = np.random.default_rng(1)
    names, places = symbols(rng), (np.arange(TABLE) + 0.5) / TABLE
    tables = [[row.cumsum().searchsorted(places).astype(np.int16) for row in batch] for batch in profiles(rng)]
    lookups = np.array(tables).reshape(BATCHES, -1)
    sizes = 0.75 ** np.arange(TYPES)
    types, batches = rng.choice(TYPES, cells, p=sizes / sizes.sum()), rng.integers(BATCHES, size=cells)

    weights = np.zeros((cells, TYPES + PROGRAMMES))
    weights[np.arange(cells), types] = 1
    weights[:, TYPES:] = rng.gamma(0.6, 0.2, (cells, PROGRAMMES)) * (rng.random((TYPES, PROGRAMMES)) < 0.3)[types]
    totals = rng.lognormal(np.log(3_000), 0.5, cells).astype(int)
    from_source = rng.multinomial(totals, weights / weights.sum(1, keepdims=True))
    starts, genes, counts = np.arange(TYPES + PROGRAMMES) * TABLE, [], []
    for batch, total, shares in zip(batches, totals, from_source, strict=True):
        drawn = lookups[batch][np.repeat(starts, shares) + rng.integers(TABLE, size=total)]
        found, times = np.unique(drawn.astype(np.int32), return_counts=True)
        genes.append(found)
        counts.append(times.astype(np.float32))

    ends = np.cumsum([0, *map(len, genes)])
    matrix = sparse.csr_matrix((np.concatenate(counts), np.concatenate(genes), ends), (cells, GENES))
    columns = {"batch": [f"batch {at + 1}" for at in batches], "simulated_as": [f"type {at + 1}" for at in types]}
    obs = pd.DataFrame(columns, index=[f"cell{cell}" for cell in range(cells)], dtype="category")
    return ad.AnnData(matrix, obs=obs, var=pd.DataFrame(index=names))


def main() -> None:
    file = Path(sys.argv[2])
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(".part.h5ad")
    simulate(int(sys.argv[1])).write_h5ad(unfinished)
    unfinished.replace(file)


if __name__ == "__main__":
    main()
