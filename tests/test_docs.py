"""Runs every example of the manual. tests/support/doc_examples.py says how one is written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import pytest
from doc_examples import examples, real_ids
from doc_reader import Reader, command, parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SETTINGS = {"BENEFITGRAPH_STORE": "", "BENEFITGRAPH_AUTHOR": "ann", "no_proxy": "127.0.0.1"}

ONLY_PARSED = {
    r"^make ": "it installs packages, and `make test` runs this test",
    r"^pip install ": "it needs a package index",
    r"--master spark://": "it needs a cluster",
    r"^benefitgraph split mimic": "MIMIC-III needs credentials",
    r"training\.rebuild": "it trains for hours, and replaces the shipped model",
    r"^python (-m )?benchmarks": "a benchmark takes minutes",
}
if not (shutil.which("curl") and shutil.which("jq")):
    ONLY_PARSED["curl "] = "this machine has no curl or no jq"
# At their defaults these take minutes.
SHORTENED = {
    "benefitgraph train rules": {"--epochs": 1},
    "benefitgraph tune": {"--trials": 2},
    "benefitgraph evaluate rules": {
        "--folds": 2,
        "--epochs": 1,
        "--trials": 1,
        "--training": "plain",
    },
}


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "benefitgraph-demo"
    with patch.dict(os.environ, SETTINGS):
        status, printed = command(["demo", "--folder", str(folder)])
    assert status == 0, printed
    return folder


@pytest.fixture
def reader(page, demo_folder, tmp_path, monkeypatch):
    """In a copy of the demo's folder, or beside it if the page goes there itself."""
    folder = shutil.copytree(demo_folder, tmp_path / demo_folder.name)
    monkeypatch.chdir(tmp_path if f"\ncd {folder.name}" in page.read_text("utf-8") else folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with patch.dict(os.environ, SETTINGS, PATH=path), Reader() as reader:
        yield reader


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```" in page.read_text(encoding="utf-8")],
    ids=lambda page: page.name,
)
def test_the_examples_run_and_print_what_the_page_shows(page, reader):
    steps, faults = examples(page), []
    for number, step in enumerate(steps, 1):
        place = f"{page.name}:{step.line}: {step.text}"
        if step.file_name:
            assert any(step.file_name in later.text for later in steps[number:]), f"unused: {place}"
        if step.kind == "sh" and any(re.search(cause, step.text) for cause in ONLY_PARSED):
            check_without_running(step.text)
            continue
        status, printed = reader.follow(shortened(step))
        ids = real_ids(step.output, printed)
        stated = re.search(r"# exits with (\d)$", step.text)
        if ids is None or status != int(stated[1] if stated else 0):
            faults.append(f"{place}\nexited with {status} and printed:\n{printed}")
        reader.ids |= ids or {}
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)


def shortened(step):
    for start, options in SHORTENED.items():
        if step.text.startswith(start):
            added = [f"{name}={value}" for name, value in options.items() if name not in step.text]
            return replace(step, text=step.text.replace(start, " ".join([start, *added])))
    return step


def check_without_running(line):
    match shlex.split(line, comments=True):
        case ["benefitgraph", *words]:
            parse(words)
        case ["make", *targets]:
            subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, check=True)
        case ["python", "-m", module, *_]:
            assert find_spec(module) or (ROOT / module).is_dir(), line
        case ["python", script, *_]:
            assert (ROOT / script).is_file(), line
        case ["pip", *words]:
            subprocess.run(["pip", *words, "-h"], check=True, capture_output=True)
        case _:
            subprocess.run(["bash", "-n", "-c", line], check=True)


def test_only_what_a_model_decides_may_differ_from_the_page():
    shown = "r0123456ab  confidence 0.93\n  Crowns: $80.50 ...\n...\n2 rules.\n"
    printed = (
        "raaaaaaaaa confidence 0.10\nVeneers\nrbbbbbbbbb confidence 0.71\nCrowns: $80.50 a year"
    )
    assert real_ids(shown, f"{printed}\nmore\n1 rule.") == {"r0123456ab": "rbbbbbbbbb"}
    assert real_ids(shown, f"{printed}\n1 rule.".replace("80.50", "80.51")) is None
    assert real_ids(shown, printed) is None


def test_a_command_that_is_only_parsed_must_still_be_right():
    for line in ("check a.csv --policy p --mastre URL", "check a.csv", "rules lst --policy p"):
        with pytest.raises(Exception, match=r"No such|Missing"):
            parse(line.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8").lower())
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}, path
