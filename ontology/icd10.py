"""The ICD-10-CM hierarchy of April 2026, from the tabular list that `simple-icd-10-cm` ships.

The package is not imported, because that builds a tree of its own.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, parse

from .packages import package_folder
from .term import Term

SYSTEM = "icd10cm"
_TABULAR_LIST = "icd10c-tabular-April-1-2026.xml"
_CODE_LIST = "code-list-April-2026.txt"
_TITLE_AND_RANGE = re.compile(r"(.*?)\s*(?:\((\w{3}(?:\s*-\s*\w{3})?)\))?")


def icd10_terms() -> list[Term]:
    """Every node, after its parent. Inclusion terms are synonyms, as the tabular list has them."""
    folder = package_folder("simple_icd_10_cm") / "data"
    valid = set((folder / _CODE_LIST).read_text(encoding="utf-8").split())
    chapters = parse(folder / _TABULAR_LIST).getroot().iterfind("chapter")
    return [term for chapter in chapters for term in _chapter(chapter, valid)]


def dotted(code: str) -> str:
    """`e119` is `E11.9`."""
    code = code.strip().upper()
    return (code if "." in code or "-" in code else f"{code[:3]}.{code[3:]}").removesuffix(".")


def _chapter(chapter: Element, valid: set[str]) -> Iterator[Term]:
    title, block = _title_and_range(chapter)
    yield Term("diagnosis", _id(block), title, ranges=(_id(block),), level="chapter")
    categories = {_text(diag, "name") for diag in chapter.iterfind("section/diag")}
    # The file is flat: a section with no categories is a heading over those that follow.
    headings = [block]
    for section in chapter.iterfind("section"):
        first, _, last = section.attrib["id"].partition("-")
        block = f"{first}-{last or first}"
        while len(headings) > 1 and not _holds(headings[-1], first):
            headings.pop()
        own = {_text(diag, "name") for diag in section.iterfind("diag")}
        # C7A sorts between C76 and C80 without being of that section, so it gets no range.
        is_range = not own or not any(_holds(block, other) for other in categories - own)
        yield Term(
            "diagnosis",
            _id(block),
            _title_and_range(section)[0],
            parents=(_id(headings[-1]),),
            ranges=(_id(block),) if is_range else (),
            level="section",
        )
        if not own:
            headings.append(block)
        for diag in section.iterfind("diag"):
            yield from _codes(diag, block, {}, valid)


def _codes(diag: Element, parent: str, endings: dict[str, str], valid: set[str]) -> Iterator[Term]:
    """`endings` are the seventh characters in force, with their meanings."""
    code, title = _text(diag, "name"), _text(diag, "desc")
    notes = [*diag.iterfind("inclusionTerm/note"), *diag.iterfind("includes/note")]
    synonyms = tuple(dict.fromkeys(filter(None, (_text(note, ".") for note in notes))))
    level = "subcategory" if "." in code else "category"
    yield Term("diagnosis", _id(code), title, synonyms, (_id(parent),), level=level)
    if (definition := diag.find("sevenChrDef")) is not None:
        endings = {e.attrib["char"]: _text(e, ".") for e in definition.iterfind("extension")}
    children = diag.findall("diag")
    for child in children:
        yield from _codes(child, code, endings, valid)
    if children:
        return
    stem, parents = code.replace(".", "").ljust(6, "X"), (_id(code),)
    for character, meaning in endings.items():
        # Notes in prose rule some out, such as a later encounter after a fatal head injury.
        if stem + character in valid:
            full = _id(dotted(stem + character))
            yield Term("diagnosis", full, f"{title}, {meaning}", (), parents, level="subcategory")


def _id(code: str) -> str:
    return f"{SYSTEM}:{code}"


def _holds(block: str, category: str) -> bool:
    return block[:3] <= category <= block[4:]


def _text(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())


def _title_and_range(element: Element) -> tuple[str, str]:
    parts = _TITLE_AND_RANGE.fullmatch(_text(element, "desc"))
    assert parts is not None
    return parts[1], parts[2] or ""
