"""Runs a workload's streaming queries on fsqlc and on Flink, and prints Markdown tables."""
from __future__ import annotations

import argparse
import sys
from pathlib import Path

from harness.engines import Flink, Fsqlc, JobFailed
from harness.report import machine
from streaming.modes import Modes
from streaming.workload import WORKLOADS, Workload


def arguments(workload: Workload) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=f"bench/run {workload.name}", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="modes:\n" + "".join(f"  {name:12} {getattr(Modes, name).__doc__}\n"
                                    for name in Modes.NAMES if Modes.ONLY_FOR.get(name, workload.name) == workload.name))
    parser.add_argument("modes", nargs="*", metavar="MODE", default=["files"], help="files by default")
    parser.add_argument("--queries", nargs="+", metavar="Q", choices=list(workload.cases), help="in place of the mode's own")
    parser.add_argument("--events", type=int, default=workload.events, help="(default: %(default)s)")
    parser.add_argument("--parallelism", type=int, default=2, help="also the number of files (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=2, help="the best of this many counts (default: %(default)s)")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="where the files mode writes its chart")
    parser.add_argument("--fsqlc", help="the program to time, in place of a build of this tree")
    parser.add_argument("--flink-heap", default="10g", help="(default: %(default)s)")
    args = parser.parse_args(sys.argv[2:])
    if unknown := set(args.modes) - set(Modes.NAMES):
        parser.error(f"there is no mode {unknown.pop()}; choose from {', '.join(Modes.NAMES)}")
    for mode in args.modes:
        if (wanted := Modes.ONLY_FOR.get(mode, workload.name)) != workload.name:
            parser.error(f"the mode {mode} is only for {wanted}")
    return args


def main() -> None:
    workload = WORKLOADS[sys.argv[1]]
    args = arguments(workload)
    print(f"{args.events:,} events, on {machine()}.")
    with Flink(args.flink_heap, workload.own_code) as flink:
        modes = Modes(args, workload, Fsqlc(args.fsqlc, workload.own_code), flink)
        try:
            for name in args.modes:
                getattr(modes, name)()
        except JobFailed as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
