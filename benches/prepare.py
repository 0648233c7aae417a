"""Times Prepare on simulated cells beside scanpy, from quality control to UMAP. Run it with `./dev bench-prepare`."""

import argparse
import os
import sys
from collections.abc import Callable

from timing import HERE, Figures, compare, into_a_folder, page, simulated_cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--skip", action="append", default=[], choices=["scanpy", "command", "chromium"])
    options = parser.parse_args()
    file = str(simulated_cells(options.cells))

    prepare = ["prepare", file, "--batch", "batch", "--keep-doublets", "--backend", "cpu"]
    contestants: dict[str, Callable[[], Figures]] = {
        "scanpy": lambda: into_a_folder([sys.executable, str(HERE / "prepare_scanpy.py"), file]),
        "Command": lambda: into_a_folder([os.environ["UNBLEND_COMMAND"], *prepare]),
        "Chromium": lambda: page(["prepare.spec.ts"], {"UNBLEND_BENCH_CELLS": file, "UNBLEND_BENCH_BATCH": "batch"}),
    }
    print(f"{options.cells:,} simulated cells.")
    compare({name: run for name, run in contestants.items() if name.lower() not in options.skip}, options.rounds)


if __name__ == "__main__":
    main()
