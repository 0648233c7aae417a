"""Times Potency on simulated cells beside the ACSCeND package. Run it with `./dev bench-potency`."""

import argparse
import os
import sys

from timing import SHARED, compare, into_a_folder, simulated_cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    file = str(simulated_cells(options.cells))
    contestants = {
        "ACSCeND": lambda: into_a_folder([sys.executable, str(SHARED / "tools/peer.py"), "potency", file]),
        "Command": lambda: into_a_folder([os.environ["UNBLEND_COMMAND"], "potency", file, "--backend", "cpu"]),
    }
    print(f"{options.cells:,} simulated cells.")
    compare(contestants, options.rounds)


if __name__ == "__main__":
    main()
