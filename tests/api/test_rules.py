import json
from dataclasses import replace

import pytest
from benefitgraph.api import BenefitGraph, InputError
from benefitgraph.api.editions import compare
from rule_records import cap, cap_rule, write_lines

EVERY_CONDITION = [
    cap(
        "all of it: <1>",
        excluded_service=["D1120"],
        prior_service=["D4341"],
        no_prior_service=["D5110"],
        min_units=1.5,
        counted_item="visits",
        items_per_unit=2,
        max_amount=1000.1,
        period_amount=12,
        period_unit="plan_year",
        period_start="07-01",
        per=["provider", "tooth"],
        min_age=0,
        max_age=20,
        body_part=["11", "A"],
        place=["11"],
        modifier=["LT"],
        risk_category=["high-risk"],
        program=["epsdt"],
        diagnosis=["icd10cm:E11", "icd9cm:003.0"],
        no_diagnosis=["diabetes"],
        covered_only=False,
        requires=["prior_authorization"],
        does_not_require=["documentation"],
        unless=["medical_necessity"],
        unless_modifier=["59"],
        effective_from="2026-01-01",
        effective_to="2026-12-31",
        overrides=["pair"],
        unlinked={"service": ["Sinus closure"]},
        confidence=0.875,
        origin="a model",
        passage="p1",
        evidence={
            "text": 'Two "cleanings" \\ é\u2028a year',
            "document": "plan.pdf",
            "page": 3,
            "start": 10,
            "end": 36,
            "headings": ["Care"],
            "lead_ins": [],
            "columns": ["", "Limit"],
            "notes": ['* Not on "wisdom" teeth.', "This limit does not apply to children."],
            "spans": [
                {"condition": "max_units", "value": "2", "start": 14, "end": 17, "text": "Two"}
            ],
        },
    ),
    {
        "id": "pair",
        "type": "mutual_exclusion",
        "not_payable_service": ["D1110"],
        "payable_service": ["D4341"],
        "direction": "either",
        "origin": "a model",
    },
]


def exported(graph, policy):
    return [json.loads(line) for line in graph.rules.export(policy)]


def test_export_gives_back_all_that_was_imported(graph, tmp_path):
    graph.rules.import_file(write_lines(tmp_path / "r.jsonl", *EVERY_CONDITION), "p")
    found = sorted(exported(graph, "p"), key=lambda rule: rule["id"])
    assert found == [rule | {"status": "proposed", "version": 1} for rule in EVERY_CONDITION]


def test_export_then_import_keeps_the_plan_year_and_drops_the_status(graph, tmp_path):
    graph.rules.add("p", EVERY_CONDITION)
    graph.set_plan_year_start("p", "10-01")
    before = exported(graph, "p")
    graph.rules.accept("p")
    graph.rules.import_file(write_lines(tmp_path / "r.jsonl", *exported(graph, "p")), "copy")
    assert exported(graph, "copy") == before
    assert graph.policy("copy").plan_year_start == "10-01"


def test_an_import_is_all_or_nothing_and_names_each_fault(graph, tmp_path):
    rules = [cap("a"), cap("b", min_age=21, max_age=18), cap("c", diagnosis=["icd9cm:250.7777"])]
    with pytest.raises(InputError) as error:
        graph.rules.import_file(write_lines(tmp_path / "r.jsonl", *rules), "p")
    assert 'r.jsonl, line 2, id "b": minimum age 21 is above maximum age 18.' in str(error.value)
    assert 'line 3, id "c": "icd9cm:250.7777" is not a known diagnosis' in str(error.value)
    assert (graph.revision, graph.policies()) == (1, [])
    assert graph.query("ASK { ?rule bg:id 'b' }") is False

    graph.rules.add("p", [cap("b")])
    assert [refusal.rule.id for refusal in graph.rules.refused("p")] == ["c"]


def test_an_id_is_unique_within_its_policy(graph):
    with pytest.raises(InputError, match=r'rule 2: the id "r1" is used already \(rule 1\)'):
        graph.rules.add("p", [cap(), cap(max_units=3)])


def test_importing_again_keeps_the_review_of_what_is_unchanged(graph):
    graph.rules.add("p", [cap("a"), cap("b")])
    graph.rules.accept("p")
    result = graph.rules.add("p", [cap("a", max_units=2.0), cap("b", max_units=3), cap("c")])
    assert (result.added, result.changed, result.unchanged) == (1, 1, 1)
    states = [(rule.id, rule.status, rule.version) for rule in graph.rules.of("p")]
    assert states == [("a", "accepted", 1), ("b", "proposed", 2), ("c", "proposed", 1)]


def test_history_keeps_each_version_with_author_and_reason(graph):
    graph.rules.add("p", [cap()])
    graph.rules.reject("p", ["r1"], reason="the limit is three")
    graph.rules.edit("p", "r1", {"max_units": 3})
    history = [
        (commit.author, commit.reason, rule.get("max_units"), rule.status)
        for commit, rule in graph.rules.history("p", "r1")
    ]
    assert history == [
        ("tester", "Add rules", 2, "proposed"),
        ("tester", "the limit is three", 2, "rejected"),
        ("tester", "Edit rule r1 of p", 3, "proposed"),
    ]


def test_an_edit_keeps_the_passage_and_drops_spans_of_changed_values(graph):
    graph.rules.add("p", EVERY_CONDITION)
    rule_id = EVERY_CONDITION[0]["id"]
    assert len(graph.rules.edit("p", rule_id, {"max_age": None}).spans) == 1
    edited = graph.rules.edit("p", rule_id, {"max_units": 4})
    assert (edited.get("max_age"), edited.spans, edited.passage.page) == (None, (), 3)
    assert graph.query("ASK { ?span a bg:Span }") is False


def test_accepting_all_leaves_rejected_and_doubtful_rules(graph):
    graph.rules.add("p", [cap("a"), cap("b", confidence=0.4), cap("c", confidence=0.9)])
    graph.rules.reject("p", ["a"])
    assert graph.rules.accept("p", min_confidence=0.5) == 1
    rules = graph.rules.of("p", statuses=None)
    assert [rule.status for rule in rules] == ["rejected", "proposed", "accepted"]
    assert rules[2].reviewed_by == "tester"
    assert [rule["id"] for rule in exported(graph, "p")] == ["b", "c"]


def test_one_unknown_id_accepts_nothing(graph):
    graph.rules.add("p", [cap()])
    with pytest.raises(InputError, match='no rule "r2"'):
        graph.rules.accept("p", ["r1", "r2"])
    assert graph.rules.get("p", "r1").status == "proposed"


def test_a_stated_code_needs_no_list_and_falls_under_its_category(graph):
    graph.rules.add("p", [cap(service=["d8765", "D0270-D0277"])])
    assert graph.query("ASK { service:D8765 skos:broaderTransitive service:all-dental-services }")
    assert graph.terms.terminology().covers("service", "D0270-D0277", "D0274")


@pytest.mark.parametrize("bare", [False, True])
def test_the_investigators_rules_import(shared, graph, tmp_path, bare):
    graph = BenefitGraph(tmp_path / "bare", bare=True) if bare else graph
    graph.terms.import_file(shared / "data/gold-rules/terms.csv")
    assert graph.rules.import_file(shared / "data/gold-rules/gold.jsonl", "gold").added == 80


def test_a_rule_can_be_written_on_a_passage_at_the_command_line(graph, cli):
    unlinked = {"service": ["glitter"]}
    graph.rules.add("p", [cap(passage="p7", evidence={"text": "No sealants."}, unlinked=unlinked)])
    cli("rules", "add", "--policy", "p", "--passage", "p7", "type=non_coverage", "service=D1351")
    (rule,) = (rule for rule in graph.rules.of("p") if rule.id != "r1")
    assert (rule.type, rule.passage.text) == ("non_coverage", "No sealants.")
    assert "1 accepted rule cannot be" in cli("rules", "accept", "--policy", "p", "--all").stderr
    assert "in r1 of p" in cli("terms", "unlinked").stdout


def test_a_new_edition_changes_the_accepted_rule_and_not_its_rejected_twin():
    first = cap_rule("kept", max_units=3)
    edited = replace(cap_rule("kept", max_units=3, max_age=20), status="accepted", version=2)
    rejected = replace(cap_rule("twin", max_units=1), status="rejected")
    diff = compare(
        [rejected, edited], [cap_rule("new", max_units=4)], lambda r: first if r is edited else r
    )
    assert ([old.id for old, _ in diff.changed], diff.gone) == (["kept"], [rejected])
