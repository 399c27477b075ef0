"""Run the benchmarks, and print a Markdown table for each goal."""

import argparse
import compileall
import fnmatch
import importlib
import importlib.util
import pkgutil
import sys
from pathlib import Path
from statistics import geometric_mean

from benchmarks.harness import Case, Goal, measure


def all_goals() -> list[Goal]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [importlib.import_module(f"benchmarks.{name}") for name in names if name[0] != "_"]
    return [goal for module in modules for goal in getattr(module, "GOALS", [])]


def run_case(case: Case) -> tuple[float | None, bool]:
    """Print the case's row. Gives its ratio to the fastest peer, and whether results agree."""
    ours = measure(case.ours)
    peers = {name: measure(peer) for name, peer in case.peers.items()}
    differing = [
        name
        for name, one in peers.items()
        if case.agree and not case.agree(ours.summary, one.summary)
    ]

    def cell(timing):
        quality = f", {case.show(timing.summary)}" if case.show else ""
        return f"{timing.seconds:.3f} s, {timing.megabytes:,.0f} MB{quality}"

    ratio = min(one.seconds for one in peers.values()) / ours.seconds if peers else None
    theirs = "; ".join(f"{name} {cell(timing)}" for name, timing in peers.items())
    verdict = "" if ratio is None else f"{ratio:.2f}x"
    if not case.agree:
        verdict += " (another job, so results are not compared)"
    for name in differing:
        verdict += f" DIFFERS from {name}: {ours.summary} against {peers[name].summary}"
    print(f"| {case.name} | {cell(ours)} | {theirs} | {verdict} |", flush=True)
    return ratio, not differing


def main() -> int:
    goals = all_goals()
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("goals", nargs="*", help=f"globs of: {', '.join(g.name for g in goals)}")
    parser.add_argument("--case", default="", help="only cases whose name holds this")
    arguments = parser.parse_args()
    # As an install does; otherwise every command would time Python's compiler too.
    for package in ("textbasket", "benchmarks.peers"):
        compileall.compile_dir(Path(importlib.util.find_spec(package).origin).parent, quiet=1)
    all_agree = True
    for goal in goals:
        asked = any(fnmatch.fnmatch(goal.name, pattern) for pattern in arguments.goals)
        if not asked and (arguments.goals or goal.slow):
            continue
        print(f"\n### {goal.name}: {goal.target}\n")
        print("| Input | textbasket | Peers | Ratio |\n|---|---|---|---|", flush=True)
        outcomes = [run_case(case) for case in goal.cases() if arguments.case in case.name]
        all_agree &= all(agree for _, agree in outcomes)
        if ratios := [ratio for ratio, _ in outcomes if ratio]:
            print(f"\nGeometric mean {geometric_mean(ratios):.2f}x, lowest {min(ratios):.2f}x.")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
