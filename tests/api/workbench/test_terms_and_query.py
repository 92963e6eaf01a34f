"""The flows Terminology and Query, in Chromium."""

import pytest
from benefitgraph.api import BenefitGraph
from browsing import assert_accessible, choose_term
from playwright.sync_api import expect

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def graph(client):
    graph = BenefitGraph(client.store, author="bea")
    limit = {"type": "service_limitation", "max_units": 2, "period_unit": "calendar_year"}
    glow = {"type": "non_coverage", "unlinked": {"service": ["glow rinse"]}}
    graph.rules.add("plan", [{"id": "twice", "service": ["D1110"], **limit}, {"id": "g", **glow}])
    return graph


def test_a_term_is_found_and_edited_after_a_preview(page, graph):
    page.get_by_role("link", name="Terminology").click()
    page.get_by_label("Search all terms").fill("d1110")
    page.keyboard.press("Enter")
    page.get_by_role("navigation", name="Matches").get_by_role("link", name="D1110").click()
    expect(page.get_by_role("link", name="at most 2 units per calendar year")).to_be_visible()
    page.get_by_role("link", name="Show the hierarchy").click()
    expect(page.locator(".tree [aria-current]")).to_contain_text("D1110")

    revision = graph.revision
    page.get_by_text("Merge into another term").click()
    choose_term(page, "Merge into", "D1120")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".effect")).to_contain_text("It bears on 1 rule")
    assert graph.revision == revision
    assert_accessible(page)
    page.get_by_role("button", name="Apply this change").click()
    expect(page.locator("#notices")).to_contain_text("Merge D1110 into D1120")
    assert graph.rules.get("plan", "twice").values("service") == ("D1120",)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#notices")).to_contain_text("Undone")
    assert graph.rules.get("plan", "twice").values("service") == ("D1110",)

    page.get_by_text("Remove", exact=True).click()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("is in use")

    page.goto("/policies/unlinked?policy=plan")
    page.get_by_role("link", name="New term").click()
    page.get_by_label("Code or id").fill("glow")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".effect")).to_be_visible()
    page.get_by_label("Label", exact=True).fill(MARKUP)
    expect(page.locator(".effect")).to_have_count(0)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Apply this change").click()
    expect(page.locator("h2.figure")).to_have_text(MARKUP)
    assert graph.rules.get("plan", "g").values("service") == ("glow",)


def test_a_query_leads_to_a_resource_and_its_history(page, graph):
    graph.rules.edit("plan", "twice", {"max_age": 20})
    page.get_by_role("link", name="Query").click()
    page.get_by_role("link", name="How often is each service payable?").click()
    expect(page.get_by_role("link", name="twice", exact=True)).to_be_visible()
    assert_accessible(page)

    editor = page.get_by_label("SPARQL")
    editor.fill("SELECT ?r\nWHERE { ?r bg:maxAge }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Line 2")
    expect(page.locator(".code mark")).to_have_text("2")
    assert editor.evaluate("editor => editor.selectionStart") > len("SELECT ?r\nWHERE {")
    assert_accessible(page)

    editor.fill("SELECT ?r WHERE { ?r bg:maxAge 20 }")
    page.get_by_role("button", name="Run").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.path().read_text().split() == ["r", "urn:benefitgraph:rule:plan:twice"]

    page.get_by_role("link", name="rule:plan:twice").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("through age 20")
    assert_accessible(page)
    page.go_back()
    expect(editor).to_have_value("SELECT ?r WHERE { ?r bg:maxAge 20 }")
    page.go_forward()
    page.get_by_role("link", name="Edit rule twice of plan").click()
    expect(page.get_by_role("link", name="through age 20")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Undo this change").click()
    expect(page.get_by_role("link", name="Revert revision").first).to_be_visible()
    assert_accessible(page)
    assert graph.rules.get("plan", "twice").get("max_age") is None
