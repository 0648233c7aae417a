"""Times spSeudoMap on dlpfc_151673 beside the same training in PyTorch. Run it with `./dev bench`."""

import argparse
import subprocess
import sys

from timing import SHARED, Figures, chromium, command

BRAIN = ["--method", "spseudomap", "--preset", "brain", "--missing-fraction", "0.47"]


def pytorch() -> Figures:
    output = subprocess.check_output([sys.executable, SHARED / "tools/time_network.py"], text=True)
    return {"training": float(output)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="also time the command on the GPU")
    with_gpu = parser.parse_args().gpu
    cpu, rerun = [*BRAIN, "--backend", "cpu"], ["--rerun-extractor"]
    runs = {
        "PyTorch": pytorch(),
        "Command": command(cpu, {}),
        "Command, extractor run twice": command(cpu + rerun, {}),
        "Command, extractor run twice, zeros multiplied": command(cpu + rerun, {"UNBLEND_MULTIPLY_ZEROS": "1"}),
        "Chromium, CPU": chromium("spSeudoMap"),
    }
    if with_gpu:
        runs["Command, GPU"] = command([*BRAIN, "--backend", "gpu"], {})

    print("| run | training | speed against PyTorch | whole run | peak memory |\n|---|---|---|---|---|")
    for name, run in runs.items():
        speed = runs["PyTorch"]["training"] / run["training"]
        rest = f"{run['whole']:.1f} s | {run['megabytes']:.0f} MB" if "whole" in run else "|"
        print(f"| {name} | {run['training']:.1f} s | {speed:.2f} x | {rest} |")
    page = runs["Chromium, CPU"]
    print(f"\nThe page's longest stall: {page['longest_stall_ms']:.0f} ms. Cancel: {page['cancel_ms']:.0f} ms.")


if __name__ == "__main__":
    main()
