"""Seeds and runs the fuzzer for `./dev fuzz`: run.py FUZZER FOLDER [PARSER...]."""

import bz2
import gzip
import lzma
import os
import re
import resource
import subprocess
import sys
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests/fixtures"
SECONDS = int(os.environ.get("UNBLEND_FUZZ_SECONDS", "600"))
# As in parsers.rs.
BREAK = b"\n=====\n"
LIMITS = ["-timeout=10", "-rss_limit_mb=3000", "-print_final_stats=1"]


def unpacked(pattern: str) -> list[bytes]:
    """So that a change reaches the reader, and not just a checksum."""
    unpackers: dict[bytes, Callable[[bytes], bytes]] = {b"\x1f\x8b": gzip.decompress, b"BZ": bz2.decompress}
    unpackers[b"\xfd7"] = lzma.decompress
    stored = [path.read_bytes() for path in sorted(FIXTURES.glob(pattern))]
    return [unpackers.get(data[:2], bytes)(data) for data in stored]


def corners(texts: list[bytes]) -> list[bytes]:
    """Short inputs give many more tries in the time."""
    return [
        b"\n".join(re.sub(rb"((?:[^,\t]*[,\t]){8}[^,\t]*).*", rb"\1", line) for line in text.split(b"\n")[:25])
        for text in texts
    ]


def seeds(parser: str) -> list[bytes]:
    match parser:
        case "r":
            return unpacked("inputs/r/*")
        case "hdf5":
            return [data for ending in ("h5", "h5ad", "loom") for data in unpacked(f"inputs/**/*.{ending}")]
        case "matrix-market":
            matrix = b"%%MatrixMarket matrix coordinate integer general\n%\n3 2 3\n1 1 4\n3 2 1\n2 2 7\n"
            small = BREAK.join(
                [matrix, b"ENSG1\tCD3E\tGene Expression\nb\tB\tGene Expression\nc\tC\tOther\n", b"x\ny\n"]
            )
            whole = [unpacked(f"inputs/geo/GSM1_first_{part}*")[0] for part in ("matrix", "features", "barcodes")]
            return [small, BREAK.join(whole)]
        case "count-table":
            return corners(unpacked("inputs/tables/*.?sv*")) + unpacked("inputs/tables/*.xlsx")
        case "side-table":
            spots = b"barcode,in_tissue,x,y,region\ns_008um_00000_00000-1,1,2.5,3,a\ns_008um_00000_00001-1,1,3,3,b\n"
            links = b"".join(b"G%d,H%d\n" % (gene, gene) for gene in range(25))
            tables = unpacked("evaluation/*.csv") + unpacked("inputs/tables/labels.csv") + [spots, links]
            return corners(tables) + unpacked("inputs/**/*.parquet") + unpacked("inputs/tables/labels*.xlsx")
        case "archive":
            return unpacked("inputs/*.zip") + unpacked("inputs/*.tar")
        case "model":
            return unpacked("stored/*.json.gz")
        case _:
            return [zipfile.ZipFile(path).read("work.cbor") for path in sorted(FIXTURES.glob("stored/*.unblend"))]


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def fuzz(fuzzer: str, parser: str, folder: Path) -> bool:
    """Says whether it found no fault. The corpus is kept for the next time."""
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for place, seed in enumerate(seeds(parser)):
        (corpus / f"seed{place}").write_bytes(seed)
    start, tries, log = processor_seconds(), 0, folder / "log"
    while (left := SECONDS - (processor_seconds() - start)) > 0:
        with log.open("w") as said:
            run = partial(subprocess.run, env=os.environ | {"UNBLEND_PARSER": parser}, stderr=said)
            failed = run(
                [fuzzer, *LIMITS, f"-max_total_time={int(left) + 1}", f"-artifact_prefix={folder}/", corpus]
            ).returncode
            tries += int(re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace"))[-1])
            # The fuzzer goes by the clock, so on a busy machine a slow input gets a second try by the processor's.
            if slow := re.search(r"written to (.*/timeout-\w+)", log.read_text(errors="replace")):
                failed = run(["sh", "-c", 'ulimit -t 10; exec "$@"', "sh", fuzzer, slow[1]]).returncode
        if failed:
            print(f"{parser}: a fault after {processor_seconds() - start:.0f} s. See {log}.", flush=True)
            return False
    print(f"{parser}: no fault in {tries:,} inputs and {processor_seconds() - start:.0f} s.", flush=True)
    return True


def main() -> None:
    fuzzer, folder, *named = sys.argv[1:]
    every = ["r", "hdf5", "matrix-market", "count-table", "side-table", "archive", "model", "project"]
    sys.exit(not all([fuzz(fuzzer, parser, Path(folder, parser)) for parser in named or every]))


if __name__ == "__main__":
    main()
