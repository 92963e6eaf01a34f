import pytest
from benefitgraph.api import InputError, Term
from rule_records import cap


def import_rows(graph, tmp_path, *rows):
    path = tmp_path / "terms.csv"
    path.write_text("\n".join(["kind,id,label,synonyms,parents", *rows]))
    return graph.terms.import_file(path)


def test_a_known_term_takes_the_label_and_keeps_what_it_had(graph, tmp_path):
    before = graph.terms.get("service", "D1110")
    rows = ["service,D1110,Adult scale,polish,basic", "service,basic,Basic", "service,D1120,D1120"]
    result = import_rows(graph, tmp_path, *rows)
    after = graph.terms.get("service", "D1110")
    assert (result.added, result.changed, result.unchanged) == (1, 1, 1)
    assert after.label == "Adult scale"
    assert set(after.synonyms) == {*before.synonyms, before.label, "polish"}
    assert set(after.parents) == {*before.parents, "basic"}
    assert import_rows(graph, tmp_path, *rows).unchanged == 3


def test_a_new_parent_becomes_an_ancestor_of_all_below(graph, tmp_path):
    import_rows(
        graph, tmp_path, "service,class-one,Class I", "service,cleanings,cleanings,,class-one"
    )
    assert graph.query("ASK { service:D1110 skos:broaderTransitive service:class-one }")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["service,a,A,,b", "service,b,B,,a"], 'row 2, service "a": .* own ancestor: a > b > a'),
        (["service,a,A", "place,c,C,,a"], 'row 3, place "c": its parent "a" is not a known place'),
    ],
)
def test_a_faulty_hierarchy_stores_nothing(graph, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        import_rows(graph, tmp_path, *rows)
    assert graph.revision == 1


def test_a_group_over_an_icd_code_covers_its_descendants(graph, tmp_path):
    import_rows(graph, tmp_path, "diagnosis,gut,Gut", "diagnosis,icd9cm:003,Salmonella,,gut")
    assert graph.terms.terminology().covers("diagnosis", "gut", "icd9cm:003.21")


def test_linking_once_mends_every_rule_and_keeps_their_reviews(graph):
    graph.rules.add("p", [cap(service=None, unlinked={"service": ["Sinus closure"]})])
    graph.rules.add("q", [cap(unlinked={"excluded_service": ["sinus  closure", "other"]})])
    graph.rules.accept("p")
    assert graph.terms.link("SINUS CLOSURE", ["d7260"]).touched_rules == [("p", "r1"), ("q", "r1")]
    first, second = graph.rules.get("p", "r1"), graph.rules.get("q", "r1")
    assert (first.values("service"), first.unlinked, first.status) == (("D7260",), {}, "accepted")
    assert second.values("excluded_service") == ("D7260",)
    assert [entry.phrase for entry in graph.terms.unlinked()] == ["other"]
    assert "Sinus closure" in graph.terms.get("service", "D7260").synonyms


def test_linking_to_an_unknown_term_changes_nothing(graph):
    graph.rules.add("p", [cap(unlinked={"service": ["polish"]})])
    with pytest.raises(InputError, match='"polishing-work" is not a known service'):
        graph.terms.link("polish", ["polishing-work"])
    assert graph.revision == 2


def test_search_tells_a_diagnosis_from_a_procedure_and_keeps_text_as_text(graph):
    graph.terms.add([Term("program", "odd", 'say "hi") } #')])
    assert graph.terms.search("003.0")[0].id == "icd9cm:003.0"
    assert graph.terms.search("00.50", kind="procedure")[0].id == "icd9cm:00.50"
    assert [term.id for term in graph.terms.search('"hi") }')] == ["odd"]


def test_a_move_updates_ancestors_and_names_the_rules_that_it_touches(graph):
    graph.rules.add("p", [cap("group", service=["cleanings"]), cap("other", service=["D2740"])])
    is_cleaning = "ASK { service:D1120 skos:broaderTransitive service:cleanings }"
    effect = graph.terms.move("D1120", ["bitewings"], dry_run=True)
    assert (effect.touched_rules, effect.commit) == ([("p", "group")], None)
    assert graph.query(is_cleaning)
    graph.terms.move("D1120", ["bitewings"])
    assert not graph.query(is_cleaning)
    with pytest.raises(InputError, match="own ancestor: D1120 > bitewings > D1120"):
        graph.terms.move("bitewings", ["D1120"])


def test_a_merge_moves_rules_and_children_and_keeps_the_old_code_covered(graph):
    graph.terms.add(
        [
            Term("service", "polish", "polishing", ("buffing",)),
            Term("service", "X1", "X1", parents=("polish",)),
        ]
    )
    graph.rules.add("p", [cap(service=["polish"])])
    graph.rules.accept("p")
    graph.terms.merge("polish", "cleanings")
    rule, terms = graph.rules.get("p", "r1"), graph.terms.terminology()
    assert (rule.values("service"), rule.status, rule.version) == (("cleanings",), "accepted", 2)
    assert terms.parents("service", "X1") == terms.parents("service", "polish") == ("cleanings",)
    assert {"polishing", "buffing"} <= set(terms.get("service", "cleanings").synonyms)
    assert terms.get("service", "polish").successor == "cleanings"


def test_the_names_of_a_deprecated_term_lead_to_its_successor(graph):
    old = graph.terms.find("D1120")
    graph.terms.deprecate("D1120", "D1110")
    current = graph.terms.terminology().with_current_names()
    assert old.label in current.get("service", "D1110").synonyms
    assert current.get("service", "D1120").label == "D1120"
    with pytest.raises(InputError, match="succeed itself"):
        graph.terms.deprecate("D1110", "D1120")


def test_only_an_unused_term_can_be_removed(graph):
    graph.rules.add("p", [cap()])
    with pytest.raises(InputError, match=r"in use \(rule:p:r1\)"):
        graph.terms.remove("D1110")
    graph.terms.remove("D0272")
    assert graph.query("ASK { service:D0272 ?p ?o }") is False


def test_an_id_of_two_kinds_needs_its_kind(graph):
    with pytest.raises(InputError, match="is a body_part and a place"):
        graph.terms.find("11")
    graph.terms.set_synonyms("11", add=["surgery"], kind="place")
    assert "surgery" in graph.terms.find("11", kind="place").synonyms
