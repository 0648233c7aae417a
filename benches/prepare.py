"""Times Prepare on simulated cells beside scanpy, from quality control to UMAP. Run it with `./dev bench-prepare`."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from timing import Figures, page, process

HERE = Path(__file__).resolve().parent


def simulated(cells: int) -> Path:
    """Made in a process of its own, whose memory would otherwise count towards every contestant's peak."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    file = Path(os.environ.get("UNBLEND_CACHE") or caches / "unblend") / f"simulated/cells_{cells}.h5ad"
    script = HERE / "prepare_cells.py"
    if not file.exists() or file.stat().st_mtime < script.stat().st_mtime:
        subprocess.run([sys.executable, script, str(cells), file], check=True)
    return file


def into_a_folder(line: list[str]) -> Figures:
    with tempfile.TemporaryDirectory() as out:
        return process([*line, "--out", out], {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--skip", action="append", default=[], choices=["scanpy", "command", "chromium"])
    options = parser.parse_args()
    file = str(simulated(options.cells))

    prepare = ["prepare", file, "--batch", "batch", "--keep-doublets", "--backend", "cpu"]
    contestants: dict[str, Callable[[], Figures]] = {
        "scanpy": lambda: into_a_folder([sys.executable, str(HERE / "prepare_scanpy.py"), file]),
        "Command": lambda: into_a_folder([os.environ["UNBLEND_COMMAND"], *prepare]),
        "Chromium": lambda: page(["prepare.spec.ts"], {"UNBLEND_BENCH_CELLS": file, "UNBLEND_BENCH_BATCH": "batch"}),
    }
    contestants = {name: run for name, run in contestants.items() if name.lower() not in options.skip}
    rounds = [{name: run() for name, run in contestants.items()} for _ in range(options.rounds)]

    def typical(name: str, figure: str) -> float:
        return median(runs[name][figure] for runs in rounds)

    print(f"{options.cells:,} simulated cells; medians of {options.rounds}.\n")
    print("| run | whole run | speed against scanpy | peak memory |\n|---|---|---|---|")
    for name in contestants:
        speed = f"{typical('scanpy', 'whole') / typical(name, 'whole'):.1f} x" if "scanpy" in contestants else ""
        print(f"| {name} | {typical(name, 'whole'):.1f} s | {speed} | {typical(name, 'megabytes'):.0f} MB |")


if __name__ == "__main__":
    main()
