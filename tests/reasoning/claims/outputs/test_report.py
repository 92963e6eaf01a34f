from base64 import b64encode
from dataclasses import replace
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

import pytest
from benefitgraph.kg.passage import Passage
from benefitgraph.reasoning.claims.lines import ReadingNotes
from benefitgraph.reasoning.claims.outputs import charts, spelling
from benefitgraph.reasoning.claims.outputs.report import findings_page
from benefitgraph.reasoning.claims.outputs.writing import write_comparison
from benefitgraph.reasoning.claims.results import Comparison
from bs4 import BeautifulSoup
from check_results import LINES, NEEDS_RECORDS, NO_FILLINGS, RULES, paid, result_of
from checking import line, rule
from hypothesis import given
from hypothesis import strategies as st

MARKUP = '"><script>alert(1)</script><img src=x>{{7*7}}'


def page_of(result, provider=None):
    return BeautifulSoup(findings_page(result, provider), "lxml")


def comparison_of(first, second, folder, provider=None):
    write_comparison(Comparison(first, second), folder / "out.html", provider=provider)
    return BeautifulSoup((folder / "out.html").read_text(encoding="utf-8"), "lxml")


def words(page, selector="main"):
    return " ".join(" ".join(part.get_text(" ") for part in page.select(selector)).split())


def test_the_report_says_what_was_found_and_what_it_rests_on():
    passage = Passage("p1", "Fillings are no benefit.", "plan.pdf", 4, headings=("Exclusions",))
    rules = [replace(each, passage=passage) if each is NO_FILLINGS else each for each in RULES]
    notes = ReadingNotes(
        {"a.csv": {"code": "Proc"}}, 13, {"denied": 3}, 1, Path("bad.csv"), ["Hm."]
    )
    page = page_of(result_of(rules, notes=notes))
    assert "Violations $180.17 2 lines" in words(page, ".tiles")
    assert "Touched by no rule $14.00 2 lines, 1.2% of paid" in words(page, ".tiles")
    assert "Feb 2025" not in words(page, ".chart")
    assert "Mar 2025: violation $180.17, review $0.00" in words(page, ".chart")
    assert "Fillings are no benefit. fillings · plan.pdf, page 4, Exclusions" in words(
        page, "#rules"
    )
    assert "birth date 1 $900.00" in words(page, "#reviews")
    assert "sinus lift" in words(page, "#not-checked")
    assert "c7/1" in words(page, "#duplicates") and "c7/1" not in words(page, "#violations")
    for fact in ("revision 42", "denied 3", "bad.csv 1", "not judged 2", "code Proc", "Hm."):
        assert fact in words(page, "#basis")
    assert "1 row could not be read" in words(page, ".cautions")
    assert not page.select(".banner, #implausible")


@pytest.mark.parametrize(
    ("option", "reason"), [("ignore_dates", "dates were ignored"), ("include_proposed", "Proposed")]
)
def test_a_what_if_says_so_at_the_top(option, reason):
    banner = words(page_of(result_of(**{option: True})), ".banner")
    assert banner.startswith("What-if") and reason in banner


def test_an_implausible_rule_is_named_with_the_threshold():
    page = page_of(result_of([NO_FILLINGS], [paid(100, code="B200")] * 20))
    assert "1 rule flags an implausible share" in words(page, ".cautions")
    assert "$20.00 (100.0%) is counted under it" in words(page, ".cautions")
    assert all(fact in words(page, "#implausible") for fact in ("25%", "fillings", "100.0%"))


def test_requests_for_records_do_not_bury_violations():
    lines = [paid(1, code="B200"), *[paid(99_900, code="A150")] * 300]
    page = page_of(result_of([NO_FILLINGS, NEEDS_RECORDS], lines))
    assert "$299,700.00 300 lines" in words(page, "#records")
    assert "A150" not in words(page, "#violations, #reviews, .ranking")
    assert "c1/1" in words(page, "#violations")


def test_the_chart_by_rule_leads_to_the_total():
    rules = [rule(f"r{n}", "non_coverage") for n in range(10)]
    rows = [
        words(row, "td") for row in page_of(result_of(rules, [paid(100)])).select(".ranking tr")
    ]
    assert rows[9:12] == [
        "2 other rules $2.00 –",
        "Less lines under more than one rule −$9.00 –",
        "Total $1.00 –",
    ]


def test_claims_without_amounts_are_charted_by_lines():
    text = words(page_of(result_of([NO_FILLINGS], [line(code="B200")])))
    assert "Lines flagged by month" in text and "1 flagged line with no known amount" in text


def test_a_large_run_lists_the_largest_and_counts_the_rest():
    rules = [rule(f"r{n}", "non_coverage", service=[f"X{n}"]) for n in range(400)]
    lines = [paid(n, code=f"X{n % 400}", provider=f"P{n % 700}") for n in range(1, 3001)]
    page = page_of(result_of(rules, lines))
    assert page.select("#violations td")[0].text.startswith("c3000/1")
    assert "Not listed: 2,900 more findings. --out FILE.csv" in words(page, "#violations")
    assert "Not listed: 300 more rules" in words(page, "#rules")
    assert "Not listed: 650 more providers" in words(page, "#providers")
    assert {link["href"][1:] for link in page.select("a")} <= {e["id"] for e in page.select("[id]")}
    assert len(str(page)) < 200_000


def test_a_case_file_is_the_same_whatever_other_providers_billed():
    others = [
        paid(77_777, "2019-06-01", code, "P9", member_id="m9") for code in ("B200", "Y1") * 30
    ]
    columns = {"code": "Proc"}
    alone = result_of(notes=ReadingNotes({"a.csv": columns}, 7))
    notes = ReadingNotes({"a.csv": columns, "P9.csv": columns}, 99, {"void": 5}, 2, None, ["P9"])
    among_others = result_of(lines=[*LINES, *others], notes=notes)
    assert findings_page(among_others, "P2") == findings_page(alone, "P2")
    text = words(page_of(alone, "P2"))
    assert "Violations $120.07 1 line" in text and "P1" not in text


def test_users_text_stays_text_and_nothing_is_loaded(tmp_path):
    passage = Passage("p", MARKUP, MARKUP)
    rules = [
        replace(NO_FILLINGS, id=MARKUP, passage=passage),
        rule("u", "non_coverage", service=[], unlinked={"service": [MARKUP]}),
    ]
    lines = [
        paid(1, code=code, provider=MARKUP, member_id=MARKUP, claim_id=MARKUP + str(n))
        for n, code in enumerate(["B200", "B200", MARKUP])
    ]
    notes = ReadingNotes({MARKUP: {"code": MARKUP}}, 4, {MARKUP: 1}, remarks=[MARKUP])
    result = result_of(rules, lines, policy=MARKUP, notes=notes)
    for page in (
        page_of(result),
        page_of(result, MARKUP),
        comparison_of(result, result_of([NEEDS_RECORDS], lines), tmp_path),
    ):
        assert MARKUP in words(page, "h1")
        assert not page.select("script, img, link, [src], [style], a:not([href^='#'])")
        digest = b64encode(sha256(page.style.string.encode()).digest()).decode()
        policy = page.select_one("meta[http-equiv=Content-Security-Policy]")["content"]
        assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")


def test_a_comparison_shows_both_verdicts(tmp_path):
    first = result_of()
    second = result_of([NO_FILLINGS, rule("z", "non_coverage", service=["Z999"])], policy="next")
    page = comparison_of(first, second, tmp_path)
    assert "Both policies" in words(page, ".banner")
    assert "1 rule of “dental” could not run" in words(page, ".cautions")
    assert "Difference −$46.10" in words(page, ".tiles")
    assert "Lines judged differently 5" in words(page, ".tiles")
    assert "Payable Violation 2 $0.00 $14.00 +$14.00" in words(page, "#changes")
    assert "c3/1" not in words(page)
    cut = words(comparison_of(first, second, tmp_path, "P2"))
    assert "Lines judged differently 1" in cut and "P1" not in cut and "Z999" not in cut
    assert "judge every line alike" in words(comparison_of(first, first, tmp_path))


@given(st.floats(0, 1e13))
def test_an_axis_holds_the_tallest_column_in_few_steps(top):
    ticks = charts.axis_ticks(top)
    assert ticks[0] == 0 and ticks[-1] >= top and 2 <= len(ticks) <= 5


def test_rounding_does_not_hide_a_part():
    assert spelling.share(1, 10_000) == "<0.1%"
    assert spelling.share(Decimal("999.99"), 1000) == ">99.9%"
