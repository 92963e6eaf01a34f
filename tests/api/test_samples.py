import csv
import subprocess
import sys
from pathlib import Path

import pypdfium2

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "api" / "samples"


def pages(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def line_keys(path):
    return [(row["claim_id"], row["line"]) for row in csv.DictReader(path.read_text().splitlines())]


def test_the_committed_policy_is_what_its_script_builds(tmp_path):
    for name in ("first.pdf", "second.pdf"):
        script = ROOT / "tools" / "build_sample_policy.py"
        subprocess.run([sys.executable, script, tmp_path / name], check=True)
    assert (tmp_path / "first.pdf").read_bytes() == (tmp_path / "second.pdf").read_bytes()
    assert pages(tmp_path / "first.pdf") == pages(SAMPLES / "policy.pdf")


def test_each_sample_line_has_a_verdict():
    verdicts = ROOT / "tests" / "support" / "sample_verdicts.csv"
    assert line_keys(SAMPLES / "claims.csv") == line_keys(verdicts)
