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
    assert graph.terms.link("SINUS CLOSURE", ["d7260"]) == 2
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
