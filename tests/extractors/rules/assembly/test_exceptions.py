import pytest
from marked_predictions import rules_from
from rule_reading import extract, rules_of

CAP = "Crowns are limited to one per tooth every five years."
CROWNS = "max_units=1; per=tooth; period=5 year; service=crowns"


@pytest.mark.parametrize(
    ("note", "rule"),
    [
        ("† Does not apply after an accidental injury.", f"{CROWNS}; unless=medical_necessity"),
        ("However, we may authorize an earlier one.", f"{CROWNS}; unless=prior_authorization"),
        ("Porcelain crowns are exempt from item 3.", f"excluded_service=D2740; {CROWNS}"),
        (
            "This limit does not apply to members with bruxism.",
            "max_units=1; no_diagnosis=bruxism; per=tooth; period=5 year; service=crowns",
        ),
        ("However, you must keep your receipt.", CROWNS),
    ],
)
def test_a_note_joins_the_rule_that_it_waives(note, rule):
    assert rules_of(f"N: {note}\n{CAP}") == [rule]


def test_an_exception_that_no_rule_can_hold_withholds_the_cap():
    found = extract(f"N: However, we will pay for another if you move abroad.\n{CAP}")
    assert found.rules == []
    assert "move abroad" in found.possibly_missed["p0"]


def test_the_waiver_has_its_words_in_the_note():
    (rule,) = extract(f"N: However, we may authorize an earlier one.\n{CAP}").rules
    (span,) = (span for span in rule.spans if span.condition == "unless")
    assert rule.passage.full_text[span.start : span.end] == "may authorize"


def test_a_note_that_names_a_number_leaves_the_other_cap_alone():
    note = "N: The limit of two does not apply when treatment is medically necessary."
    caps = "Cleanings are limited to two per year. Bitewings are limited to one per year."
    assert rules_of(f"{note}\n{caps}") == [
        "max_units=2; period=1 year; service=cleanings; unless=medical_necessity",
        "max_units=1; period=1 year; service=bitewings",
    ]


def test_a_footnote_with_a_larger_cap_for_some_leaves_the_general_one():
    note = "N: * Members with diabetes may have four cleanings per year."
    assert rules_of(f"{note}\nC: Service | Limit\nCleanings* | 2 per year") == [
        "max_units=2; period=1 year; service=cleanings",
        "diagnosis=diabetes; max_units=4; period=1 year; service=cleanings",
    ]


def test_a_footnote_is_not_also_read_alone():
    note = "† Prior authorization is required."
    found = extract(f"N: {note}\nH: Dentures\n{CAP}†", f"H: Dentures\n{note}")
    assert [(rule.get("service"), rule.get("requires")) for rule in found.rules] == [
        (("crowns",), ("prior_authorization",))
    ]


def test_the_number_of_a_footnote_is_no_count():
    assert rules_of("C: Service | Limit\nCleanings [3] | 2 per year") == [
        "max_units=2; period=1 year; service=cleanings"
    ]


@pytest.mark.parametrize(
    ("sentence", "rules"),
    [
        (
            "We will replace one earlier when the tooth has fractured.",
            [f"{CROWNS}; unless=medical_necessity"],
        ),
        ("There's one exception: a crown that you lose on a trip.", []),
        ("We will not replace one sooner if it is broken.", [CROWNS]),
        ("There are no exceptions.", [CROWNS]),
    ],
)
def test_the_next_sentence_may_allow_one_sooner(sentence, rules):
    assert rules_of(f"{CAP} {sentence}") == rules


@pytest.mark.parametrize("rest", ["No other service needs", "Nothing else requires"])
def test_what_is_said_of_the_other_services_is_not_said_of_this_one(rest):
    assert rules_of(f"Crowns require prior authorization. {rest} prior authorization.") == [
        "requires=prior_authorization; service=crowns"
    ]


def test_a_code_for_each_further_one_adds_to_no_allowance():
    source = "No more than four additional periapical images (D0230) are paid per day."
    assert rules_of(source) == ["max_units=4; period=1 day; service=D0230"]


def test_a_grant_of_more_elsewhere_waives_the_cap():
    note = "N: More than 24 visits are covered if the member is improving."
    assert rules_of(f"{note}\nPhysical therapy is covered up to 24 visits a year.") == [
        "counted_item=visits; max_units=24; period=1 year; service=physical-therapy; "
        "unless=medical_necessity"
    ]


@pytest.mark.parametrize(
    ("exempt", "codes"), [("97110 does", "97110"), ("97110 and 97112 do", "97110,97112")]
)
def test_an_exemption_may_open_with_a_code_of_digits(exempt, codes):
    note = f"N: {exempt} not count toward this limit."
    assert rules_of(f"{note}\nPhysical therapy is limited to 20 visits per year.") == [
        f"counted_item=visits; excluded_service={codes}; max_units=20; period=1 year; "
        "service=physical-therapy"
    ]


def test_except_that_gives_some_members_a_cap_of_their_own():
    assert rules_of(
        "D1110 is limited to one a year, except that a member with a diagnosis of diabetes may "
        "receive three a year."
    ) == [
        "max_units=1; period=1 year; service=D1110",
        "diagnosis=diabetes; max_units=3; period=1 year; service=D1110",
    ]


def test_a_cap_is_withheld_with_the_higher_one_that_could_not_be_read():
    general = (
        "[D1110]{a service; b service} is paid [once]{a max_units=1} [a year]{a period=1 year}."
    )
    special = (
        " With [diabetes]{b diagnosis}, we pay [three]{b max_units=3} [a year]{b period=1 year} "
        "[if a coach agrees]{b caveat}."
    )
    assert rules_from(general + special) == []
    assert len(rules_from(general + special.replace(" [if a coach agrees]{b caveat}", ""))) == 2
