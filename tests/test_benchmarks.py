import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_quick_run_gives_a_row_with_a_cost_for_each_way():
    head, _, row = python("-m", "benchmarks", "--quick", "backup").splitlines()[-3:]
    cells = dict(zip(*(map(str.strip, line.split("|")) for line in (head, row)), strict=True))
    assert (cells["Feature"], cells["Size"], cells["HTTP"]) == ("backup", "50 rules", "")
    assert [len(cells[way].split(" / ")) for way in ("Command", "Python")] == [3, 3]


def test_only_what_outgrows_its_job_is_flagged():
    program = """
from benchmarks.cost import Cost
from benchmarks.feature import Feature
from benchmarks.table import rows

costs = {"python": [Cost(1, 1, 9), Cost(1, 10, 9)], "http": [Cost(1, 1, 9), Cost(1, 30, 9)]}
for is_flat in (False, True):
    print([*rows(Feature(name="f", unit="rules", is_flat=is_flat), [1, 10], costs)][-1])
"""
    linear, flat = python("-c", program).splitlines()
    assert linear.endswith("| **HTTP CPU ×30.0** |")
    assert flat.endswith("| **Python CPU ×10.0**; **HTTP CPU ×30.0** |")
