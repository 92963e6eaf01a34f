"""What needs no browser: roles, stale forms, bad addresses, originals and retraining."""

import re
from html import unescape

import pytest
from benefitgraph.api import BenefitGraph
from benefitgraph.api.http.folders import private_folder
from benefitgraph.api.http.tokens import NamedTokens, Role
from benefitgraph.api.workbench.policies.text import marked
from benefitgraph.extractors.rules.training.descent import Schedule
from benefitgraph.kg.rule import Span
from hypothesis import given
from hypothesis import strategies as st
from serving import Client

TRAINER = "benefitgraph.extractors.rules.training.trainer"
RULE = {"type": "non_coverage", "service": ["D9972"], "confidence": 0.95}


@pytest.fixture(scope="module")
def graph(client):
    return BenefitGraph(client.store, author="bea")


@pytest.fixture(scope="module")
def users(client, graph):
    tokens = NamedTokens(private_folder(graph.workspace.store))
    return {role: Client(client.url, tokens.add(str(role), role)) for role in Role}


def finish(client, started):
    """The page to which a job leads."""
    job = started.headers["location"]
    client.get(f"/api{job.partition('?')[0]}?wait=60")
    while "<job-progress" in (page := client.get(job, status=200)).text:
        client.get(f"/api{job.partition('?')[0]}?wait=60")
    return page


def upload(client, policy, text, **fields):
    data, files = {"policy": policy, "quick": "true", **fields}, {"documents": ("m.txt", text)}
    return finish(
        client, client.post("/policies/extract", data=data, files=files, allow_redirects=False)
    )


def decide(client, policy, status, **fields):
    data = {"decision": "accept", "rule": "r", "version": 1, "status": "proposed"}
    data |= {"back": "/", "onward": "/", **fields}
    to = f"/policies/decide?policy={policy}"
    return client.post(to, data=data, status=status, allow_redirects=False)


def test_roles(graph, users):
    graph.rules.add("roles", [{"id": "r", **RULE}])
    reader, reviewer = users[Role.READER], users[Role.REVIEWER]
    for page in ("/policies", "/policies/review?policy=roles", "/terms?id=D9972"):
        assert 'method="post"' not in reader.get(page, status=200).text
    assert reader.get("/claims", status=200).url.endswith("/claims/one")
    decide(reader, "roles", 403)
    reviewer.post("/terms/edit", data={"action": "remove", "id": "D1110"}, status=403)
    reviewer.post("/history/undo", data={"revision": graph.revision, "back": "/"}, status=403)
    decide(reviewer, "roles", 303)
    reviewer.post("/history/undo", data={"revision": graph.revision, "back": "/"}, status=200)
    assert graph.rules.get("roles", "r").status == "proposed"


def test_nothing_is_accepted_unseen(client, graph):
    graph.rules.add("stale", [{"id": "r", **RULE}])
    listed = client.get("/policies/bulk?policy=stale").text
    digest = re.search(r'name="digest" value="(\w+)"', listed)[1]
    graph.rules.add("stale", [{"id": "s", **RULE}])
    client.post("/policies/bulk?policy=stale&least=90", data={"digest": digest}, status=409)

    graph.rules.edit("stale", "r", {"max_age": 9})
    edit = graph.revision
    assert "last changed by bea" in decide(client, "stale", 409).text
    assert not graph.rules.of("stale", statuses=["accepted"])

    decide(client, "stale", 303, version=2)
    client.post("/history/undo", data={"revision": edit, "back": "/"}, status=400)
    assert graph.rules.get("stale", "r").get("max_age") == 9


def test_a_form_leads_only_to_this_server(client, graph):
    for number, onward in enumerate(["//localhost/", "/\\localhost/", "http://localhost/"]):
        graph.rules.add(f"on{number}", [{"id": "r", **RULE}])
        assert decide(client, f"on{number}", 303, onward=onward).headers["location"] == "/"


@pytest.mark.parametrize(
    "address",
    [
        "/nowhere",
        "/policies/review?policy=none",
        "/policies/review?policy=known&rule=none",
        "/policies/edit?policy=known&passage=none",
        "/policies/edit?policy=known&refused=none",
        "/policies/original?policy=known&document=../tokens.json",
        "/terms?kind=colour",
        "/terms?id=none",
        "/query?stored=none",
        "/resource?iri=no iri",
        "/history/99999",
    ],
)
def test_a_dead_link_gets_a_page(client, graph, address):
    graph.rules.add("known", [{"id": "r", **RULE}])
    assert "Go back" in client.get(address, headers={"Accept": "text/html"}, status=404).text


def test_a_bad_document_is_named(client):
    assert "m.txt is empty" in upload(client, "empty", " ").text


def test_a_table_of_limits_makes_a_policy_that_is_accepted_in_bulk(client, graph):
    def imported(**fields):
        files = {"file": ("limits.csv", "HCPCS/CPT Code,Practitioner Services MUE Values\n99213,2")}
        started = client.post("/policies/import", data=fields, files=files, allow_redirects=False)
        return finish(client, started).text

    assert "“In force from”" in imported()
    page = imported(effective_from="2020-01-01")
    bulk = unescape(re.search(r'href="(/policies/bulk[^"]*)', page)[1])
    assert "Accept 1 rule" in client.get(bulk).text
    assert str(graph.rules.of("limits")[0].get("effective_from")) == "2020-01-01"


def test_each_edition_links_to_its_own_original(client, graph):
    texts = [f"Oral exams are limited to {count} per calendar year." for count in ("one", "two")]
    upload(client, "editions", texts[0])
    upload(client, "editions", texts[1], effective_from="2026-01-01")
    rules = graph.rules.of("editions")
    assert len(rules) == 2
    for rule in rules:
        page = client.get(f"/policies/review?policy=editions&rule={rule.id}").text
        original = unescape(re.search(r'href="(/policies/original[^#]*)', page)[1])
        assert client.get(original, status=200).text == rule.passage.text


def test_retraining_shows_scores_before_and_after(client, graph, monkeypatch):
    # One short pass over the passages, where a user's run makes eight long ones.
    monkeypatch.setattr(f"{TRAINER}._ADJUSTING", Schedule(1, 1e-4, is_gentle=True))
    monkeypatch.setattr(f"{TRAINER}._LEAST_EPOCH_PASSAGES", 1)
    services = ("Cleanings", "Sealants", "Crowns")
    upload(client, "taught", "\n\n".join(f"{name} are not covered." for name in services))
    for rule in graph.rules.of("taught"):
        graph.rules.edit("taught", rule.id, {"max_age": 12})
    graph.rules.accept("taught")
    page = finish(client, client.post("/policies/training", allow_redirects=False)).text
    assert len(re.findall(r'<td class="n">\d+%</td>', page)) == 10
    assert ("in use" in page) == (graph.default_rule_model is not None)
    client.post("/policies/training/reset", status=200)
    assert graph.default_rule_model is None


@given(st.text(max_size=30), st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40))))
def test_marks_cover_their_spans_and_keep_the_text(text, ends):
    pieces = marked(text, 5, [Span("service", "", *sorted(pair), "") for pair in ends])
    assert "".join(piece.text for piece in pieces) == text
    is_marked = [bool(piece.conditions) for piece in pieces for _ in piece.text]
    assert is_marked == [any(min(e) <= n + 5 < max(e) for e in ends) for n in range(len(text))]


def test_a_rule_is_reviewed_with_its_notes(client, graph):
    text, note = "Whitening is not covered.*", "* Unless <b>approved</b>."
    start = len(text) + 1 + note.index("approved")
    span = {"condition": "unless", "value": "prior_authorization", "text": "approved"}
    spans = [{**span, "start": start, "end": start + len("approved")}]
    evidence = {"text": text, "document": "m.txt", "notes": [note], "spans": spans}
    graph.rules.add("noted", [{"id": "r", **RULE, "evidence": evidence}])
    review = client.get("/policies/review?policy=noted&rule=r", status=200).text
    assert re.search(r"Unless &lt;b&gt;<mark[^>]*>approved", review)
    assert "* Unless &lt;b&gt;approved" in client.get("/policies/bulk?policy=noted").text
