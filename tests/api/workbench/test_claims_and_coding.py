import os

from benefitgraph.api import BenefitGraph
from browsing import assert_accessible
from playwright.sync_api import expect
from rule_records import cap

MARKUP = "<img src=x onerror=alert(1)>"
CLAIMS = f"""Claim,Subject,DOS,Procedure Code,Paid,Provider ID
c1,m1,2026-01-10,D1110,80.00,north
c2,m1,2026-03-10,D1110,85.00,{MARKUP}
c3,m2,2026-03-11,D0120,40.00,north
"""
NOTE = f"Admitted with pneumonia and hypertension. No diabetes. Treated for anemia. {MARKUP}"


def look(page, name):
    assert_accessible(page)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_from_an_upload_to_a_decision_that_survives_a_rerun(page, client):
    graph = BenefitGraph(client.store)
    evidence = {"text": "One cleaning in six months."}
    graph.rules.add(
        "plan", [cap(max_units=1, period_amount=6, period_unit="month", evidence=evidence)]
    )
    graph.rules.accept("plan")

    page.goto("/claims")
    look(page, "claims")
    file = {"name": "paid.csv", "mimeType": "text/csv", "buffer": CLAIMS.encode()}
    page.locator("[name=claims]").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Service date").locator(":checked")).to_have_text("DOS")
    page.get_by_label("Member id").select_option("member_id=Subject")
    look(page, "columns")
    page.get_by_role("button", name="Check the claims").click()

    expect(page.locator(".tile").first).to_contain_text("$85.00")
    look(page, "run")
    page.get_by_role("link", name="By provider").click()
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", name="1 finding")).to_be_visible()
    look(page, "findings")
    page.get_by_role("link", name="c2 / 1").click()
    expect(page.locator("blockquote")).to_have_text("One cleaning in six months.")
    expect(page.locator("tr.cause")).to_contain_text("2026-01-10")

    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    page.get_by_label("Reason").fill("=approved by phone")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#notices")).to_contain_text("Dismissed claim c2")
    page.go_back()
    expect(page.locator(".banner")).to_contain_text("approved by phone")
    look(page, "finding")

    page.get_by_role("link", name="paid.csv").click()
    expect(page.locator(".tile").first).to_contain_text("$0.00")
    page.get_by_role("button", name="Run again").click()
    page.wait_for_url(lambda url: len(client.get("/api/runs").json()) == 2 and "/jobs/" not in url)
    run_id = client.get("/api/runs").json()[0]["id"]
    newest, decisions = (
        f"/claims/runs/{run_id}",
        client.get(f"/api/runs/{run_id}/decisions.csv").text,
    )
    assert '"dismissed","\'=approved by phone"' in decisions
    page.goto(f"{newest}/findings?decision=open")
    expect(page.get_by_text("No finding matches")).to_be_visible()
    page.goto(f"{newest}/findings?month=2026-03&decision=dismissed")
    expect(page.get_by_role("link", name="c2 / 1")).to_be_visible()
    page.goto(newest + "?by=month")
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("tbody tr[data-row]").filter(has_text="paid.csv")).to_have_count(1)

    page.goto("/claims/one")
    for part, day in (("claim", "2026-03-01"), ("earlier", "2026-01-05")):
        page.get_by_label(f"Date of service, {part} line 1").fill(day)
        page.get_by_label(f"Code, {part} line 1").fill("D1110")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("#verdict")).to_contain_text("Next payable on 2026-07-05")
    look(page, "one")


def test_from_a_pasted_note_to_reviewed_codes(page, client):
    page.goto("/coding")
    look(page, "coding")
    page.get_by_label("Paste a note").fill(NOTE)
    page.get_by_label("Id of the pasted note").fill("n1")
    page.get_by_role("button", name="Find the codes").click()

    def row(code):
        return page.locator(f'[data-code="{code}"]')

    row("486").locator("strong").click()
    expect(page.locator(".lit")).to_have_text("pneumonia")
    expect(page.locator(".note")).to_contain_text(MARKUP)
    page.keyboard.press("a")
    row("401.9").get_by_label("Reject").check()
    page.get_by_label("Billed diagnoses").fill("486, 250.00")
    page.get_by_role("button", name="Audit").click()
    expect(page.locator("#audit tr").filter(has_text="250.00")).to_contain_text("unsupported")
    look(page, "note")

    page.locator("[name=budget]").fill("0")
    expect(page.locator(".code:visible")).to_have_count(2)
    page.locator("[name=budget]").fill("3")
    page.get_by_label("Add a code").fill("428.0")
    page.get_by_role("option").first.click()
    page.get_by_role("button", name="Commit").click()
    expect(page.locator("#notices")).to_contain_text("Committed 3 codes")
    expect(page.get_by_label("Keep the note's text")).not_to_be_checked()

    coding = BenefitGraph(client.store).coding.get("n1")
    statuses = {entry.code: entry.status for entry in coding.codes}
    assert statuses == {
        "486": "accepted",
        "401.9": "rejected",
        "428.0": "accepted",
        "285.9": "proposed",
    }
    assert coding.text is None

    page.goto("/coding/note?id=n1")
    row("285.9").get_by_label("Accept").check()
    page.get_by_role("button", name="Commit").click()
    expect(page.locator("#notices")).to_contain_text("Committed 3 codes")
    assert BenefitGraph(client.store).coding.stored()[0].is_reviewed
