import pytest
from benefitgraph.extractors.rules.linking.in_context import ContextLinker
from benefitgraph.extractors.rules.linking.linker import Linker
from benefitgraph.extractors.rules.linking.suggestions import rewords, suggest
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.term import Term
from rule_reading import linked, terminology

IMPORTED = Linker(
    Terminology(
        Term("service", term_id, label, parents=parents)
        for term_id, label, *parents in [
            ("X100", "white filling - one surface, front"),
            ("X101", "white filling - two surfaces, front"),
            ("X200", "X200", "dentures"),
            ("X210", "partial denture - maxillary", "dentures"),
            ("X211", "partial denture - mandibular", "dentures"),
            ("X300", "crown repair, by report"),
            ("X400", "scaling and root planing"),
            ("X500", "intraoral radiograph"),
            ("X501", "extraoral radiograph"),
            ("X600", "bridge"),
            ("X700", "gingivectomy"),
            ("dentures", "dentures"),
        ]
    )
)
BUILT_IN = Linker(terminology())


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [
        ("Denture", ["dentures"]),
        ("white fillings", ["X100", "X101"]),
        ("upper partial dentures", ["X210"]),
        ("upper and lower partial dentures", ["X210", "X211"]),
        ("intra-oral or extra-oral films", ["X500", "X501"]),
        ("repair of a crown", ["X300"]),
        ("root planing and scaling, and bridges", ["X400", "X600"]),
        ("gingivectomies", ["X700"]),
        ("gingavectomy", ["X700"]),
    ],
)
def test_an_imported_terminology_links_by_its_labels(phrase, terms):
    assert linked(IMPORTED, phrase) == terms


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [
        ("overdentures", ["~overdentures"]),
        ("replacement of lost dentures", ["~replacement of lost dentures"]),
        ("crowns", ["~crowns"]),
        ("other dentures", ["~other dentures"]),
        ("repair of crowns and bridges", ["X300", "~repair of bridges"]),
        ("bridge and crown repairs", ["~bridge repairs", "X300"]),
    ],
)
def test_a_phrase_is_never_linked_to_a_term_that_means_more(phrase, terms):
    assert linked(IMPORTED, phrase) == terms


@pytest.mark.parametrize(
    ("kind", "phrase", "terms"),
    [
        ("service", "D0270-D0277, D0330 or Q9999", ["D0270-D0277", "D0330", "Q9999"]),
        ("service", "97010 through 97028", ["97010-97028"]),
        ("service", "gum surgery (D4210 and/or D4211)", ["D4210", "D4211"]),
        ("service", "D1351 Sealant", ["D1351"]),
        ("body_part", "teeth 2, 14-16 and K", ["2", "14", "15", "16", "K"]),
        ("diagnosis", "E11.9 or E08-E10", ["icd10cm:E11.9", "icd10cm:E08-E10"]),
        ("place", "POS 11", ["11"]),
        ("diagnosis", "members", ["~members"]),
    ],
)
def test_stated_codes_need_no_term(kind, phrase, terms):
    assert linked(BUILT_IN, phrase, kind) == terms


def test_the_passage_completes_a_name_and_tells_its_field():
    dental = ContextLinker(BUILT_IN, "Dentures. Repairs and implants", "Dentures", False)
    medical = ContextLinker(BUILT_IN, "Surgery of the ear. Implants", "Surgery of the ear", False)
    assert linked(dental, "repairs") == ["denture-repairs"]
    assert linked(dental, "implants") == ["implants"]
    assert linked(medical, "implants") == ["~implants"]


def test_an_unlinked_phrase_has_ranked_suggestions():
    key = ("service", "spare partial denture")
    ranking = suggest([key], IMPORTED, None)[key]
    assert {one.term_id for one in ranking[:2]} == {"X210", "X211"}
    assert ranking == sorted(ranking, key=lambda one: -one.similarity)


@pytest.mark.parametrize(
    ("phrase", "name", "is_same"),
    [
        ("salivary analysis", "saliva analysis", True),
        ("lower denture", "upper denture", False),
        ("gold crowns", "crowns", False),
    ],
)
def test_embeddings_may_link_only_a_rewording(phrase, name, is_same):
    assert rewords(phrase, name, BUILT_IN.lexicon("service")) is is_same


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [("Repairs", ["~Repairs"]), ("full", ["~full"]), ("Steamers", ["Y3"]), ("E&M", ["~E&M"])],
)
def test_one_word_links_to_a_label_that_it_heads_only_if_it_names_a_thing(phrase, terms):
    labels = {"Y1": "Repair, hernia", "Y2": "Complete (blood count)", "Y3": "Steamer unit, small"}
    linker = Linker(Terminology(Term("service", *term) for term in labels.items()))
    assert linked(linker, phrase) == terms


@pytest.mark.parametrize(
    "phrase", ["medical procedures", "health", "personal items", "screening exam", "SNF/NF"]
)
def test_a_broad_word_is_not_linked_to_a_term_that_has_it(phrase):
    assert linked(BUILT_IN, phrase) == [f"~{phrase}"]


def test_both_kinds_of_a_thing_are_the_thing():
    assert linked(IMPORTED, "fixed and removable bridges") == ["X600"]


def test_a_name_that_is_whole_takes_no_words_from_the_next():
    assert linked(BUILT_IN, "prophylaxis or other periodontal services") == [
        "cleanings",
        "periodontics",
    ]


def test_what_a_part_is_for_is_no_service_of_the_list():
    phrase = "magnets for a complete or partial denture"
    assert linked(BUILT_IN, phrase) == [f"~{phrase}"]


def test_distant_kinds_do_not_stand_for_all():
    assert linked(BUILT_IN, "computed tomography") == ["~computed tomography"]


def test_an_accidental_injury_is_not_a_dental_one():
    medical = ContextLinker(BUILT_IN, "X-rays after accidental injury.", "", False)
    assert linked(medical, "X-rays") == ["~X-rays"]


def test_a_heading_in_a_medical_manual_makes_no_dental_name():
    medical = ContextLinker(BUILT_IN, "Emergency care.", "Evaluation and Management", False)
    assert linked(medical, "emergency") == ["~emergency"]


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [
        ("placement or removal of implants", ["implants", "D6100"]),
        ("implants, bridges", ["implants", "bridges"]),
        ("occlusal guards and occlusal adjustment", ["occlusal-guards", "occlusal-adjustments"]),
        ("emergency palliative treatment of dental pain", ["D9110"]),
    ],
)
def test_names_that_run_together_are_told_from_lists(phrase, terms):
    assert linked(BUILT_IN, phrase) == terms


@pytest.mark.parametrize(
    ("text", "title", "phrase", "term"),
    [
        ("braces and retainers", "", "retainers", "D8680"),
        ("pontics and retainers", "", "retainers", "bridge-retainers"),
        (
            "The fee includes it.",
            "Space Maintainers",
            "re-cementing",
            "space-maintainer-recementing",
        ),
    ],
)
def test_the_passage_tells_which_thing_a_word_is_about(text, title, phrase, term):
    assert linked(ContextLinker(BUILT_IN, text, title, True), phrase) == [term]


@pytest.mark.parametrize(
    ("phrase", "terms"),
    [
        ("crown or fixed bridge", ["crowns", "bridges"]),
        ("fluoride or fluoride varnish", ["fluoride", "D1206"]),
        ("diagnosis or treatment of snoring", ["~diagnosis or treatment of snoring"]),
        ("physical or occupational therapy (97110)", ["97110"]),
        ("one lower denture", ["lower-dentures"]),
        ("original root canal", ["root-canals"]),
    ],
)
def test_the_names_of_a_list_share_only_what_they_lack(phrase, terms):
    assert linked(BUILT_IN, phrase) == terms


@pytest.mark.parametrize("amount", ["$500", "$1,250", "12,401"])
def test_part_of_an_amount_is_no_diagnosis(amount):
    assert linked(BUILT_IN, amount, "diagnosis") == [f"~{amount}"]


def test_the_number_of_a_class_does_not_narrow_a_name():
    in_class = ContextLinker(BUILT_IN, "Bitewings", "Type 1", True)
    assert linked(in_class, "bitewings") == ["bitewings"]


def test_an_action_alone_is_the_one_that_the_passage_names_in_full():
    text = "Adjustments to complete dentures are covered. Adjustments need approval."
    assert linked(ContextLinker(BUILT_IN, text, "", True), "Adjustments") == [
        "complete-denture-adjustments"
    ]
