import ast
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BELOW_KG = {"ontology", "shapes", "queries"}
MAY_IMPORT = {
    **{name: set() for name in BELOW_KG},
    "kg": BELOW_KG,
    "reasoning": {"kg", *BELOW_KG},
    "extractors": {"kg", *BELOW_KG},
}


def imported_folders(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > len(package):
            yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("benefitgraph."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("folder", sorted(MAY_IMPORT))
def test_imports_run_one_way(folder):
    for path in (ROOT / folder).rglob("*.py"):
        assert set(imported_folders(path)) <= MAY_IMPORT[folder] | {folder}, path


def test_the_ontology_reference_is_current():
    tool = runpy.run_path(ROOT / "tools/build_ontology_reference.py")
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["reference"]()
