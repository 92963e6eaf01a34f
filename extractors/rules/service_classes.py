"""Links the classes of service that a plan defines for itself, such as "Class C services"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...kg.passage import Passage
from .assembly.draft import Draft
from .assembly.facts import Fact, term_kind, within
from .assembly.maximum_classes import widen_to_whole_plan
from .linking.in_context import ContextLinker
from .linking.linker import Link, Linker
from .reading import Reading
from .verbs import has_verb
from .wording import pattern, plain

_NUMERAL = r"\b(?-i:IV|V|I{1,3}|[A-E1-5])\b"
_CLASS = r"(?:class(?:es)?|types?|categor(?:y|ies)|groups?)"
_SERVICES = r"(?:\s(?:covered\s|dental\s)*(?:services?|procedures?|expenses|benefits))"
_NUMBERED = pattern(
    rf"""(?:(?:all|any)\s)?{_CLASS} {_NUMERAL}(?:(?:,|,? and|,? or)\s(?:{_CLASS}\s)?{_NUMERAL})*
    (?:\s\([\w\s]+\))?{_SERVICES}?"""
)
_NAMED = pattern(rf"(?:(?:all|any)\s)?(?P<name>(?:[\w&]+\s){{0,3}}?[\w&]+){_SERVICES}")
_DEFINITION = pattern(
    rf"""\W*(?:{_CLASS} (?P<numeral>{_NUMERAL}){_SERVICES}?
        (?P<title>(?:\s?[-–—:]\s?|\s)\(?(?!are\b|includes?\b)[\w\s&/]{{3,40}}?\)?)?{_SERVICES}?
        |{_NAMED.pattern})
    (?:(?:\s(?:are|includes?|consist of):?\s|\s?[-–—:\n]\s?|\s\|\s|\s\()
    (?P<members>[a-z][^.|%$]+?)[).]?)?\s*(?:\|.*|\.\s.*)?"""
)
_A_NUMBERED_CLASS = pattern(rf"{_CLASS} {_NUMERAL}")
_LEAVES_OUT = pattern(r"\((?:other than|except|excluding)")

# The members of each class, by its numeral or its name in small letters.
Classes = dict[str, list[Link]]


def link_classes(readings: Sequence[Reading], passages: Sequence[Passage], linker: Linker) -> None:
    defined: dict[str, Classes] = {}
    for reading in readings:
        document, text = reading.passage.document, plain(reading.passage.full_text)
        for draft in reading.drafts:
            for fact, keys in list(_mentioned_classes(draft, text)):
                if document not in defined:
                    defined[document] = _classes(passages, document, linker)
                if all(key in defined[document] for key in keys):
                    _link(draft, fact, keys, defined[document], linker)
            widen_to_whole_plan(draft, text, linker)


def _mentioned_classes(draft: Draft, text: str) -> Iterator[tuple[Fact, list[str]]]:
    """Linking cuts "Class I, II and III services" into phrases, which are taken together."""
    read_until = 0
    for fact in sorted(draft.facts, key=lambda fact: fact.start):
        if fact.linked or term_kind(fact.condition) != "service" or fact.start < read_until:
            continue
        numbered = _NUMBERED.match(text, fact.start)
        if numbered and all(f.end <= numbered.end() for f in within(draft.facts, *numbered.span())):
            read_until = numbered.end()
            yield replace(fact, end=read_until), re.findall(_NUMERAL, numbered[0])
        elif named := _NAMED.fullmatch(fact.value):
            yield fact, [named["name"].lower()]


def _link(draft: Draft, phrase: Fact, keys: list[str], classes: Classes, linker: Linker) -> None:
    """A class that lists "crowns" leaves out the steel crowns that another class lists."""
    replaced = within(draft.get(phrase.condition), phrase.start, phrase.end)
    draft.facts = [fact for fact in draft.facts if fact not in replaced]
    for member in (member for key in keys for member in classes[key]):
        term_ids = () if member.loose and not _LEAVES_OUT.search(member.name) else member.term_ids
        linked = [replace(phrase, value=term_id, linked=True) for term_id in term_ids]
        draft.facts += linked or [replace(phrase, value=member.name)]
    taken = draft.values(draft.subject) if phrase.condition == draft.subject else set()
    others = {i for members in classes.values() for link in members for i in link.term_ids} - taken
    draft.facts += [
        replace(phrase, condition="excluded_service", value=term_id, linked=True)
        for term_id in sorted(others)
        if linker.terminology.ancestors("service", term_id) & taken
    ]


def _classes(passages: Sequence[Passage], document: str, linker: Linker) -> Classes:
    found: Classes = defaultdict(list)
    own = (passage for passage in passages if passage.document == document)
    for line in dict.fromkeys(line for p in own for line in (*p.headings, *p.columns[:1], _row(p))):
        if defined := _DEFINITION.fullmatch(plain(line)):
            for members in _members(defined, linker):
                found[defined["numeral"] or defined["name"].lower()] += members
    return dict(found)


def _row(passage: Passage) -> str:
    """Under the header "Class", a cell holds the numeral alone."""
    named = " ".join((*passage.columns[:1], passage.text))
    return named if _A_NUMBERED_CLASS.match(named) else passage.text


def _members(defined: re.Match[str], linker: Linker) -> Iterator[list[Link]]:
    """Plans differ in what they call basic or major, so only orthodontics needs no list."""
    in_context = ContextLinker(linker, defined.string, "", in_dental_document=False)
    orthodontics = linker.lexicon("service").find("orthodontics")
    for part in ("title", "members"):
        words = (defined[part] or "").strip(" -–—:()")
        links = in_context.link("service", words) if words and not has_verb(words) else []
        is_listed = part == "members" and (defined["name"] or defined["title"] or "," in words)
        is_known = sum(bool(link.term_ids) for link in links) > len(links) / 2
        if is_known and (is_listed or "," in words or links[0].term_ids == orthodontics):
            yield links
