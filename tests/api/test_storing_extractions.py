from dataclasses import replace
from datetime import date

from benefitgraph.api import Edition, Passage, Term
from benefitgraph.api.extraction import store_extraction
from benefitgraph.kg.rule import Extraction, Span, content_id
from rule_records import cap_rule

CLEANINGS = Passage("p1", "Cleanings twice a year.", "plan.md", end=23)
SINUS = Passage("p2", "Sinus closure once.", "plan.md", start=24, end=43)


def found_in(passage, **fields):
    span = Span("service", "x", 0, 5, passage.text[:5])
    rule = replace(cap_rule(**fields), passage=passage, spans=(span,), confidence=0.5)
    return replace(rule, id=content_id(rule))


def store(graph, *rules, passages=(CLEANINGS, SINUS), edition=None, **more):
    return store_extraction(
        graph.workspace, "p", list(passages), Extraction(list(rules), **more), edition
    )


def test_a_refused_candidate_does_not_stop_the_others(graph):
    good, bad = found_in(CLEANINGS), found_in(SINUS, min_age=21, max_age=18)
    dependent = found_in(SINUS, overrides=[bad.id])
    result = store(graph, good, bad, dependent)
    assert graph.rules.of("p") == result.added == [good]
    reasons = {refusal.rule.id: refusal.reasons for refusal in graph.rules.refused("p")}
    assert reasons.keys() == {bad.id, dependent.id}
    assert reasons[bad.id] == ("minimum age 21 is above maximum age 18",)

    store(graph, good)
    assert graph.rules.refused("p") == []


def test_extracting_again_changes_nothing_and_undoes_no_review(graph):
    rules = [found_in(CLEANINGS, max_units=count) for count in range(1, 5)]
    rules.append(found_in(SINUS, service=None, unlinked={"service": ["sinus closure"]}))
    missed = {"p2": "It names an exception."}
    store(graph, *rules, possibly_missed=missed)
    graph.rules.accept("p", [rules[0].id])
    graph.rules.reject("p", [rules[1].id])
    graph.rules.edit("p", rules[2].id, {"max_units": 9})
    graph.terms.link("sinus closure", ["D7260"])
    revision = graph.revision

    assert store(graph, *rules, possibly_missed=missed).unchanged == 5
    linked = found_in(SINUS, service=["D7260"])
    assert store(graph, *rules[:4], linked, possibly_missed=missed).unchanged == 5
    assert graph.revision == revision
    assert graph.rules.possibly_missed("p") == [(SINUS, missed["p2"])]


def test_a_reworded_document_withdraws_only_unreviewed_rules(graph):
    accepted = found_in(CLEANINGS)
    proposed = found_in(SINUS, unlinked={"service": ["sinus closure"]})
    store(graph, accepted, proposed)
    graph.rules.accept("p", [accepted.id])
    reworded = replace(CLEANINGS, text="Cleanings once a year.")

    result = store(graph, found_in(reworded, max_units=1), passages=[reworded])
    assert [rule.id for rule in result.withdrawn] == [proposed.id]
    assert [rule.id for rule in result.outdated] == [accepted.id]
    assert graph.rules.get("p", accepted.id).passage == CLEANINGS
    assert set(graph.rules.passages("p")) == {CLEANINGS, reworded}
    assert graph.terms.unlinked() == []


def test_another_document_leaves_the_first_alone(graph):
    other = Passage("q1", "Exams once.", "annex.md")
    store(graph, found_in(CLEANINGS))
    assert store(graph, found_in(other), passages=[other]).withdrawn == []
    assert len(graph.rules.of("p")) == 2


def test_defined_codes_suggestions_and_the_plan_year_are_stored(graph):
    store(
        graph,
        found_in(SINUS, service=["Z9999"], unlinked={"service": ["sinus closure"]}),
        defined_terms=[(Term("service", "Z9999", "house call"), "p2")],
        suggestions={("service", "sinus closure"): [("D7260", 0.8), ("D7261", 0.75)]},
        plan_year_start="07-01",
    )
    assert graph.terms.get("service", "Z9999").label == "house call"
    assert graph.query("ASK { service:Z9999 bg:definedIn/bg:id 'p2' }")
    assert graph.terms.unlinked("p")[0].suggestions == [("D7260", 0.8), ("D7261", 0.75)]
    assert graph.policy("p").plan_year_start == "07-01"


def test_a_new_edition_keeps_unchanged_reviews_and_ends_the_old_rules(graph):
    exams = Passage("p3", "Exams twice a year.", "plan.md")
    old = [
        found_in(CLEANINGS),
        found_in(SINUS, service=["D7260"]),
        found_in(exams, service=["D0120"]),
    ]
    store(graph, *old, passages=[CLEANINGS, SINUS, exams])
    graph.rules.edit("p", old[2].id, {"max_age": 64})
    graph.rules.accept("p")
    text = Passage("q1", "Limits of the new year.", "plan-2027.md")
    new = [
        found_in(text, max_units=1),
        found_in(text, service=["D0120"]),
        found_in(text, service=["D0330"]),
    ]
    edition = Edition(date(2027, 1, 1))

    result = store(graph, *new, passages=[text], edition=edition)
    assert {rule.id for rule in result.ended} == {old[0].id, old[1].id}
    diff = result.diff
    assert [(a.id, b.id) for a, b in diff.changed] == [(old[0].id, new[0].id)]
    assert ([rule.id for rule in diff.gone], diff.added) == ([old[1].id], [new[2]])
    found = {
        rule.id: (rule.status, str(rule.get("effective_from")), str(rule.get("effective_to")))
        for rule in graph.rules.of("p")
    }
    ended, begun = ("accepted", "None", "2026-12-31"), ("proposed", "2027-01-01", "None")
    assert found == {
        old[0].id: ended,
        old[1].id: ended,
        old[2].id: ("accepted", "None", "None"),
        new[0].id: begun,
        new[2].id: begun,
    }
    kept = graph.rules.get("p", old[2].id)
    assert (kept.passage, kept.get("max_age")) == (text, 64)

    for again in (edition, None):
        result = store(graph, *new, passages=[text], edition=again)
        assert (result.commit, result.unchanged, result.diff.gone) == (None, 3, [])


def test_a_rule_that_returns_in_a_later_edition_governs_both_its_spans_of_time(graph):
    twice, reworded = found_in(CLEANINGS), replace(CLEANINGS, text="Cleanings once a year.")
    store(graph, twice)
    store(
        graph,
        found_in(reworded, max_units=1),
        passages=[reworded],
        edition=Edition(date(2026, 1, 1)),
    )
    store(graph, twice, edition=Edition(date(2027, 1, 1)))
    spans = {
        (rule.get("max_units"), str(rule.get("effective_from")), str(rule.get("effective_to")))
        for rule in graph.rules.of("p")
    }
    assert spans == {
        (2, "None", "2025-12-31"),
        (1, "2026-01-01", "2026-12-31"),
        (2, "2027-01-01", "None"),
    }
