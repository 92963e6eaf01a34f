"""Runs many clients against one server, and fails if a request fails or an update is lost.

usage: python benchmarks/load.py [SECONDS [CLIENTS]]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benefitgraph.api import BenefitGraph

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from concurrent_clients import run_clients
from serving import serve_command


def main(seconds: int = 60, clients: int = 16) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "store")
        with serve_command(folder) as client:
            end = time.monotonic() + seconds
            tally = run_clients(
                client, folder, clients=clients, goes_on=lambda _: time.monotonic() < end
            )
        violations = BenefitGraph(folder).history.validate()
    print(f"{clients} clients, and one writer beside the server, for {seconds} s")
    for (kind, status), count in sorted(tally.requests.items()):
        print(f"  {kind:<10}{status:>5}{count:>9,}")
    for kind, taken in (item for item in tally.seconds.items() if item[1]):
        print(f"  {kind:<10}median {statistics.median(taken):.2f} s, slowest {max(taken):.2f} s")
    print(f"increments acknowledged {tally.acknowledged:,}, stored {tally.stored:,}")
    print(f"failed requests {len(tally.failures)}, violations in the store {len(violations)}")
    sys.exit(bool(tally.failures or violations or tally.stored != tally.acknowledged))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
