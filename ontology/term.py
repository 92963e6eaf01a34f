"""A term of the terminology: a service, tooth, place, diagnosis and so on."""

import re
from dataclasses import dataclass

_BILLABLE_CODE = re.compile(r"(?=.*[0-9])[A-Za-z0-9]+")
_ICD_CODE = re.compile(r"(icd9cm|icd10cm):([A-Z0-9.]+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Term:
    """An id is unique within its kind. ICD ids name their system: `icd9cm:003.0`."""

    kind: str
    id: str
    label: str
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    # Codes that a group covers, listed or not: `D0100-D0999`, `icd9cm:250`, `icd10cm:E08-E13`.
    ranges: tuple[str, ...] = ()
    # The body part that a service code names, such as the upper arch for an upper denture.
    body_part: str | None = None
    # For a classification: chapter, section, category or subcategory.
    level: str | None = None
    # For a deprecated term: the id of the term to use in its place.
    successor: str | None = None

    @property
    def is_billable_service(self) -> bool:
        return self.kind == "service" and is_billable_code(self.id)


def is_billable_code(service_id: str) -> bool:
    """Letters and digits with at least one digit; any other service id is a group."""
    return _BILLABLE_CODE.fullmatch(service_id) is not None


def normal_id(kind: str, term_id: str) -> str:
    """A code as the store spells it: `d0120` is `D0120`, `icd9cm:25001` is `icd9cm:250.01`."""
    if kind == "place" and term_id.isdigit():
        return term_id.zfill(2)
    if kind == "diagnosis" and (icd := _ICD_CODE.fullmatch(term_id)):
        system, code = icd[1].lower(), icd[2].upper()
        width = 4 if system == "icd9cm" and code.startswith("E") else 3
        dotted = code if "." in code else f"{code[:width]}.{code[width:]}"
        return f"{system}:{dotted.rstrip('.')}"
    is_short_code = kind in ("modifier", "body_part") and len(term_id) <= 2
    is_service_code = kind == "service" and is_billable_code(term_id)
    return term_id.upper() if is_short_code or is_service_code else term_id
