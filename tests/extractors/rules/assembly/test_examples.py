"""An example of a wider service is meant only as a part or a kind of it."""

import pytest
from marked_predictions import rules_from
from rule_reading import rules_of


@pytest.mark.parametrize(
    ("text", "services"),
    [
        (
            "Orthodontic services, including x-rays, are not covered.",
            "orthodontics,~x-rays as part of Orthodontic services",
        ),
        (
            "Full mouth reconstruction procedures, including crowns, are not covered.",
            "~crowns as part of Full mouth reconstruction procedures",
        ),
        (
            "Cosmetic dentistry, including teeth whitening and veneers, is not covered.",
            "bleaching,veneers,~Cosmetic dentistry",
        ),
        ("Major services, such as crowns and bridges, are not covered.", "bridges,crowns"),
        (
            "Oral surgery procedures, including extractions, are not covered.",
            "extractions,oral-surgery",
        ),
    ],
)
def test_an_everyday_service_is_refused_only_as_a_kind_of_the_wider_one(text, services):
    assert rules_of(text) == [f"non_coverage; service={services}"]


def test_what_a_procedure_includes_does_not_need_its_authorization():
    marked = (
        "H: Endodontics\n"
        "[Hemisection]{a service}, including any [root removal]{a service}, requires "
        "[prior authorization]{a requires=prior_authorization}."
    )
    assert rules_from(marked) == [
        "requires=prior_authorization; service=D3920,~root removal as part of Hemisection"
    ]


def test_what_narrows_the_other_cosmetic_services_leaves_the_named_ones():
    text = "L: The plan does not cover:\n{}, veneers, and other services done for appearance."
    assert rules_of(text.format("Bleaching")) == [
        "non_coverage; service=bleaching,veneers,~other services done for appearance"
    ]
    assert not any("service=crowns" in rule for rule in rules_of(text.format("Crowns")))


@pytest.mark.parametrize(
    ("item", "services"),
    [
        ("Fillings or appliances used for splinting", "~Fillings or appliances used for splinting"),
        ("Surgical or other dental care for snoring", "~Surgical or other dental care for snoring"),
        ("Crowns or dentures supported by implants", "~Crowns or dentures supported by implants"),
        (
            "Veneers, or fillings and appliances to correct wear",
            "veneers,~fillings and appliances to correct wear",
        ),
    ],
)
def test_an_everyday_service_shares_the_qualifier_of_its_neighbour(item, services):
    marked = f"L: We do [not cover]{{a type=non_coverage}}:\n[{item}]{{a service}}."
    assert rules_from(marked) == [f"non_coverage; service={services}"]


def test_a_label_before_an_exclusion_is_not_refused():
    assert rules_of(
        "L: The dental plan does not cover:\nDiagnostic: cone beam imaging; study models"
    ) == ["non_coverage; service=D0470,cone-beam-ct"]


def test_a_refusal_to_replace_does_not_refuse_the_first():
    marked = "We [will not pay]{a type=non_coverage} to replace a [crown]{a service}."
    assert rules_from(marked) == []


@pytest.mark.parametrize(
    "source",
    [
        "L: The dental plan does not cover:\nImaging. Cone beam images.",
        "L: This dental care is not covered even when it is advised:\nCone beam images",
        "H: Dental services we do not cover\nCone beam images",
    ],
)
def test_an_item_is_refused_and_not_its_title(source):
    assert rules_of(source) == ["non_coverage; service=cone-beam-ct"]
