"""Times the features by command line, Python and HTTP, at the usual size and at ten times that.

python -m benchmarks                          all but the slowest, in under 9 minutes on two cores
python -m benchmarks store 'check-*'          an area, and features by name
python -m benchmarks check-parquet --size 50000000 --through command

A command's time includes its start. The other ways are timed after a first call. The features of
an area share a server, whose memory includes what the earlier ones left. It needs Linux.
"""

import argparse
import sys
import traceback
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatch

from . import table
from .cases import claims, coding, documents, rules, store, workbench
from .feature import WAYS, Feature
from .measuring import Bench

AREAS: dict[str, list[Feature]] = {
    module.__name__.rpartition(".")[2]: module.FEATURES
    for module in (store, rules, documents, claims, coding, workbench)
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"a feature, a pattern, or {', '.join(AREAS)}")
    add("--list", action="store_true", help="show the features and their usual sizes")
    add("--through", action="append", choices=WAYS, help="only this way; can be repeated")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--scale", type=float, default=1, help="multiply both sizes")
    size("--size", type=int, help="this one size")
    size("--quick", action="store_true", help="only to see that it runs: one small, cold call")
    given = parser.parse_args()
    for name in given.names:
        if not any(chosen(area, [name]) for area in AREAS):
            parser.error(f'there is no feature "{name}". --list shows them.')
    return given


def chosen(area: str, names: list[str]) -> list[Feature]:
    whole = not names or area in names
    return [
        feature
        for feature in AREAS[area]
        if (whole and feature.by_default) or any(fnmatch(feature.name, name) for name in names)
    ]


def sizes_of(feature: Feature, given: argparse.Namespace) -> list[int]:
    if not feature.unit:
        return [1]
    if given.size or given.quick:
        return [given.size or max(1, feature.usual // 2)]
    usual = max(1, round(feature.usual * given.scale))
    return [usual, 10 * usual]


def measure(bench: Bench, feature: Feature, given: argparse.Namespace) -> str:
    if given.quick:
        feature = replace(feature, repeats=1, warms_up=False)
    ways = [way for way in WAYS if feature.offers(way) and way in (given.through or WAYS)]
    sizes = sizes_of(feature, given)
    costs = {way: bench.costs(feature, way, sizes) for way in ways}
    return "".join(f"{row}\n" for row in table.rows(feature, sizes, costs)) if ways else ""


def show_features() -> None:
    for area, features in AREAS.items():
        print(area)
        for feature in features:
            size = f"{feature.usual:,} {feature.unit}" if feature.unit else ""
            note = "" if feature.by_default else "only by name"
            print(f"  {feature.name:<36}{size:<28}{note}".rstrip())


def main() -> None:
    given, failed = arguments(), []
    if given.list:
        return show_features()
    print(table.HEAD, flush=True)
    for area in AREAS:
        with closing(Bench()) as bench:
            for feature in chosen(area, given.names):
                try:
                    print(measure(bench, feature, given), end="", flush=True)
                except Exception:
                    # The minutes that the other features take are still worth having.
                    traceback.print_exc()
                    failed.append(feature.name)
    return sys.exit(f"Failed: {', '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
