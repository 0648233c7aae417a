"""Times auto on dlpfc_151673 beside FlashDeconv. Run it with `./dev bench-auto`."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from statistics import median

from timing import INPUTS, SHARED, Figures, chromium, command, process

ROUNDS = 5


def flashdeconv() -> Figures:
    with tempfile.TemporaryDirectory() as out:
        peer = [sys.executable, f"{SHARED}/tools/peer.py", "spatial", "--method", "flashdeconv"]
        return process([*peer, *INPUTS, "--out", out], {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="also time the command on the GPU")
    contestants: dict[str, Callable[[], Figures]] = {
        "FlashDeconv": flashdeconv,
        "Command": lambda: command(["--backend", "cpu"], {}),
        "Chromium, CPU": lambda: chromium("auto"),
    }
    if parser.parse_args().gpu:
        contestants["Command, GPU"] = lambda: command(["--backend", "gpu"], {})
    rounds = [{name: run() for name, run in contestants.items()} for _ in range(ROUNDS)]

    def typical(name: str, figure: str) -> float:
        return median(runs[name][figure] for runs in rounds)

    print("| run | whole run | speed against FlashDeconv | peak memory |\n|---|---|---|---|")
    for name in contestants:
        speed = typical("FlashDeconv", "whole") / typical(name, "whole")
        print(f"| {name} | {typical(name, 'whole'):.1f} s | {speed:.1f} x | {typical(name, 'megabytes'):.0f} MB |")
    print(f"\nThe page's check of the files, before Run: {typical('Chromium, CPU', 'check'):.1f} s.")


if __name__ == "__main__":
    main()
