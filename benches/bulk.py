"""Times Bulk on a real cohort beside Rectangle or the ACSCeND package. Run it with `./dev bench-bulk`."""

import argparse
import os
import sys

from timing import SHARED, compare, into_a_folder

PACK = SHARED / "data/bulk/pbmc_monaco"
INPUTS = ["--reference", f"{PACK}/reference.h5ad", "--bulk", f"{PACK}/bulk.csv.gz"]
# The peer's network reads 5,000 genes. Its other sizes are our defaults.
OURS = {"rectangle": [], "acscend": ["--method", "acscend", "--genes", "5000"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=OURS)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    peer = [sys.executable, str(SHARED / "tools/peer.py"), "bulk", "--method", options.peer, *INPUTS]
    ours = [os.environ["UNBLEND_COMMAND"], "bulk", "--backend", "cpu", *OURS[options.peer], *INPUTS]
    compare({options.peer: lambda: into_a_folder(peer), "Command": lambda: into_a_folder(ours)}, options.rounds)


if __name__ == "__main__":
    main()
