import copy
import json
from contextlib import suppress
from datetime import date

import pytest
from benefitgraph.kg.errors import InputError
from claim_files import read, values, write
from hypothesis import given, settings
from hypothesis import strategies as st

PATIENT = {"resourceType": "Patient", "id": "p1", "birthDate": "2012-04-05"}
UNIVERSAL = "http://terminology.hl7.org/CodeSystem/ADAUniversalToothDesignationSystem"
FDI = "http://terminology.hl7.org/CodeSystem/ex-tooth"


def concept(code, system=None):
    return {"coding": [{"code": code, **({"system": system} if system else {})}]}


def claim(name="c1", kind="Claim", item=(), **more):
    service = {
        "productOrService": concept("D2391"),
        "servicedDate": "2025-02-10",
        "net": {"value": 120.1},
    }
    return {
        "resourceType": kind, "id": name, "status": "active", "use": "claim",
        "patient": {"reference": "Patient/p1"}, "item": [{**service, **dict(item)}], **more,
    }  # fmt: skip


def paid(name="e1", **more):
    benefit = {"category": concept("benefit"), "amount": {"value": 96.07}}
    return claim(name, "ExplanationOfBenefit", {"adjudication": [benefit]}, **more)


def ndjson(folder, *resources):
    return write(folder / "claims.ndjson", *map(json.dumps, resources))


def test_bundles_ndjson_and_single_files_agree(tmp_path):
    entries = [
        {"resource": claim(patient={"reference": "urn:uuid:77"})},
        {"fullUrl": "urn:uuid:77", "resource": PATIENT},
    ]
    bundle = write(
        tmp_path / "b.json", json.dumps({"resourceType": "Bundle", "entry": entries}, indent=1)
    )
    alone = write(tmp_path / "c.json", json.dumps(claim()))
    patient = write(tmp_path / "p.json", json.dumps(PATIENT))
    names = ("member_id", "birth_date", "billed_cents", "amount_cents")
    expected = [("p1", date(2012, 4, 5), 12010, None)]
    for paths in (bundle, ndjson(tmp_path, claim(), PATIENT), [alone, patient]):
        assert values(paths, *names) == expected
    assert values(alone, *names, members=patient) == expected


@pytest.mark.parametrize(
    ("code", "system", "expected"),
    [
        ("21", UNIVERSAL, ("21", None)),
        ("21", FDI, ("9", None)),
        ("75", FDI, ("K", None)),
        ("3", FDI, (None, "LL")),
        ("21", None, (None, None)),
        ("21", "http://example.org/teeth", (None, None)),
    ],
)
def test_a_tooth_is_read_by_its_stated_system(tmp_path, code, system, expected):
    path = ndjson(tmp_path, claim(item={"bodySite": concept(code, system)}))
    assert values(path, "tooth", "quadrant") == [expected]


PRIOR = [{"relationship": concept("prior"), "claim": {"reference": "Claim/c1"}}]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (paid(claim={"reference": "Claim/c1"}), [("e1", 9607)]),
        (paid(claim={"reference": "Claim/c1"}, outcome="error"), []),
        (paid(claim={"reference": "Claim/c9"}), [("c1", None), ("e1", 9607)]),
        (claim("c2", related=PRIOR), [("c2", None)]),
        (claim(status="cancelled"), []),
        (claim("c2", use="preauthorization"), [("c1", None)]),
        (paid(use="predetermination"), [("c1", None)]),
    ],
)
def test_what_a_second_resource_does_to_a_claim(tmp_path, other, expected):
    assert values(ndjson(tmp_path, other, claim()), "claim_id", "amount_cents") == expected


def test_contained_patients_with_one_local_id_are_different_people(tmp_path):
    claims = [
        claim(name, patient={"reference": "#p1"}, contained=[{**PATIENT, "birthDate": born}])
        for name, born in (("c1", "2001-01-01"), ("c2", "2002"))
    ]
    found = values(ndjson(tmp_path, *claims), "member_id", "birth_date")
    assert found == [("c1#p1", date(2001, 1, 1)), ("c2#p1", None)]


def test_authorisation_modifiers_and_diagnoses(tmp_path):
    diagnoses = [
        concept("V22.0", "http://hl7.org/fhir/sid/icd-9-cm"),
        concept("25001", "http://snomed.info/sct"),
    ]
    resource = claim(
        item={
            "modifier": [concept("59")],
            "quantity": {"value": 3},
            "net": {},
            "unitPrice": {"value": 0.1},
        },
        insurance=[{"focal": True, "preAuthRef": ["PA7"]}],
        diagnosis=[{"diagnosisCodeableConcept": diagnosis} for diagnosis in diagnoses],
    )
    found = values(
        ndjson(tmp_path, resource), "prior_auth", "modifiers", "units", "billed_cents", "diagnoses"
    )
    assert found == [(True, "59", 3.0, 30, "icd9cm:V22.0|sct:25001")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{broken", "line 2: not valid JSON"),
        ('{"code": "D1110"}', "line 2: it has no resourceType"),
        ('{"a":' * 100_000, "line 2: the JSON is nested too deeply"),
        (json.dumps(claim("c2", item={"servicedDate": None})), "line 2: item.serviced is blank"),
    ],
    ids=range(4),
)
def test_an_unreadable_resource_stops_the_run_or_is_set_aside(tmp_path, text, message):
    path = write(tmp_path / "c.ndjson", json.dumps(claim()), text)
    with pytest.raises(InputError, match=message):
        read(path)
    assert values(path, "claim_id", rejects=tmp_path / "rejects.csv") == ["c1"]


def slots(element):
    children = element.items() if isinstance(element, dict) else enumerate(element)
    for key, child in children:
        yield element, key
        if isinstance(child, dict | list):
            yield from slots(child)


@settings(max_examples=80)
@given(
    data=st.data(), junk=st.sampled_from([None, 7, "x", "\ud800", True, [], [[1]], {}, {"a": []}])
)
def test_an_element_of_the_wrong_shape_never_crashes(tmp_path, data, junk):
    resource = copy.deepcopy(paid(related=PRIOR, contained=[PATIENT], patient={"reference": "#p1"}))
    holder, key = data.draw(st.sampled_from(list(slots(resource))))
    holder[key] = junk
    with suppress(InputError):
        assert len(read(ndjson(tmp_path, resource))[0]) <= 1


def test_published_samples(shared):
    folder = shared / "data/claims/fhir"
    assert values(
        folder, "code", "service_date", "amount_cents", "billed_cents", "birth_date", "tooth"
    ) == [
        ("1200", date(2014, 8, 16), None, 13557, None, None),
        ("21211", date(2014, 8, 16), None, 10500, None, "9"),
        ("27211", date(2014, 8, 16), None, 110000, None, "19"),
        ("1200", date(2014, 8, 16), None, 13557, date(1986, 5, 17), None),
        ("D1110", date(2021, 3, 18), None, 19000, date(1943, 1, 1), None),
        ("D0120", date(2021, 3, 18), None, 22000, date(1943, 1, 1), None),
        ("1205", date(2014, 8, 16), 9600, 13557, None, None),
        ("1205", date(2014, 8, 16), 18000, 20000, None, None),
        ("97110", date(2019, 7, 2), 20000, 25000, date(1943, 1, 1), None),
        ("62264", date(2015, 10, 13), None, 1250000, date(1954, 6, 11), None),
    ]
    assert len(set(values(folder, "member_id"))) == 5


def test_eobs_that_never_name_an_authorisation_leave_it_unknown(tmp_path):
    assert values(ndjson(tmp_path, claim(), paid()), "prior_auth") == [False, None]
    authorised = paid("e2", preAuthRef=["A7"])
    assert values(ndjson(tmp_path, paid(), authorised), "prior_auth") == [False, True]


def test_a_claim_with_an_endless_list_is_refused(tmp_path):
    with pytest.raises(InputError, match="'careTeam' is past the limit of 1,000"):
        read(ndjson(tmp_path, claim(careTeam=[{}] * 1001)))
