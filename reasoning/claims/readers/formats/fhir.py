"""FHIR R4 Claim (what was billed), ExplanationOfBenefit (what was paid) and Patient."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cache

import polars as pl

from .....kg.files.sheet import FAULT, ROW
from ...lines import ReadingNotes
from ..source import ALIAS, SENT, SUBMISSION, Action, Source
from ..values.cell import Remark
from .fhir_items import lines_of
from .fhir_resources import (
    Json,
    codes,
    codings,
    identifier,
    many,
    one,
    read_resources,
    resolve,
    text,
)
from .json_values import Fault, JsonFile
from .rows import ESTIMATE, Cells, frames_of

COLUMNS = {
    "member_id": "patient",
    "birth_date": "Patient.birthDate",
    "claim_id": "identifier",
    "line": "item.sequence",
    "service_date": "item.serviced",
    "service_end": "item.servicedPeriod.end",
    "code": "item.productOrService",
    "modifiers": "item.modifier",
    "units": "item.quantity",
    "amount": "item.adjudication (benefit)",
    "billed": "item.net",
    "provider_id": "provider",
    "rendering_provider_id": "careTeam",
    "tooth": "item.bodySite",
    "surface": "item.subSite",
    "quadrant": "item.bodySite",
    "place": "item.location",
    "prior_auth": "insurance.preAuthRef",
    "diagnoses": "diagnosis",
    "status": "status",
    "frequency": "related.relationship",
    "original_claim_id": "related.claim",
}
# Each item is compared with the claim's other lists. X12 allows a claim 999 lines.
MAX_LIST_ENTRIES = 1_000
_REPLACING = {"prior", "replaces"}
_RENDERING_ROLES = {"rendering", "performing"}
_OTHER_ROLES = {"referring", "supervisor", "assist", "prescribing", "purchasedservice"}


def open_fhir(file: JsonFile, notes: ReadingNotes, *, of_members: bool) -> Source:
    @cache
    def omits_authorisations() -> bool:
        """Payers often leave them out of every EOB, which is like a missing column."""
        return not file.mentions("preAuthRef")

    def lines() -> Iterator[Cells]:
        source.births.clear()
        for submission, (row, resource, entries) in enumerate(read_resources(file)):
            place: Cells = {ROW: row, SUBMISSION: submission}
            if isinstance(resource, Fault):
                yield {**place, FAULT: resource.cause}
            elif resource["resourceType"] == "Patient":
                source.births += _births(resource)
            elif resource["resourceType"] not in ("Claim", "ExplanationOfBenefit") or of_members:
                kind = text(resource, "resourceType")[:40]
                notes.remark(f"FHIR {kind} resources were not read.")
            elif text(resource, "use") in ("preauthorization", "predetermination"):
                notes.lines_read += len(many(resource, "item"))
                notes.leave_out(ESTIMATE, len(many(resource, "item")))
            else:
                if resource["resourceType"] == "ExplanationOfBenefit" and omits_authorisations():
                    place["prior_auth"] = "unknown"
                for line in _lines(resource, entries, notes.remark):
                    yield line | place

    def frames() -> Iterator[pl.DataFrame]:
        return frames_of(lines(), [*columns, SENT, ALIAS])

    columns = {"member_id": "Patient.id", "birth_date": "birthDate"} if of_members else COLUMNS
    name, unit = str(file.path), "line" if file.by_line else "resource"
    notes.fixed_layouts.add(name)
    source = Source(name, columns, frames, unit, holds_claims=not of_members, is_standard=True)
    return source


def _birth_date(patient: Json) -> date | None:
    """A year or a month alone does not give an age."""
    with suppress(ValueError):
        return date.fromisoformat(text(patient, "birthDate")[:10])
    return None


def _births(patient: Json) -> list[tuple[str, date]]:
    """Claims name a patient by id, or by an identifier."""
    born = _birth_date(patient)
    names = {text(patient, "id"), *(text(i, "value") for i in many(patient, "identifier"))}
    return [(name, born) for name in sorted(names - {""})] if born else []


def _lines(claim: Json, entries: Mapping[str, Json], remark: Remark) -> Iterator[Cells]:
    for name, value in claim.items():
        if isinstance(value, list) and len(value) > MAX_LIST_ENTRIES:
            yield {
                FAULT: f"{name[:40]!a} is past the limit of {MAX_LIST_ENTRIES:,} entries. Split it"
            }
            return
    member, patient = resolve(one(claim, "patient"), claim, entries)
    superseded = _superseded(claim, entries)
    shared = {
        ALIAS: f"{claim['resourceType']}/{text(claim, 'id')}" if text(claim, "id") else None,
        SENT: re.sub(
            r"\D", "", (text(claim, "meta", "lastUpdated") or text(claim, "created"))[:19]
        ),
        "member_id": member,
        "birth_date": str(_birth_date(patient) or ""),
        "claim_id": identifier(claim, "uc") or text(claim, "id"),
        "provider_id": resolve(one(claim, "provider"), claim, entries)[0],
        "prior_auth": _authorisation(claim),
        "diagnoses": "|".join(map(_diagnosis, many(claim, "diagnosis"))),
        "status": _status(claim),
        "frequency": Action.SUPERSEDE if superseded else "",
        "original_claim_id": "|".join(superseded),
    }
    if not many(claim, "item"):
        yield {**shared, FAULT: "the claim has no item. Add its service lines"}
    for item, cells in lines_of(claim, remark):
        rendering = resolve(_rendering(claim, item), claim, entries)[0]
        status = shared["status"] or cells.get("status")
        yield {**shared, **cells, "rendering_provider_id": rendering, "status": status}


def _status(claim: Json) -> str:
    if text(claim, "status") in ("cancelled", "entered-in-error"):
        return "void"
    if text(claim, "status") not in ("active", "draft", ""):
        return text(claim, "status")
    is_denied = text(claim, "outcome") == "error" or "denied" in codes(
        one(claim, "payment", "type")
    )
    return "denied" if is_denied else ""


def _superseded(claim: Json, entries: Mapping[str, Json]) -> list[str]:
    """The claims that this one replaces, and the Claim that an ExplanationOfBenefit settles."""
    names = []
    references = [one(claim, "claim")]
    for related in many(claim, "related"):
        if _REPLACING.intersection(codes(one(related, "relationship"))):
            references.append(one(related, "claim"))
            names.append(text(related, "reference", "value"))
    for reference in references:
        names.append(text(reference, "identifier", "value"))
        if url := text(reference, "reference"):
            name, target = resolve(reference, claim, entries)
            is_eob = "ExplanationOfBenefit" in (url + text(target, "resourceType"))
            names.append(f"{'ExplanationOfBenefit' if is_eob else 'Claim'}/{name}")
    return [name for name in names if name]


def _authorisation(claim: Json) -> str:
    own = [entry for entry in many(claim, "insurance") if entry.get("focal") is not False]
    for holder in (claim, *own):
        if numbers := holder.get("preAuthRef"):
            return str(numbers[0] if isinstance(numbers, list) else numbers)
    return ""


def _diagnosis(entry: Json) -> str:
    found = codings(one(entry, "diagnosisCodeableConcept"))
    for system, code in found:
        if version := re.search(r"icd-?(9|10)", system):
            return f"ICD{version[1]}:{code}"
    # A number from another system, such as SNOMED CT, must not be taken for ICD-9.
    return next(
        (f"{system.rpartition('/')[2]}:{code}" if system else code for system, code in found), ""
    )


def _rendering(claim: Json, item: Json) -> Json:
    team = many(claim, "careTeam")
    if isinstance(linked := item.get("careTeamSequence"), list):
        team = [member for member in team if member.get("sequence") in linked]
    team = [m for m in team if not _OTHER_ROLES.intersection(codes(one(m, "role")))]
    named = [m for m in team if _RENDERING_ROLES.intersection(codes(one(m, "role")))] or team
    return one(named[0], "provider") if len(named) == 1 else {}
