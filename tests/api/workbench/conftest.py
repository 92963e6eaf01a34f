import shutil

import pytest
from browsing import chromium, signed_in
from serving import serving


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def client(seeded_store, tmp_path_factory):
    """One server for a module, on a store with the built-in terms."""
    store = shutil.copytree(seeded_store, tmp_path_factory.mktemp("served") / "store")
    with serving(store) as editor:
        editor.store = store
        yield editor


@pytest.fixture
def page(browser, client):
    with signed_in(browser, client) as opened:
        yield opened
