"""A rule that the rest of its document contradicts has lost some of its words."""

from dataclasses import replace

from rule_reading import BY_PATTERNS, extractor, in_brief, passage

CROWNS = "Crowns are limited to one per tooth in five years."


def read(*sources, document="plan.md"):
    passages = [
        replace(passage(source, f"p{number}"), document=document, start=number, end=number + 1)
        for number, source in enumerate(sources)
    ]
    found = extractor().extract(passages, {}, BY_PATTERNS)
    return [in_brief(rule) for rule in found.rules], found.possibly_missed


def test_a_service_with_a_limit_is_not_also_refused_to_all():
    rules, missed = read(CROWNS, "Crowns and veneers are not covered.")
    assert rules[1:] == ["non_coverage; service=veneers"]
    assert 'It refuses "Crowns", which the policy pays within a limit' in missed["p1"]


def test_it_may_be_refused_to_some():
    rules, missed = read(CROWNS, "Crowns are not covered for members under age 12.")
    assert rules[1:] == ["non_coverage; max_age=11; service=crowns"]
    assert not missed


def test_ready_made_passages_stand_alone():
    rules, _ = read(CROWNS, "Crowns are not covered.", document="passages.jsonl")
    assert rules[1:] == ["non_coverage; service=crowns"]


def test_a_kind_that_has_a_limit_is_left_out_of_a_refusal():
    rules, _ = read("D4910 is limited to four a year.", "Periodontics is not covered.")
    assert rules[1:] == ["non_coverage; excluded_service=D4910; service=periodontics"]


def test_a_kind_that_is_allowed_more_is_left_out_of_a_cap():
    rules, _ = read(
        "Dental x-rays are limited to one every three years.",
        "Bitewings are limited to two a year.",
        "Panoramic x-rays are limited to one every five years.",
    )
    assert (
        rules[0] == "excluded_service=bitewings; max_units=1; period=3 year; service=dental-x-rays"
    )


def test_a_lifetime_maximum_anywhere_is_left_out_of_the_yearly_one():
    rules, _ = read(
        "The dental plan pays up to $1,000 each calendar year.",
        "Orthodontics is limited to $2,000 per lifetime.",
    )
    assert rules[0].startswith("excluded_service=orthodontics; max_amount=1000")


def test_two_restrictions_on_one_service_must_both_hold():
    rules, _ = read(
        "Sealants are covered only for members ages 6 through 15.",
        "Sealants are covered only on permanent molars.",
    )
    assert rules == [
        "non_coverage; min_age=16; service=D1351",
        "non_coverage; max_age=5; service=D1351",
        "body_part=permanent-molars; service=D1351",
    ]


def test_two_groups_of_members_stay_alternatives():
    rules, _ = read(
        "Fluoride is covered only for members under age 21.",
        "Fluoride is covered only for members with diabetes.",
    )
    assert rules == ["max_age=20; service=fluoride", "diagnosis=diabetes; service=fluoride"]
