"""The cases of `./dev bench`: for each, its inputs and all who run on them. The first of those is the yardstick."""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from timing import HERE, SHARED, Figures, Line, page, process, python, simulated

Runs = dict[str, Callable[[], Figures]]
COMMAND, CHROMIUM, GPU = "Command", "Chromium", "Command, GPU"
CORTEX, BLOOD = SHARED / "data/spatial/dlpfc_151673", SHARED / "data/bulk/pbmc_monaco"
KNOWN_TYPES = 12


@dataclass
class Case:
    title: str
    inputs: list[Path]
    runs: Runs
    # The figure that is compared.
    measure: str = "seconds"


def reference() -> Path:
    return simulated("reference", 5_000)


def command(line: Line, backend: str = "auto", **environment: str) -> Figures:
    return process([os.environ["UNBLEND_COMMAND"], *line, "--backend", backend], environment)


def ours(line: Line, test: str, files: list[Path], **options: object) -> Runs:
    in_page = partial(page, test, files, **options)
    return {COMMAND: partial(command, line), GPU: partial(command, line, "gpu"), CHROMIUM: in_page}


def peer(environment: str, line: Line) -> Figures:
    return process([python(environment), SHARED / "tools/peer.py", *line])


def flashdeconv_warm(files: list[Path]) -> Figures:
    return {"seconds": float(subprocess.check_output([python("peers"), HERE / "flashdeconv_warm.py", *files]))}


def rctd(line: Line) -> Figures:
    if not (Path.home() / ".cache/rctd/q_matrices.npz").exists():
        # Its first run ever works out its tables.
        pack = SHARED / "data/spatial/seqfish_cortex"
        small: Line = ["--reference", pack / "reference.h5ad", "--slide", pack / "spatial.h5ad"]
        peer("rctd", ["spatial", *small, "--method", "rctd"])
    return peer("rctd", [*line, "--method", "rctd"])


def spatial(kind: str, size: int, all_peers: bool = False) -> Case:
    files = [reference(), simulated(kind, size)]
    line: Line = ["spatial", "--reference", files[0], "--slide", files[1]]
    runs: Runs = {
        "FlashDeconv": partial(peer, "peers", [*line, "--method", "flashdeconv"]),
        "FlashDeconv's warm fit": partial(flashdeconv_warm, files),
    }
    if all_peers:
        runs |= {"NNLS": partial(peer, "peers", [*line, "--method", "spot_nnls"]), "RCTD": partial(rctd, line)}
    return Case(f"Spatial, {size:,} {kind}", files, runs | ours(line, "Spatial", files))


def cortex() -> Case:
    files, kept = [CORTEX / "reference.h5ad", CORTEX / "spatial.h5ad"], CORTEX / "sorted_types.txt"
    line: Line = ["spatial", "--reference", files[0], "--slide", files[1], "--keep-types", kept]
    runs: Runs = {"FlashDeconv": partial(peer, "peers", [*line, "--method", "flashdeconv"])}
    runs |= ours(line, "Spatial", files, types=kept.read_text().splitlines())
    return Case("Spatial, real cortex, 3,639 spots", files, runs)


def space_ranger(size: int) -> Case:
    files = [reference(), simulated("space_ranger", size, "")]
    line: Line = ["spatial", "--reference", files[0], "--slide", files[1]]
    return Case(f"Spatial, {size:,} bins from Space Ranger", files, ours(line, "Visium HD", files))


def spseudomap() -> Case:
    files = [reference(), simulated("spots", 4_000)]
    line: Line = ["spatial", "--reference", files[0], "--slide", files[1], "--preset", "brain"]
    line = [*line, "--missing-fraction", "0.3"]
    genes = cache(lambda: command([*line, "--iterations", "1", "--epochs", "1"])["panel_genes"])

    def pytorch() -> Figures:
        sizes = ["--genes", str(genes()), "--types", str(KNOWN_TYPES + 1)]
        seconds = subprocess.check_output([python("oracles"), SHARED / "tools/time_network.py", *sizes])
        return {"training_seconds": float(seconds)}

    settings = {"Method": "spSeudoMap", "Preset": "Brain", "Missing fraction": 0.3}
    runs: Runs = {"PyTorch": pytorch, **ours(line, "Spatial", files, settings=settings)}
    runs["Command, skipping no work"] = partial(command, [*line, "--rerun-extractor"], UNBLEND_MULTIPLY_ZEROS="1")
    return Case("spSeudoMap's training", files, runs, "training_seconds")


def bulk(title: str, files: list[Path], peers: list[str]) -> Case:
    line: Line = ["bulk", "--reference", files[0], "--bulk", files[1]]
    runs: Runs = {name: partial(peer, "rectangle", [*line, "--method", name.lower()]) for name in peers}
    return Case(f"Bulk, {title}", files, runs | ours(line, "Bulk", files))


def cohort(size: int, peers: list[str]) -> Case:
    return bulk(f"{size} samples", [reference(), simulated("cohort", size, ".csv")], peers)


def network() -> Case:
    files = [BLOOD / "reference.h5ad", BLOOD / "bulk.csv.gz"]
    line: Line = ["bulk", "--reference", files[0], "--bulk", files[1], "--method", "acscend"]
    # The peer's network reads 5,000 genes. Its other sizes are our defaults.
    own = partial(command, [*line, "--genes", "5000"])
    runs: Runs = {"ACSCeND": partial(peer, "acscend", line), COMMAND: own, GPU: partial(own, "gpu")}
    return Case("Bulk's network, real blood", files, runs)


def prepare(size: int) -> Case:
    file = simulated("cells", size)
    runs: Runs = {"scanpy": lambda: process([python("oracles"), HERE / "prepare_scanpy.py", file])}
    line: Line = ["prepare", file, "--batch", "batch", "--keep-doublets"]
    return Case(f"Prepare, {size:,} cells", [file], runs | ours(line, "Prepare", [file]))


def potency(size: int, with_peer: bool = False) -> Case:
    file = simulated("cells", size)
    runs: Runs = {"ACSCeND": partial(peer, "acscend", ["potency", file])} if with_peer else {}
    return Case(f"Potency, {size:,} cells", [file], runs | ours(["potency", file], "Potency", [file]))


# Where there are two, the second has ten times the input. A peer that it lacks would take too long or too much memory.
CASES: dict[str, list[Callable[[], Case]]] = {
    "spots": [partial(spatial, "spots", 4_000, all_peers=True), partial(spatial, "spots", 40_000)],
    "bins": [partial(spatial, "bins", 100_000), partial(spatial, "bins", 1_000_000)],
    "space-ranger": [partial(space_ranger, 1_000_000)],
    "cortex": [cortex],
    "spseudomap": [spseudomap],
    "cohort": [partial(cohort, 50, ["Rectangle", "NNLS"]), partial(cohort, 500, ["NNLS"])],
    "blood": [partial(bulk, "real blood", [BLOOD / "reference.h5ad", BLOOD / "bulk.csv.gz"], ["Rectangle"])],
    "network": [network],
    "prepare": [partial(prepare, 20_000), partial(prepare, 200_000)],
    "potency": [partial(potency, 20_000, with_peer=True), partial(potency, 200_000)],
}
