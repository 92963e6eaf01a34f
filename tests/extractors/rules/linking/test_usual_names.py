from dataclasses import replace

import pytest
from benefitgraph.extractors.rules.linking.in_context import ContextLinker
from benefitgraph.extractors.rules.linking.linker import Linker
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.builtin import builtin_terms
from benefitgraph.ontology.term import Term
from rule_reading import linked, terminology

IMPORTED = Linker(
    Terminology(
        Term(kind, term_id, label, parents=tuple(parents))
        for kind, term_id, label, *parents in [
            ("service", "bwx", "bitewing radiographs"),
            ("service", "guards", "occlusal guards"),
            ("service", "D0210", "D0210"),
            ("service", "seal", "sealants"),
            ("service", "D1351", "sealant - each tooth"),
            ("service", "office", "chairside relines"),
            ("service", "lab", "laboratory relines"),
            ("service", "full", "complete dentures"),
            ("service", "part", "partial dentures"),
            ("service", "other", "removable prostheses"),
            ("service", "tips", "root recovery (excision of a buried root)"),
            ("service", "X100", "gross cleaning to enable a thorough oral check"),
            ("body_part", "1", "tooth 1"),
            ("body_part", "16", "tooth 16"),
        ]
    )
)


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [
        ("bitewings", ["bwx"]),
        ("night guards", ["guards"]),
        ("full mouth series", ["D0210"]),
        ("relining", ["lab", "office"]),
        ("complete and partial dentures and night guards", ["full", "part", "guards"]),
        ("excision of a buried root", ["tips"]),
        ("grinding shields (occlusal guards)", ["guards"]),
        ("gross cleaning to enable a thorough gum check", ["X100"]),
        ("panoramic x-rays", ["~panoramic x-rays"]),
        ("gold occlusal guards", ["~gold occlusal guards"]),
    ],
)
def test_an_imported_term_is_found_by_its_usual_names(phrase, terms):
    assert linked(IMPORTED, phrase) == terms


def test_some_of_the_teeth_do_not_stand_for_all():
    assert linked(IMPORTED, "wisdom teeth", "body_part") == ["~wisdom teeth"]


def test_a_synonym_that_an_editor_removed_stays_removed():
    terms = (replace(t, synonyms=()) if t.id == "occlusal-guards" else t for t in builtin_terms())
    assert linked(Linker(Terminology(terms)), "bite splints") == ["~bite splints"]


def test_a_heading_that_adds_no_word_keeps_the_code_of_a_group():
    linker = ContextLinker(IMPORTED, "Sealants are covered.", "Criteria for Sealants", True)
    assert linked(linker, "Sealants") == ["D1351", "seal"]


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [
        ("a cleaning or periodontal maintenance", ["cleanings", "D4910"]),
        ("cleanings or periodontal maintenance visits", ["cleanings", "D4910"]),
        ("implants and implant-supported dentures", ["implants", "implant-dentures"]),
        ("porcelain and cast metal crowns", ["D2740", "cast-metal-crowns"]),
        ("periodontal scaling and root planing", ["scaling-and-root-planing"]),
        ("orthodontic treatment of any kind", ["orthodontics"]),
        ("delivery of a complete denture", ["complete-dentures"]),
        (
            "replacement of a lost or stolen appliance",
            ["~replacement of a lost or stolen appliance"],
        ),
        ("therapy in the home", ["home-therapy"]),
        ("getting a new complete denture", ["complete-dentures"]),
        ("complete denture is delivered", ["complete-dentures"]),
        ("crowns were first seated", ["crowns"]),
        ("surgical placement", ["~surgical placement"]),
        ("devices", ["~devices"]),
    ],
)
def test_built_in_names_in_lists_and_with_padding(phrase, terms):
    assert linked(Linker(terminology()), phrase) == terms
