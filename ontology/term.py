"""A term of the terminology: a service, tooth, place, diagnosis and so on."""

import re
from dataclasses import dataclass

_BILLABLE_CODE = re.compile(r"(?=.*[0-9])[A-Za-z0-9]+")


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

    @property
    def is_billable_service(self) -> bool:
        return self.kind == "service" and is_billable_code(self.id)


def is_billable_code(service_id: str) -> bool:
    """Letters and digits with at least one digit; any other service id is a group."""
    return _BILLABLE_CODE.fullmatch(service_id) is not None
