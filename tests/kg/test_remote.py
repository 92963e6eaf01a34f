import shutil
import subprocess
import sys

import pytest
from benefitgraph.api import BenefitGraph, InputError
from benefitgraph.kg.remote import lease
from benefitgraph.kg.remote.endpoint import Endpoint
from oxigraph_server import free_port
from rule_records import cap

ADD_RULE = """
import sys
from benefitgraph.api import BenefitGraph
BenefitGraph(sys.argv[1]).rules.add("p", [{"id": "other", "type": "non_coverage", "service": "D1"}])
"""
MARK = "GRAPH <urn:benefitgraph:graph:state> {{ <urn:benefitgraph:store> {} }}"


@pytest.fixture
def remote(server_url):
    graph = BenefitGraph(server_url, bare=True)
    graph.rules.add("p", [cap(evidence={"text": 'a "quote" # \\u0041 é\n'})])
    return graph


def add_from_another_machine(url, tmp_path):
    environment = {"BENEFITGRAPH_CACHE": str(tmp_path / "other"), "USER": "bob"}
    command = [sys.executable, "-c", ADD_RULE, url]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_server_is_the_record_and_the_copy_a_cache(remote, server_url):
    before = remote.rules.of("p")
    shutil.rmtree(remote.workspace.store.folder)
    assert BenefitGraph(server_url + "/query").rules.of("p") == before


def test_a_second_writer_is_refused_until_the_first_has_stopped(remote, server_url, tmp_path):
    assert "has a writer already" in add_from_another_machine(server_url, tmp_path).stderr
    lease.lease_of(server_url).release()
    assert add_from_another_machine(server_url, tmp_path).returncode == 0
    remote.rules.accept("p")
    assert [rule.status for rule in remote.rules.of("p")] == ["accepted", "accepted"]


def test_the_lease_of_a_writer_that_died_runs_out(remote, server_url, monkeypatch):
    successor = lease.Lease(Endpoint(server_url))
    with pytest.raises(InputError, match="has a writer already"):
        successor.confirm()
    monkeypatch.setattr(lease, "LEASE_SECONDS", 1e-6)
    monkeypatch.setattr(lease.Lease, "_renew", lambda *_: None)
    successor.confirm()


def test_two_writes_that_raced_are_detected(remote, server_url):
    second_mark = MARK.format("<urn:benefitgraph:ontology#stateMark> 'x'")
    Endpoint(server_url).update(f"INSERT DATA {{ {second_mark} }}")
    with pytest.raises(InputError, match="has forked"):
        remote.policies()


def test_a_server_that_lost_a_commit_is_detected(remote, server_url):
    Endpoint(server_url).update(
        f"""DELETE WHERE {{ GRAPH ?g {{ <urn:benefitgraph:commit:2> ?p ?o }} }} ;
        DELETE {{ {MARK.format("?p ?o")} }} INSERT {{ {MARK.format("?p 'x'")} }}
        WHERE {{ {MARK.format("?p ?o")} }}"""
    )
    with pytest.raises(InputError, match="forked: it no longer has revision 2"):
        remote.policies()


def test_other_data_on_the_server_is_left_alone(server_url):
    endpoint = Endpoint(server_url)
    endpoint.update("INSERT DATA { GRAPH <urn:theirs> { <urn:a> <urn:b> <urn:c> } }")
    assert BenefitGraph(server_url, bare=True).query("ASK { GRAPH ?g { <urn:a> ?p ?o } }") is False
    assert len(list(endpoint.select("SELECT * { GRAPH <urn:theirs> { ?s ?p ?o } }"))) == 1


def test_an_unreachable_server_is_named_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setenv("BENEFITGRAPH_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="did not answer as a SPARQL server") as error:
        BenefitGraph(f"http://ann:secret@127.0.0.1:{free_port()}").policies()
    assert "secret" not in str(error.value)
