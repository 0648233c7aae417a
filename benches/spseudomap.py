"""Times spSeudoMap on dlpfc_151673 beside the same training in PyTorch. Run it with `./dev bench`, on Linux."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
PACK = SHARED / "data/spatial/dlpfc_151673"

Figures = dict[str, float]


def pytorch() -> Figures:
    output = subprocess.check_output([sys.executable, SHARED / "tools/time_network.py"], text=True)
    return {"training": float(output)}


def command(options: list[str], environment: dict[str, str]) -> Figures:
    with tempfile.TemporaryDirectory() as out:
        line = [os.environ["UNBLEND_COMMAND"], "spatial", "--preset", "brain", "--out", out, *options]
        line += ["--reference", f"{PACK}/reference.h5ad", "--slide", f"{PACK}/spatial.h5ad"]
        line += ["--keep-types", f"{PACK}/sorted_types.txt"]
        start = time.perf_counter()
        process = subprocess.Popen(line, env=os.environ | environment, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        whole = time.perf_counter() - start
        if status:
            raise SystemExit(f"failed: {' '.join(line)}")
        record = json.loads(Path(out, "run.json").read_text())
    if "gpu" in options and not record["trained_on"].startswith("GPU"):
        raise SystemExit(" ".join(record["notes"]))
    return {"training": record["training_seconds"], "whole": whole, "megabytes": usage.ru_maxrss * 1024 / 1e6}


def chromium() -> Figures:
    with tempfile.NamedTemporaryFile("r") as file:
        environment = os.environ | {"UNBLEND_BENCH": file.name}
        subprocess.run(["npx", "playwright", "test", "chromium.spec"], env=environment, check=True, stdout=sys.stderr)
        figures: Figures = json.load(file)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="also time the command on the GPU")
    with_gpu = parser.parse_args().gpu
    cpu, rerun = ["--backend", "cpu"], ["--rerun-extractor"]
    runs = {
        "PyTorch": pytorch(),
        "Command": command(cpu, {}),
        "Command, extractor run twice": command(cpu + rerun, {}),
        "Command, extractor run twice, zeros multiplied": command(cpu + rerun, {"UNBLEND_MULTIPLY_ZEROS": "1"}),
        "Chromium, CPU": chromium(),
    }
    if with_gpu:
        runs["Command, GPU"] = command(["--backend", "gpu"], {})

    print("| run | training | speed against PyTorch | whole run | peak memory |\n|---|---|---|---|---|")
    for name, run in runs.items():
        speed = runs["PyTorch"]["training"] / run["training"]
        rest = f"{run['whole']:.1f} s | {run['megabytes']:.0f} MB" if "whole" in run else "|"
        print(f"| {name} | {run['training']:.1f} s | {speed:.2f} x | {rest} |")
    page = runs["Chromium, CPU"]
    print(f"\nThe page's longest stall: {page['longest_stall_ms']:.0f} ms. Cancel: {page['cancel_ms']:.0f} ms.")


if __name__ == "__main__":
    main()
