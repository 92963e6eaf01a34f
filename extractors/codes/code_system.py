"""One classification, ICD-9-CM or ICD-10-CM, as coders and budgets see it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...kg.errors import InputError
from ...ontology.icd9 import dotted_diagnosis, dotted_procedure
from ...ontology.term import Term

SYSTEMS = {"icd9cm": "ICD-9-CM", "icd10cm": "ICD-10-CM"}

# The form of a dotted code, by system and kind. No code has two of a system's forms.
_FORMS = {
    "icd9cm": {
        "diagnosis": re.compile(r"(\d{3}|V\d\d)(\.\d\d?)?|E\d{3}(\.\d)?", re.ASCII),
        "procedure": re.compile(r"\d\d(\.\d\d?)?", re.ASCII),
    },
    "icd10cm": {"diagnosis": re.compile(r"[A-Z][0-9A-Z]{2}(\.[0-9A-Z]{1,4})?")},
}


class CodeSystem:
    """Codes are dotted and upper-case, with no prefix: `428.0`, `00.30`, `390-459`, `E11.9`.

    The dot keeps ICD-9 diagnoses and procedures apart, so one system holds both. A code that is
    not listed, being retired or incomplete, hangs under its nearest listed ancestor.
    """

    def __init__(self, name: str, terms: Iterable[Term]) -> None:
        """Takes from `terms` those whose ids name this system."""
        if name not in SYSTEMS:
            raise InputError(f'There is no code system "{name}". Use {" or ".join(SYSTEMS)}.')
        self.name = name
        self._prefix = f"{name}:"
        self._terms = {
            term.id.removeprefix(self._prefix): term
            for term in sorted(terms, key=lambda term: term.id)
            if term.id.startswith(self._prefix)
        }

    def __contains__(self, code: object) -> bool:
        return code in self._terms

    def __iter__(self) -> Iterator[str]:
        """Every listed node, chapters and sections included, in the order of their text."""
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        """The codes that can be billed."""
        return tuple(code for code in self if code not in self._children and "-" not in code)

    def term(self, code: str) -> Term | None:
        return self._terms.get(code)

    def term_id(self, code: str) -> str:
        """The id in the graph, which is unique within `kind(code)`."""
        return self._prefix + code

    def kind(self, code: str) -> str:
        """`diagnosis` or `procedure`."""
        is_procedure = self.name == "icd9cm" and len(re.split(r"[.-]", code)[0]) == 2
        return "procedure" if is_procedure else "diagnosis"

    def label(self, code: str) -> str:
        """The title; for a code that is not listed, that of its nearest ancestor, if any."""
        listed = self.nearest_listed(code)
        return self._terms[listed].label if listed else code

    def synonyms(self, code: str) -> tuple[str, ...]:
        term = self._terms.get(code)
        return term.synonyms if term else ()

    def children(self, code: str) -> tuple[str, ...]:
        """The listed codes directly below."""
        return self._children.get(code, ())

    def parent(self, code: str) -> str | None:
        """None for a chapter, and for an unlisted code that no category or section holds."""
        term = self._terms.get(code)
        if term is None:
            return self.nearest_listed(code)
        # An editor may also have put the code in groups, which are no part of the system.
        own = (p.removeprefix(self._prefix) for p in term.parents if p.startswith(self._prefix))
        return next((parent for parent in own if parent in self._terms), None)

    def ancestors(self, code: str) -> tuple[str, ...]:
        """From the parent up to the chapter."""
        found: list[str] = []
        while (parent := self.parent(found[-1] if found else code)) and parent not in found:
            found.append(parent)
        return tuple(found)

    def category(self, code: str) -> str:
        """The part before the dot."""
        return code.partition(".")[0]

    def nearest_listed(self, code: str) -> str | None:
        """The code if listed, else its longest listed prefix, else the closest block around it."""
        category = self.category(code)
        for length in range(len(code), len(category) - 1, -1):
            if code[:length] in self._terms:
                return code[:length]
        holders = [
            block
            for first, last, block in self._blocks
            if len(first) == len(category) and first <= category <= last
        ]
        return max(holders, key=lambda block: len(self.ancestors(block)), default=None)

    def readings(self, written: str, kind: str | None = None) -> tuple[str, ...]:
        """The dotted codes that a text may stand for; of several, the listed ones if any are.

        Undotted ICD-9 codes can have two: `4019` is diagnosis 401.9 or procedure 40.19.
        """
        code = written.strip().upper().removeprefix(self._prefix.upper())
        if "-" in code:
            return (code,) if code in self._terms else ()
        if self.name == "icd9cm":
            dotted = {"diagnosis": dotted_diagnosis(code), "procedure": dotted_procedure(code)}
        else:
            dotted = {"diagnosis": (code if "." in code else f"{code[:3]}.{code[3:]}").rstrip(".")}
        formed = tuple(
            dotted[form_kind]
            for form_kind, form in _FORMS[self.name].items()
            if kind in (None, form_kind) and form.fullmatch(dotted[form_kind])
        )
        return tuple(reading for reading in formed if reading in self._terms) or formed

    def spell(self, written: str, kind: str | None = None) -> str:
        """The one reading of a code, listed or not. The caller adds the place to an error."""
        readings = self.readings(written, kind)
        if not readings:
            raise InputError(
                f'"{written}" does not have the form of an {SYSTEMS[self.name]} {kind or "code"}.'
            )
        if len(readings) > 1:
            raise InputError(
                f'"{written}" may be the diagnosis {readings[0]} or the procedure {readings[1]}. '
                "Write it with its dot."
            )
        return next(iter(readings))

    @cached_property
    def _children(self) -> dict[str, tuple[str, ...]]:
        below = defaultdict(list)
        for code in self:
            if parent := self.parent(code):
                below[parent].append(code)
        return {parent: tuple(codes) for parent, codes in below.items()}

    @cached_property
    def _blocks(self) -> list[tuple[str, str, str]]:
        ends = (code.partition("-") for code in self if "-" in code)
        return [(first, last, f"{first}-{last}") for first, _, last in ends]
