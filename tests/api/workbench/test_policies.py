"""From a dropped document to reviewed rules, in Chromium."""

import re
from datetime import date

import pytest
from benefitgraph.api import BenefitGraph
from benefitgraph.api.extraction import Edition
from benefitgraph.kg.errors import InputError
from browsing import assert_accessible, choose_term
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
POLICY = f"Plan A/B {MARKUP}"
DOCUMENT = f"""Cleanings are limited to one every six months. {MARKUP}

Sealants are covered once every 3 years for members under age 16.

Moonbeam polishing requires prior authorization.

Ask your dentist about night guards. We think that bitewing x-rays are seldom needed.
"""
DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "plan.txt"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
SELECT = """(passage, words) => {
    const text = passage.firstChild.firstChild, start = text.data.indexOf(words);
    getSelection().setBaseAndExtent(text, start, text, start + words.length);
}"""


def test_a_document_becomes_reviewed_rules(page, client):
    graph = BenefitGraph(client.store, author="bea")
    current, notice = page.locator(".rule[aria-current]"), page.locator("#notices")

    def rule_about(words):
        rules = graph.rules.of(POLICY, statuses=None)
        return next(rule for rule in rules if words in rule.passage.text)

    expect(page.get_by_text("No policies yet")).to_be_visible()
    assert_accessible(page)
    page.locator(".dropzone").evaluate(DROP, DOCUMENT)
    page.get_by_label("Name of the policy").fill(POLICY)
    page.get_by_label("Patterns only").check()
    page.get_by_role("button", name="Extract the rules").click()
    expect(notice).to_contain_text("3 rules proposed")
    expect(page.get_by_role("heading", level=1)).to_have_text(POLICY)
    expect(page.locator("#text")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    shown = [int(n) for n in re.findall(r"(\d+)% confidence", page.inner_text("#rules"))]
    assert len(shown) == 3 and shown == sorted(shown)
    assert_accessible(page)

    # By keyboard: accept, undo, move on, reject.
    page.get_by_label("Order").select_option("document")
    page.wait_for_url("**order=document**")
    expect(page.locator("#text mark[title=service]")).to_have_text("Cleanings")
    page.keyboard.press("a")
    expect(current).to_contain_text("through age 15")
    assert rule_about("Cleanings").reviewed_by == "owner"
    page.keyboard.press("u")
    expect(current).to_contain_text("Cleanings")
    assert rule_about("Cleanings").status == "proposed"
    page.keyboard.press("r")
    expect(notice).to_contain_text("Rejected")
    page.keyboard.press("j")
    expect(page.locator(".focus")).to_contain_text("Moonbeam")
    page.keyboard.press("k")
    expect(page.locator('#text mark[title="maximum age"]')).to_contain_text("16")
    assert rule_about("Sealants").id in page.url

    # The gate speaks at the field, and another's edit is not overwritten.
    page.keyboard.press("e")
    page.get_by_role("button", name="minimum age").click()
    page.keyboard.type("30")
    expect(page.locator("#sentence")).to_contain_text("from age 30 through 15")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#field-min_age")).to_contain_text("30 is above maximum age 15")
    assert_accessible(page)
    graph.rules.edit(POLICY, rule_about("Sealants").id, {"max_units": 2})
    page.get_by_role("spinbutton", name="Minimum age").fill("6")
    page.get_by_role("button", name="Save and accept").click()
    expect(page.get_by_role("alert")).to_contain_text("last changed by bea")
    page.reload()
    page.get_by_role("button", name="minimum age").click()
    page.keyboard.type("6")
    page.get_by_role("button", name="Save and accept").click()
    expect(notice).to_contain_text("Saved and accepted")
    sealants = rule_about("Sealants")
    assert (sealants.get("min_age"), sealants.get("max_units"), sealants.version) == (6, 2, 3)

    # A rule that was missed, from selected words.
    words = "We think that bitewing x-rays are seldom needed."
    page.locator(".words", has_text=words).evaluate(SELECT, words)
    page.get_by_role("link", name="Make a rule of the selection").click()
    page.get_by_label("Type").select_option("non_coverage")
    choose_term(page, "Service", "D0274")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(current).to_contain_text("not covered")
    assert "".join(page.locator("#text mark").all_inner_texts()) == words
    assert "D0274" in rule_about("seldom").values("service")

    page.get_by_role("link", name="Unlinked phrases").click()
    assert_accessible(page)
    choose_term(page, "Terms for Moonbeam polishing", "D9972")
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_text("Every phrase is linked")).to_be_visible()
    assert rule_about("Moonbeam").values("service") == ("D9972",)
    page.go_back()
    expect(current).to_contain_text("not covered")

    page.get_by_role("link", name="Accept in bulk").click()
    page.get_by_label("confidence of at least").fill("1")
    page.keyboard.press("Enter")
    page.wait_for_url("**least=1**")
    assert_accessible(page)
    page.get_by_role("button", name="Accept 1 rule").click()
    expect(notice).to_contain_text("Accepted 1 rule")
    assert (rule_about("Moonbeam").status, rule_about("seldom").status) == ("accepted", "proposed")

    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the original").click()
    expect(opened.value.locator("body")).to_contain_text(MARKUP)


def test_each_queue_can_be_worked(page, client, tmp_path):
    graph, document = BenefitGraph(client.store), tmp_path / "manual.txt"
    vague = "Crowns are limited to one per tooth when the dentist deems it wise."
    for count, edition in (("one", None), ("two", Edition(date(2026, 1, 1)))):
        document.write_text(f"Oral exams are limited to {count} per calendar year.\n\n{vague}")
        graph.extract(document, "queues", edition=edition, method="rule", classifier=False)
    twin = {"type": "non_coverage", "service": ["D9972"]}
    graph.rules.add("queues", [{"id": "a", **twin}, {"id": "b", **twin}])
    with pytest.raises(InputError):
        graph.rules.add("queues", [{"id": "c", "type": "non_coverage", "max_age": 3}])

    def open_queue(name, words):
        page.goto(f"/policies/{name}?policy=queues")
        expect(page.locator("main")).to_contain_text(words)
        assert_accessible(page)

    open_queue("editions", re.compile("at most 1 unit.*2025-12-31.*at most 2 units", re.DOTALL))
    page.keyboard.press("a")
    expect(page.locator("#queue .tag.good")).to_have_text("accepted")

    open_queue("conflicts", "They say the same")
    page.get_by_role("button", name="Reject").last.click()
    expect(page.get_by_text("No conflicts")).to_be_visible()

    open_queue("missed", vague)
    page.keyboard.press("d")
    expect(page.get_by_text("No passage is waiting")).to_be_visible()

    open_queue("refused", "The rule names no service")
    page.get_by_role("link", name="Mend").click()
    choose_term(page, "Service", "D2740")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Nothing was refused")).to_be_visible()
    assert graph.rules.get("queues", "c").conditions == {"service": ("D2740",), "max_age": 3}

    open_queue("documents", "manual.txt")
    open_queue("training", "the shipped model")


def test_an_uploaded_page_is_inert(page, client):
    source = b"<p>Sealants are not covered.</p><script>document.title = 'ran'</script>"
    page.get_by_label("Drop policy documents").set_input_files(
        {"name": "page.html", "mimeType": "text/html", "buffer": source}
    )
    page.get_by_label("Patterns only").check()
    page.get_by_role("button", name="Extract the rules").click()
    page.goto(page.get_by_role("link", name="Open the original").get_attribute("href"))
    expect(page.locator("p")).to_have_text("Sealants are not covered.")
    assert (page.title(), page.evaluate("origin")) == ("", "null")
