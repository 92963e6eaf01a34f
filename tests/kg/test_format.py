"""A store that was written earlier still opens whole. See docs/architecture.md if this fails."""

import shutil
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from benefitgraph.api import BenefitGraph, Term
from benefitgraph.kg.codings import read_coding
from benefitgraph.kg.nodes import RDFS, SH, SKOS
from benefitgraph.kg.store import FORMAT_VERSION, SCHEMA
from benefitgraph.reasoning.seed import schema_triples

ARCHIVE = Path(__file__).parents[1] / f"fixtures/store-{FORMAT_VERSION}.zip"


@pytest.fixture
def kept(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    with BenefitGraph(tmp_path) as graph:
        yield graph


def test_it_holds_all_that_was_put_in(kept):
    assert kept.history.validate() == []
    assert kept.terms.find("cleanings") == Term(
        "service", "cleanings", "cleanings", ("prophylaxis",), ranges=("D1110-D1120",)
    )
    money, never, twice = rules = kept.rules.of("plan", statuses=None)
    assert [rule.status for rule in rules] == ["proposed", "rejected", "accepted"]
    assert {(rule.passage.place, rule.spans[0].text) for rule in rules} == {
        ("plan.pdf, page 2", "Cleanings")
    }
    assert (money.get("max_amount"), money.unlinked) == (
        Decimal("80.5"),
        {"service": ("polishing",)},
    )
    assert (never.get("effective_from"), never.reviewed_by) == (date(2026, 1, 1), "ann")
    assert (twice.version, twice.get("period_unit")) == (2, "calendar_year")
    assert [form.get("max_units") for _, form in kept.rules.history("plan", "twice")] == [3, 2, 2]
    assert kept.rules.refused("plan")[0].reasons == ("minimum age 21 is above maximum age 5",)
    coding = read_coding(kept.workspace.store, "icd9cm", "n1")
    assert (coding.codes[0].code, coding.codes[0].evidence) == ("428.0", ((4, 9),))
    assert coding.ancestors == ("428",)


def test_its_history_can_be_read_and_continued(kept):
    assert [commit.reason for commit in kept.history.log(limit=2)] == ["Code 1 note", "Misread"]
    with kept.at(3) as past:
        assert past.rules.get("plan", "twice").get("max_units") == 3
    kept.history.revert(6)
    assert kept.rules.get("plan", "never").status == "proposed"


def test_its_ontology_and_shapes_differ_from_the_shipped_ones_in_wording_at_most(kept):
    wording = {RDFS.label, RDFS.comment, SKOS.definition, SH.message}
    changed = schema_triples() ^ set(kept.workspace.store.about(None, SCHEMA))
    assert {triple for triple in changed if triple.predicate not in wording} == set()
