"""Scores auto on cases beyond the scoreboard's. Run it with `./dev bench-cases`.

Types are removed from the STARmap reference in random orders, and slides are simulated by pooling the real cells of
other donors than the reference's.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import gaussian_filter

DATA = Path(__file__).resolve().parents[2] / "shared/data"
ORDERS = 10
SIDE = 20
CELLS_PER_SPOT = 10

Case = tuple[str, Path, Path, list[str], pd.DataFrame]

BLOOD = {"B cell": "B", "CD14+": "Monocyte", "NK cell": "NK", "T cell": "T", "CD4 T": "T", "CD8 T": "T"}
MARROW = {
    "Progenitor": ["HSC", "HSC-like", "Prog", "Prog-like"],
    "GMP": ["GMP", "GMP-like"],
    "Monocyte": ["Mono", "Mono-like", "ProMono", "ProMono-like"],
    "cDC": ["cDC", "cDC-like"],
    "T and NK": ["T", "CTL", "NK"],
    "B": ["B", "Plasma"],
    "Erythroid": ["earlyEry", "lateEry"],
}


def cells_of(path: str, names: dict[str, str], wanted: list[str]) -> anndata.AnnData:
    cells = anndata.read_h5ad(DATA / path)
    cells.obs["cell_type"] = [names.get(name, name) for name in cells.obs["cell_type"]]
    return cells[cells.obs["cell_type"].isin(wanted)].copy()


def pool(cells: anndata.AnnData, path: Path) -> pd.DataFrame:
    """Writes a slide whose spots draw cells from smooth random fields, and returns its true fractions."""
    rng = np.random.default_rng(0)
    types = sorted(set(cells.obs["cell_type"]))
    fields = np.array([gaussian_filter(rng.normal(size=(SIDE, SIDE)), 2).ravel() for _ in types]).T
    odds = np.exp(1.5 * (fields - fields.mean(axis=0)) / fields.std(axis=0))
    numbers = rng.multinomial(CELLS_PER_SPOT, odds / odds.sum(axis=1, keepdims=True))
    members = sparse.lil_matrix((SIDE**2, cells.n_obs))
    for (spot, column), number in np.ndenumerate(numbers):
        members[spot, rng.choice(np.flatnonzero(cells.obs["cell_type"] == types[column]), number, replace=False)] = 1
    counts = sparse.csr_matrix(members @ cells.X, dtype=np.float32)
    counts.data = rng.binomial(counts.data.astype(int), 0.15).astype(np.float32)
    spots = [f"spot{spot}" for spot in range(SIDE**2)]
    slide = anndata.AnnData(counts, obs=pd.DataFrame(index=spots), var=cells.var[[]])
    slide.obsm["spatial"] = np.argwhere(np.ones((SIDE, SIDE))).astype(float)
    slide.write_h5ad(path)
    return pd.DataFrame(numbers / CELLS_PER_SPOT, spots, types)


def removals() -> Iterator[Case]:
    pack = DATA / "spatial/starmap_cortex"
    truth = pd.read_csv(pack / "truth.csv", index_col=0)
    for order in range(ORDERS):
        types = list(np.random.default_rng(100 + order).permutation(truth.columns))
        for removed in range(1, 9):
            yield (
                "STARmap, 1 to 8 types removed",
                pack / "reference.h5ad",
                pack / "spatial.h5ad",
                types[removed:],
                truth,
            )


def pooled(folder: Path) -> Iterator[Case]:
    marrow_names = {name: group for group, names in MARROW.items() for name in names}
    marrow = cells_of("cells/aml_van_galen/cells.h5ad", marrow_names, list(MARROW))
    is_reference = marrow.obs["donor"].isin(sorted(set(marrow.obs["donor"]))[1::2])
    blood = ["B", "Monocyte", "NK", "T"]
    tissues = {
        "leukaemic marrow": (marrow[is_reference].copy(), marrow[~is_reference].copy(), ["B", "T and NK"]),
        "blood": (
            cells_of("bulk/pbmc_monaco/reference.h5ad", BLOOD, blood),
            cells_of("cells/pbmc_sorted/cells.h5ad", BLOOD, blood),
            ["NK", "T"],
        ),
    }
    for name, (cells, donors, lymphocytes) in tissues.items():
        reference, slide = folder / "reference.h5ad", folder / "slide.h5ad"
        cells.write_h5ad(reference)
        truth = pool(donors, slide)
        types = list(truth.columns)
        yield f"{name}, complete", reference, slide, types, truth
        for removed in types:
            yield f"{name}, each type removed", reference, slide, [kept for kept in types if kept != removed], truth
        yield f"{name}, two types kept", reference, slide, lymphocytes, truth


def score(case: Case, folder: Path) -> dict[str, object]:
    name, reference, slide, kept, truth = case
    (folder / "kept.txt").write_text("\n".join(kept))
    line = [os.environ["UNBLEND_COMMAND"], "spatial", "--label", "cell_type", "--out", f"{folder}/out"]
    line += ["--reference", str(reference), "--slide", str(slide), "--keep-types", f"{folder}/kept.txt"]
    subprocess.run(line, check=True, capture_output=True)
    truth = truth[kept].assign(Others=truth.drop(columns=kept).sum(axis=1)).clip(upper=1)
    fractions, intervals = (
        pd.read_csv(folder / f"out/{file}.csv", index_col=0).loc[truth.index] for file in ("fractions", "intervals")
    )
    lower, upper = (intervals[[f"{column} {end}" for column in truth]].to_numpy() for end in ("lower", "upper"))
    return {
        "case": name,
        "r": fractions[kept].corrwith(truth[kept]).mean(),
        "rmse": ((fractions - truth) ** 2).to_numpy().mean() ** 0.5,
        "error": abs(fractions["Others"].mean() - truth["Others"].mean()),
        "coverage": ((lower <= truth.to_numpy()) & (truth.to_numpy() <= upper)).mean(),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        scores = pd.DataFrame([score(case, folder) for cases in (removals(), pooled(folder)) for case in cases])
    print("| case | runs | r | RMSE | error of `Others`: mean | worst | within 0.12 | coverage |" + "\n|" + "---|" * 8)
    for name, runs in scores.groupby("case", sort=False):
        figures = f"{runs.r.mean():.2f} | {runs.rmse.mean():.2f} | {runs.error.mean():.2f} | {runs.error.max():.2f}"
        print(f"| {name} | {len(runs)} | {figures} | {(runs.error <= 0.12).sum()} | {runs.coverage.mean():.0%} |")


if __name__ == "__main__":
    main()
