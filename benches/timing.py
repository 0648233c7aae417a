"""What the speed benchmarks share: the slide, and the timing of a process or of the page. It needs Linux."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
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
