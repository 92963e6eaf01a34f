import secrets

import pytest
from benefitgraph.api import BenefitGraph
from benefitgraph.api.http.folders import private_folder
from benefitgraph.api.http.tokens import NamedTokens, Role
from rule_records import cap
from serving import Client, serving


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A small store, which the tests of a module share."""
    store = tmp_path_factory.mktemp("served") / "store"
    BenefitGraph(store, bare=True).rules.add("p", [cap()])
    return store


@pytest.fixture(scope="module")
def client(folder):
    with serving(
        folder, update_triples=2000, body_bytes=1_000_000, upload_bytes=2_000_000
    ) as owner:
        yield owner


@pytest.fixture
def with_role(folder, client):
    """Gives a client with a named token."""

    def signed_in(role, name=None):
        tokens = NamedTokens(private_folder(BenefitGraph(folder).workspace.store))
        return Client(client.url, tokens.add(name or secrets.token_hex(4), Role(role)))

    return signed_in
