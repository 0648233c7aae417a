"""What the speed benchmarks share: their inputs, and the timing of a process or of the page. It needs Linux."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared"
PACK = SHARED / "data/spatial/dlpfc_151673"
INPUTS = ["--reference", f"{PACK}/reference.h5ad", "--slide", f"{PACK}/spatial.h5ad"]
INPUTS += ["--keep-types", f"{PACK}/sorted_types.txt"]

Figures = dict[str, float]


def process(line: list[str], environment: dict[str, str]) -> Figures:
    start = time.perf_counter()
    child = subprocess.Popen(line, env=os.environ | environment, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(line)}")
    return {"whole": time.perf_counter() - start, "megabytes": usage.ru_maxrss * 1024 / 1e6}


def command(options: list[str], environment: dict[str, str]) -> Figures:
    with tempfile.TemporaryDirectory() as out:
        figures = process([os.environ["UNBLEND_COMMAND"], "spatial", *INPUTS, "--out", out, *options], environment)
        record = json.loads(Path(out, "run.json").read_text())
    if "gpu" in options and not record["trained_on"].startswith("GPU"):
        raise SystemExit(" ".join(record["notes"]))
    return figures | {"training": record["training_seconds"]}


def page(spec: list[str], environment: dict[str, str]) -> Figures:
    with tempfile.NamedTemporaryFile("r") as file:
        environment = os.environ | environment | {"UNBLEND_BENCH": file.name}
        subprocess.run(["npx", "playwright", "test", *spec], env=environment, check=True, stdout=sys.stderr)
        figures: Figures = json.load(file)
    return figures


def chromium(method: str) -> Figures:
    return page(["chromium.spec", "--grep", method], {})


def simulated_cells(cells: int) -> Path:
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


def compare(contestants: Mapping[str, Callable[[], Figures]], rounds: int) -> None:
    """Runs them in turn, and prints their medians against the first one's."""
    runs = [{name: run() for name, run in contestants.items()} for _ in range(rounds)]
    seconds, megabytes = (
        {name: median(run[name][figure] for run in runs) for name in contestants} for figure in ("whole", "megabytes")
    )
    peer = next(iter(contestants))
    print(f"Medians of {rounds}.\n\n| run | whole run | speed against {peer} | peak memory |\n|---|---|---|---|")
    for name, own in seconds.items():
        print(f"| {name} | {own:.2f} s | {seconds[peer] / own:.1f} x | {megabytes[name]:,.0f} MB |")
