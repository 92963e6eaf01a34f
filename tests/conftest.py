import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from benefitgraph.api import BenefitGraph
from hypothesis import HealthCheck, settings
from oxigraph_server import oxigraph_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real outside data. Tests that use it skip when it is absent."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("no outside data")
    return folder


@pytest.fixture(scope="session")
def seeded_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeded") / "store"
    with BenefitGraph(folder):
        return folder


@pytest.fixture
def graph(seeded_store, tmp_path):
    """A store of its own, with the built-in terms."""
    return BenefitGraph(shutil.copytree(seeded_store, tmp_path / "store"), author="tester")


@pytest.fixture
def cli(graph):
    """Runs the real command on the store of `graph`, and checks its exit status."""

    def run(*arguments, status=0):
        command = Path(sys.executable).with_name("benefitgraph")
        store = graph.workspace.store.folder
        done = subprocess.run(
            [command, "--store", store, *map(str, arguments)], capture_output=True, encoding="utf-8"
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def server_url(tmp_path, monkeypatch):
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path / "cache"))
    with oxigraph_server() as url:
        yield url


@pytest.fixture(params=["folder", "server"])
def bare(request, tmp_path):
    """A store without built-in terms, once in a folder and once in a SPARQL server."""
    place = (
        tmp_path / "bare" if request.param == "folder" else request.getfixturevalue("server_url")
    )
    return BenefitGraph(place, bare=True, author="ann")
