"""Makes the benchmarks' inputs, and times a process or the page. It needs Linux."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared"

Figures = dict[str, float]
Line = Sequence[str | Path]


def from_toolchain(commands: str) -> str:
    script = f'set -e; source "{HERE.parent}/scripts/toolchain.sh"; {commands}'
    return subprocess.check_output(["bash", "-c", script], text=True).strip()


@cache
def python(environment: str) -> str:
    """That of `need_ENVIRONMENT`, which is installed if need be."""
    return from_toolchain(f"need_{environment}; command -v python")


def simulated(kind: str, size: int, ending: str = ".h5ad") -> Path:
    path, script = Path(from_toolchain('echo "$cache"'), f"simulated/{kind}_{size}{ending}"), HERE / "simulate.py"
    if not path.exists() or path.stat().st_mtime < script.stat().st_mtime:
        subprocess.run([python("peers"), script, kind, str(size), path], check=True)
    return path


def warm(paths: Sequence[Path]) -> None:
    """So that no contestant waits for the disk."""
    for path in paths:
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            with file.open("rb") as opened:
                while opened.read(1 << 22):
                    pass


def process(line: Line, environment: dict[str, str] | None = None) -> Figures:
    """Gives it a folder as `--out`. The figures include the training time that it has recorded there."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as said:
        start = time.perf_counter()
        child = subprocess.Popen([*line, "--out", out], env=os.environ | (environment or {}), stdout=said, stderr=said)
        _, status, usage = os.wait4(child.pid, 0)
        figures = {"seconds": time.perf_counter() - start, "megabytes": usage.ru_maxrss * 1024 / 1e6}
        if status:
            said.seek(0)
            raise SystemExit(f"failed: {' '.join(map(str, line))}\n{said.read()[-2000:]}")
        record = json.loads(path.read_text()) if (path := Path(out, "run.json")).exists() else {}
    if "gpu" in line and any("the CPU" in note for note in record["notes"]):
        raise SystemExit(" ".join(record["notes"]))
    return figures | {key: record[key] for key in ("training_seconds", "panel_genes") if record.get(key)}


def page(test: str, files: Sequence[Path], **options: object) -> Figures:
    """Runs one test of page.spec.ts."""
    with tempfile.NamedTemporaryFile("r") as file:
        task = json.dumps({"files": [str(path) for path in files], **options})
        environment = os.environ | {"UNBLEND_BENCH": file.name, "UNBLEND_BENCH_TASK": task}
        line = ["npx", "playwright", "test", "page.spec", "--grep", f"{test}$"]
        subprocess.run(line, env=environment, check=True, stdout=sys.stderr)
        figures: Figures = json.load(file)
    return figures
