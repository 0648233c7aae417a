"""Prepare's steps from quality control to UMAP in scanpy, with Prepare's settings, for `./dev bench`.

Where scanpy offers a choice it takes the quicker: igraph's Leiden with two iterations, and PCA from the covariance.
It writes tables alone, and leaves out the labelling, figures and reference that the command also makes.
"""

import argparse
import os
import time
from pathlib import Path

import harmonypy
import scanpy as sc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    sc.settings.n_jobs = len(os.sched_getaffinity(0))
    times = {"start": time.perf_counter()}

    data = sc.read_h5ad(options.file)
    data.var["mt"] = data.var_names.str.startswith("MT-")
    sc.pp.calculate_qc_metrics(data, qc_vars=["mt"], percent_top=None, log1p=False, inplace=True)
    data = data[data.obs["n_genes_by_counts"].between(200, 6_000) & (data.obs["pct_counts_mt"] <= 10)].copy()
    times["reading and quality"] = time.perf_counter()

    sc.pp.highly_variable_genes(data, flavor="seurat_v3", n_top_genes=2_000)
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    variable = data[:, data.var["highly_variable"]].copy()
    sc.pp.scale(variable, max_value=10)
    sc.pp.pca(variable, n_comps=30, svd_solver="covariance_eigh")
    times["genes and components"] = time.perf_counter()

    data.obsm["X_harmony"] = harmonypy.run_harmony(variable.obsm["X_pca"], data.obs, "batch", verbose=False).Z_corr
    del variable
    times["Harmony"] = time.perf_counter()
    sc.pp.neighbors(data, n_neighbors=20, use_rep="X_harmony")
    times["neighbours"] = time.perf_counter()
    sc.tl.leiden(data, resolution=0.5, flavor="igraph", n_iterations=2, directed=False)
    times["clusters"] = time.perf_counter()
    sc.tl.umap(data, min_dist=0.3)
    times["UMAP"] = time.perf_counter()
    sc.tl.rank_genes_groups(data, "leiden", method="wilcoxon", n_genes=100)
    times["markers"] = time.perf_counter()

    data.obs[["umap_1", "umap_2"]] = data.obsm["X_umap"]
    data.obs.to_csv(options.out / "cells.csv")
    sc.get.rank_genes_groups_df(data, None).to_csv(options.out / "markers.csv")
    steps = zip(list(times.items())[1:], times.values(), strict=False)
    print("scanpy:", ", ".join(f"{step} {end - start:.1f} s" for (step, end), start in steps))


if __name__ == "__main__":
    main()
