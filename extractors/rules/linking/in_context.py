"""Linking for one passage, whose other words may complete a name or tell its field."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse

from ....kg.passage import Passage
from ..values.ages import PERSON
from ..wording import pattern
from .codes import stated_codes
from .linker import ACTION, Link, Linker
from .words import CLASS_NOUNS, DENTAL_WORDS, EMPTY_WORDS, stems

_DENTAL = pattern(
    r"""\bdent(?:al|ist|ure|ition)|tooth|teeth|odont|\boral (?:exam|eval|surg|hyg|health|proph)
    |\bD\d{4}
    |sealant|fluoride|bite-?wing|periapical|panor|prophylax|amalgam|\bcrowns?\b|\bgingiv|\bpulp
    |root (?:canal|plan)|molar|quadrant|space maint|\breline|\brebas|occlusal|\bcaries|\bcleanings\b
    |\bfillings?\b|veneer|[io]nlay|apicoect|pontic|build-?up|\b(?:night|occlusal) guard
    |\bbridges?\b|\bgum\b"""
)
_ACTION_ALONE = pattern(rf"{ACTION}s?|re-cement\w+")
_RETAINERS = pattern(r"retainers?")
_ABUTMENTS = pattern(r"abutments?")
_OF_IMPLANTS = pattern(r"\bimplant")
_WHOLE_MOUTH = pattern(r"complete|full.mouth")
_FOR_A_COMPLAINT = pattern(
    r"""(?:an?\s)?(?:emergency\s)?(?:exam|visit)s? for (?:an?\s)?(?:toothache|pain|specific problem)
    (?: or (?:an\s)?injury)?"""
)
_NAME_OF_ROW = pattern(r"\n(?:\w+\.\s)?(\w+(?: \w+)?)(?:\s\||:\n)[^\n]*$")
_LACKS_ITS_NOUN = pattern(r"\w(?:ic|ive|ed|al|ior)$")
_OF_GUMS = pattern(r"\bperiodont")
_OF_BRIDGES = pattern(r"\b(?:bridge|pontic|fixed partial|abutment)")
_THINGS = pattern(r"\b(?:denture|crown|bridge|space maintainer|wheelchair|hearing aid)")
_THE_FIRST_TREATMENT = pattern(r"(?:original|initial) (?:treatment|therapy)")
_FITTED = pattern(r"\b(?:denture|crown|bridge)")
_HANDING_OVER = pattern(
    r"(?:its\s)?(?:initial\s|original\s)?(?:insertion|installation|delivery|seating|placement)"
)
_OF_TEETH = pattern(r"\bremoval of (?:an?\s|the\s)?(?:wisdom t[eo]{2}th|third molar)")
_WITH_AN_ASIDE = pattern(r"(?P<name>[^()]+) \((?P<aside>[^()]+)\)")
_BETWEEN_KINDS = pattern(r",? (?:and|or|and/or|&) |,\s|/")
_PEOPLE = pattern(rf"{PERSON}|you")
_SEVERAL = pattern(r"\b(?:and|or)\b|[,/&]")
_INITIALS = re.compile(r"([A-Z]{2,5})(?: [Ss]ervices?)?")
# The share of a document's passages that must speak of teeth to make it a dental policy.
_DENTAL_SHARE = 0.2
_LONGEST_INCOMPLETE_NAME = 5


def dental_documents(passages: Iterable[Passage]) -> set[str]:
    found: dict[str, list[bool]] = {}
    for passage in passages:
        if passage.columns and passage.text[:1] == "D":
            continue  # A long table of codes says little about the rest of its document.
        found.setdefault(passage.document, []).append(bool(_DENTAL.search(passage.full_text)))
    return {name for name, hits in found.items() if sum(hits) >= _DENTAL_SHARE * len(hits)}


class ContextLinker:
    """In a medical manual, "x-rays" and "implants" are not the dental services of those names."""

    def __init__(self, linker: Linker, text: str, titles: str, in_dental_document: bool) -> None:
        self.linker, self._text, self._titles = linker, text, titles
        self.in_dental_document = in_dental_document

    @cached_property
    def is_dental(self) -> bool:
        return self.in_dental_document or _DENTAL.search(self._text) is not None

    def link(self, kind: str, phrase: str) -> list[Link]:
        if kind == "service" and (thing := self._thing_handed_over(phrase)):
            return [Link(0, len(phrase), phrase, thing)]
        if kind == "service" and self.is_dental and _FOR_A_COMPLAINT.fullmatch(phrase):
            phrase_ids = self.linker.lexicon(kind).find("problem-focused exam", exact=True)
            return [Link(0, len(phrase), phrase, phrase_ids)]
        links = self.linker.link(kind, phrase)
        if kind != "service":
            named = (link for link in links if link.term_ids or not _PEOPLE.fullmatch(link.name))
            return [self._likeliest(kind, link) for link in named]
        links = [self._kinds_in_aside(self._of_its_kind(link)) for link in links]
        if _ACTION_ALONE.fullmatch(phrase) and (in_full := self._said_in_full(phrase)):
            return [Link(0, len(phrase), phrase, in_full)]
        is_whole = all(link.term_ids for link in links) and not _ACTION_ALONE.fullmatch(phrase)
        completers = (self._completed, self._titled, self._with_noun_of_row) if not is_whole else ()
        if completed := next(filter(None, (complete(phrase) for complete in completers)), ()):
            return [self._in_field(Link(0, len(phrase), phrase, completed))]
        return [self._in_field(self._narrowed(link)) for link in links]

    def is_linked(self, kind: str, phrase: str) -> bool:
        links = self.link(kind, phrase)
        return bool(links) and all(link.term_ids for link in links)

    def _thing_handed_over(self, phrase: str) -> tuple[str, ...]:
        """In "relines within a year of insertion", the insertion is that of the denture."""
        if _THE_FIRST_TREATMENT.fullmatch(phrase) and "root canal" in self._text.lower():
            return self.linker.lexicon("service").find("root canals", exact=True)
        things = {thing.lower() for thing in _FITTED.findall(self._text)}
        if len(things) != 1 or not _HANDING_OVER.fullmatch(phrase):
            return ()
        return self.linker.lexicon("service").find(things.pop(), exact=True)

    def _said_in_full(self, action: str) -> tuple[str, ...]:
        """Beside "adjustments to complete dentures", "adjustments" are not those to partials."""
        lexicon = self.linker.lexicon("service")
        uses = re.findall(rf"\b{re.escape(action)} (?:of|to) \w+ \w+", self._text, re.IGNORECASE)
        found = {lexicon.find(name, exact=True) for name in uses}
        return found.pop() if len(found) == 1 else ()

    def _of_its_kind(self, link: Link) -> Link:
        name = link.name
        if _WHOLE_MOUTH.fullmatch(name) and "panor" in self._text.lower():
            kind, name = "complete", "series"
        elif _RETAINERS.fullmatch(name):
            kind = "bridge" if _OF_BRIDGES.search(self._text) else "orthodontic"
        elif _ABUTMENTS.fullmatch(name) and _OF_IMPLANTS.search(self._text):
            kind = "implant"
        elif name.lower() == "surgery" and _OF_GUMS.search(self._text):
            kind = "periodontal"
        else:
            return link
        return replace(link, term_ids=self.linker.lexicon("service").find(f"{kind} {name}"))

    def _kinds_in_aside(self, link: Link) -> Link:
        """ "X-rays (full mouth or panoramic)" are those two, and not all x-rays."""
        words = _WITH_AN_ASIDE.fullmatch(link.name) if link.loose else None
        if not words:
            return link
        lexicon, above = self.linker.lexicon("service"), self.linker.terminology.ancestors
        kinds = [
            lexicon.find(f"{kind} {words['name']}", exact=True) or lexicon.find(kind, exact=True)
            for kind in _BETWEEN_KINDS.split(words["aside"])
        ]
        if not all(kinds):
            kinds = [kind.term_ids for kind in self.linker.link("service", words["aside"])] or [()]
        term_ids = tuple(dict.fromkeys(term_id for kind in kinds for term_id in kind))
        are_kinds = all(above("service", term_id) & set(link.term_ids) for term_id in term_ids)
        return replace(link, term_ids=term_ids, loose=False) if all(kinds) and are_kinds else link

    def _likeliest(self, kind: str, link: Link) -> Link:
        """Of several kinds of "high risk", those that the passage speaks of."""
        if kind != "risk_category" or len(link.term_ids) < 2:
            return link
        said, label = set(stems(self._text)) | EMPTY_WORDS, self.linker.terminology.label
        spoken = tuple(i for i in link.term_ids if said.issuperset(stems(label(kind, i))))
        return replace(link, term_ids=spoken or link.term_ids)

    def _completed(self, phrase: str) -> tuple[str, ...]:
        """Under the heading "Dentures", "repairs" are denture repairs."""
        lexicon = self.linker.lexicon("service")
        if len(phrase.split()) > _LONGEST_INCOMPLETE_NAME or not lexicon.knows_all(phrase):
            return ()
        if not set(stems(phrase)) - EMPTY_WORDS and not phrase.lower().startswith(
            ("all ", "benefit")
        ):
            return ()
        says_more = bool(set(stems(phrase)) - EMPTY_WORDS - DENTAL_WORDS - CLASS_NOUNS)
        words = [
            *reversed(self._titles.split("\n")),
            *reversed(self._titles.split()),
            *(_THINGS.findall(self._text)[:1] if _ACTION_ALONE.fullmatch(phrase) else []),
            *(["teeth"] if phrase.lower() == "removal" and _OF_TEETH.search(self._text) else []),
            *(["dental"] if self.is_dental else []),
        ]
        if phrase.lower().startswith("benefit"):
            words = words[-1:] if self.is_dental else []
        for word in words:
            term_ids = lexicon.find(f"{word} {phrase}", exact=True)
            if term_ids and (says_more or term_ids != lexicon.find(word, exact=True)):
                return term_ids
        return ()

    def _with_noun_of_row(self, phrase: str) -> tuple[str, ...]:
        """In the row "Oral evaluations", "comprehensive and periodic" are two of those."""
        row = _NAME_OF_ROW.search(self._text)
        if not row or not _LACKS_ITS_NOUN.search(phrase):
            return ()
        links = self.linker.link("service", f"{phrase} {row[1]}")
        is_whole = all(link.term_ids and not link.loose for link in links)
        return tuple(i for link in links for i in link.term_ids) if is_whole else ()

    def _narrowed(self, link: Link) -> Link:
        """Under a heading on screening, "colonoscopy" is the screening one."""
        lexicon, above = self.linker.lexicon("service"), self.linker.terminology.ancestors
        title = self._titles.rpartition("\n")[2]
        if not link.term_ids or _SEVERAL.search(title):
            return link
        known = {*stems(link.name), *EMPTY_WORDS}
        words = (word for word in title.split() if not word.isdigit())
        for word in (word for word in words if not known.issuperset(stems(word))):
            ids = lexicon.find(f"{word} {link.name}", exact=True)
            is_within = all(above("service", i) & set(link.term_ids) for i in ids)
            if ids and is_within and ids != link.term_ids:
                return replace(link, term_ids=ids)
        return link

    def _titled(self, phrase: str) -> tuple[str, ...]:
        """Under "Hearing Exams", "the exam" and "HE" stand for what the heading names."""
        lexicon, own = self.linker.lexicon("service"), set(stems(phrase)) - EMPTY_WORDS
        if initials := _INITIALS.fullmatch(phrase):
            words = r"[a-z]+[\s-]".join(initials[1])
            spelled = re.search(rf"\b{words}[a-z]+", self._titles, re.IGNORECASE)
            return lexicon.find(spelled[0], exact=True) if spelled else ()
        title = self._titles.rpartition("\n")[2]
        is_short_for = own and own <= CLASS_NOUNS and own & set(stems(title))
        return lexicon.find(title, exact=True) if is_short_for else ()

    def _in_field(self, link: Link) -> Link:
        if not link.term_ids or stated_codes("service", link.name):
            return link
        lexicon = self.linker.lexicon("service")
        dental = [i for i in link.term_ids if lexicon.is_dental(i)]
        if not self.is_dental:
            return replace(link, term_ids=tuple(i for i in link.term_ids if i not in dental))
        is_astray = self.in_dental_document and not dental
        if is_astray and (own := lexicon.find(f"dental {link.name}", exact=True)):
            return replace(link, term_ids=own)  # A dental plan's "preventive care" is dental.
        if is_astray and not lexicon.find(link.name, exact=True):
            # "Surgery to place an implant" has the words of a cochlear one.
            return replace(link, term_ids=tuple(filterfalse(lexicon.has_codes, link.term_ids)))
        fitting = (i for i in link.term_ids if i in dental or not lexicon.has_codes(i))
        return replace(link, term_ids=tuple(fitting)) if dental else link
