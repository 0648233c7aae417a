"""Times each workflow beside its peers, natively and in Chromium, and prints the table of docs/benchmarks.md."""

import argparse
import sys
import time
from statistics import median

from cases import CASES, CHROMIUM, COMMAND, GPU, Case
from timing import Figures, warm

# Each contestant runs again, in turn with the others, until it has had this many rounds or seconds.
ROUNDS, SECONDS = 5, 15


def measure(case: Case, names: list[str]) -> dict[str, Figures]:
    rounds: dict[str, list[Figures]] = {name: [] for name in names}
    spent = dict.fromkeys(names, 0.0)
    for name in names * ROUNDS:
        if spent[name] < SECONDS:
            warm(case.inputs)
            start = time.perf_counter()
            rounds[name].append(case.runs[name]())
            spent[name] += time.perf_counter() - start
            print(f"{case.title}; {name}: {rounds[name][-1]}", file=sys.stderr)
    return {name: {key: median(run[key] for run in all) for key in all[0]} for name, all in rounds.items()}


def print_rows(case: Case, found: dict[str, Figures], at_a_tenth: dict[str, Figures]) -> None:
    first = next(iter(case.runs))
    yardstick = found.get(first) if first != COMMAND else None
    for place, (name, own) in enumerate(found.items()):
        seconds, tenth = own[case.measure], at_a_tenth.get(name, {})
        speed = f"{yardstick[case.measure] / seconds:.2f}" if yardstick else ""
        memory = f"{own['megabytes']:,.0f} MB" if "megabytes" in own else ""
        growth = ", ".join(f"{own[key] / tenth[key]:.1f}" for key in (case.measure, "megabytes") if key in tenth)
        cells = [case.title if place == 0 else "", name, f"{seconds:.2f} s", speed, memory, growth]
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"some of {', '.join(CASES)} [default: all]")
    parser.add_argument("--skip", action="append", default=[], choices=["peers", "command", "chromium"])
    parser.add_argument("--gpu", action="store_true", help="also time the command on the GPU")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case called {unknown.pop()}")

    def is_wanted(name: str) -> bool:
        kind = "command" if name.startswith(COMMAND) else "chromium" if name == CHROMIUM else "peers"
        return bool(options.gpu) if name == GPU else kind not in options.skip

    print("| work | run | time | speed | peak memory | growth |\n|---|---|---|---|---|---|")
    for key in options.cases or CASES:
        smaller: dict[str, Figures] = {}
        for case in (make() for make in CASES[key]):
            found = measure(case, list(filter(is_wanted, case.runs)))
            print_rows(case, found, smaller)
            smaller = found


if __name__ == "__main__":
    main()
