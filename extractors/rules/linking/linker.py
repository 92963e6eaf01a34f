"""Links a phrase, which may be a list with shared words, to terms."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ....kg.terminology import Terminology
from ..values.parts import TOOTH_DAMAGE
from ..wording import any_of, overlap, parentheses, pattern, without_parentheses
from .codes import stated_codes
from .lexicon import Lexicon
from .usual_names import lexicon_of
from .words import ACTIONS, head, is_plural, stems

# A slash or an ampersand between capitals is inside an abbreviation.
_SEPARATOR = pattern(
    r"""(?:\s*(?:[,;•]|(?-i:(?<![A-Z])[/&]|[/&](?![A-Z]{1,3}\b))|\b(?:and/or|and|or|nor
    |as well as)\b)\s*)+"""
)
_ARTICLE = pattern(r"(?:(?:a|an|the|all|any|both|either|for|at|one(?= upper| lower))\s+)*")
_LONGEST_NAME_IN_PIECES = 7
ACTION = any_of(ACTIONS)
# What surely applies to each name in a list: "repair of crowns and bridges" is not about bridges.
_SHARED_START = pattern(
    rf"""
    .*?\b{ACTION}s? (?:of|to|for)\s
    |(?:(?:gold(?! foil)|cosmetic|temporary|provisional|existing|missing|lost|stolen|broken
    |spare|duplicate|deluxe|custom|replacement|experimental|elective|permanent|primary|implant-supported)\s)+(?=\w)
    """
)
# "Fixed and removable retainers" are all retainers.
_OPPOSITES = ("fixed removable", "upper lower", "direct indirect", "unilateral bilateral")
_EVERY_KIND = pattern(
    "|".join(rf"{any_of(pair)} (?:and|or|and/or) {any_of(pair)}\s" for pair in _OPPOSITES)
)
_THE_REST = pattern(r"other\s")
_TAIL = re.compile(r"\s(?:for|to|in|on|with|by|from|as|per|using|that|which)\s")
_PADDING = pattern(
    rf"""\s(?:visits?|sessions?|appointments?|case rate
        |of (?:any|every|all) (?:kind|type|description)s?)$
    |^(?:(?:administration|fabrication) of|routine(?= bite)|single.tooth|another|associated|original
        |non-?{TOOTH_DAMAGE}
        |(?:class|type) (?-i:[A-D1-4]|I{{1,3}}|IV):?(?= (?!and\b|or\b)\w))\s
    |(?<=\bCT)\s(?:imaging|images?|scans?)$"""
)
# A prosthesis is billed on the day that it is delivered.
_PROSTHESIS = r"(?:[\w-]+\s){0,3}(?:denture|partial|crown|bridge)s?"
_HANDED_OVER = pattern(
    rf"""(?:(?:initial\s|original\s)?(?:delivery|insertion|seating|placement|installation)
    (?: date)? of|getting|receiving) (?:an? new\s|that\s)?({_PROSTHESIS})(?: being \w+ed)?
    |({_PROSTHESIS}) (?:delivery|insertion
    |(?:is|are|was|were|ha(?:s|ve) been)(?: first)? (?:placed|delivered|inserted|seated|fitted))"""
)
_A_THING = pattern(r"crown|bridge|denture")
_SHARED_END = pattern(rf"\s{ACTION}s?$")
_ADJECTIVE = pattern(
    r"(?:al|ic|ive|ary|ory|ed|able|ior|ar|ete|ent|upper|lower|full|first|existing|missing|lost|stolen|broken|worn)$"
)
_A_FIELD = pattern(r"(?:(?<!parti)al|ic|ive|perio)$")
_A_COUNT = pattern(r"(?:one|two|three|four|\d+|(?:\w+\s)?(?:first|second|third))\s")
# It adds nothing to a name, so "placement or removal of implants" would pass for their removal.
_PLACEMENT = pattern(r"(?:surgical\s)?placement")
_ITS_OBJECT = re.compile(r"\w\s(?:of|for|on|to)\s(.+)")
# Alone, each of these would be a whole field of services.
_NEEDS_AN_OBJECT = pattern(r"diagnosis|evaluation|examination|prevention|treatment|surgery")
_WITH_AN_OBJECT = pattern(r"(?:\w+\s){1,2}?((?:of|for)\s.+)")
_MATERIAL = pattern(r"\b(?:porcelain|ceramic|resin|gold|metal)\b")
_WORD_BEFORE = re.compile(r"[\w-]+\s*$")
_SOME_KINDS = pattern(r"\((?:non|other\))")
_HARMLESS_ASIDE = pattern(
    r"""\((?:(?:includ|which includ|e\.g|such as|for example|also|see |i\.e).*|(?-i:[A-Z]{2,6}s?)
    |(?:class|type|group|category) \w{1,3}|basic|major|preventive|s)\)"""
)


@dataclass(frozen=True, slots=True)
class Link:
    """One name of a list, with the words that it shares with the others. No terms: unlinked."""

    start: int
    end: int
    name: str
    term_ids: tuple[str, ...] = ()
    # A word or an aside, which may narrow the name, was passed over in order to link it.
    loose: bool = False


class Linker:
    def __init__(self, terminology: Terminology) -> None:
        self.terminology = terminology
        self._lexicons: dict[str, Lexicon] = {}
        self._links: dict[tuple[str, str], list[Link]] = {}

    def lexicon(self, kind: str) -> Lexicon:
        if kind not in self._lexicons:
            self._lexicons[kind] = lexicon_of(self.terminology, kind)
        return self._lexicons[kind]

    def link(self, kind: str, phrase: str) -> list[Link]:
        """Each name in the phrase. A name that comes with its codes is linked to those alone."""
        if (kind, phrase) not in self._links:
            self._links[kind, phrase] = self._link(kind, phrase)
        return self._links[kind, phrase]

    def _link(self, kind: str, phrase: str) -> list[Link]:
        codes = stated_codes(kind, phrase)
        coded = [Link(start, end, phrase[start:end], (code,)) for code, start, end in codes]
        if coded and kind != "service":
            return coded
        names = _names(self.lexicon(kind), phrase)
        both = _EVERY_KIND.match(phrase)
        if both and not all(name.term_ids for name in names):
            term_ids = self.lexicon(kind).find(phrase[both.end() :])
            names = [Link(0, len(phrase), phrase, term_ids)] if term_ids else names
        if kind == "service" and not all(name.term_ids for name in names):
            term_ids = self.lexicon(kind).find_nearly(phrase)
            names = [Link(0, len(phrase), phrase, term_ids, loose=True)] if term_ids else names
        if coded:
            names = [name for name in names if _stands_apart(name, coded, phrase)]
        return sorted(coded + names, key=lambda link: link.start)


def _names(lexicon: Lexicon, phrase: str) -> list[Link]:
    """The terms' own names come first, even where a usual name spans several of them."""
    own = _List(lexicon.find_own, phrase).links()
    if not lexicon.has_usual_names or all(link.term_ids for link in own):
        return own
    names = []
    for usual in _List(lexicon.find, phrase).links():
        inside = [link for link in own if overlap(link, usual) and link not in names]
        names += inside if inside and all(link.term_ids for link in inside) else [usual]
    return names


def _stands_apart(name: Link, codes: list[Link], phrase: str) -> bool:
    """Whether a name is a further member of the list, rather than the wording of some code."""
    if any(name.start <= code.start < name.end for code in codes):
        return False
    is_whole = name.name == phrase[name.start : name.end]
    if re.match(r"[\w\s/-]{0,40}\([^()]*\d{4}", phrase[name.end :]) and not (
        is_whole and re.match(r"\s(?:and|or)\s", phrase[name.end :])
    ):
        return False
    describes_first_code = re.match(r"\W*(?:\w+ codes?\s)?$", phrase[: codes[0].start])
    if describes_first_code and re.match(r"\s*[-–—:]?\s*(?!and |or )\w", phrase[codes[0].end :]):
        return False
    return bool(name.term_ids) or name.start > codes[-1].end


class _List:
    """A phrase cut at its commas and conjunctions."""

    def __init__(self, find: Callable[..., tuple[str, ...]], phrase: str) -> None:
        self._find, self._phrase = find, phrase
        self._pieces = list(self._cut())

    def _cut(self) -> Iterator[tuple[int, int]]:
        start = 0
        gaps = [gap.span() for gap in _SEPARATOR.finditer(without_parentheses(self._phrase, "_"))]
        for gap_start, gap_end in [*gaps, (len(self._phrase), 0)]:
            article = _ARTICLE.match(self._phrase, start, gap_start)
            if article and stems(self._phrase[article.end() : gap_start]):
                yield article.end(), gap_start
            start = gap_end

    def _words(self, index: int) -> list[str]:
        start, end = self._pieces[index]
        return without_parentheses(self._phrase[start:end]).split()

    def links(self) -> list[Link]:
        found: list[Link] = []
        index = 0
        while index < len(self._pieces):
            link, index = self._longest_name(index) or (self._with_shared_words(index), index + 1)
            if found and self._belong_together(found[-1], link):
                start = found.pop().start
                link = Link(start, link.end, self._phrase[start : link.end])
            found.append(link)
        return found

    def _longest_name(self, first: int) -> tuple[Link, int] | None:
        """A name with a conjunction of its own, such as "scaling and root planing"."""
        for last in range(min(first + _LONGEST_NAME_IN_PIECES, len(self._pieces)) - 1, first, -1):
            start, end = self._pieces[first][0], self._pieces[last][1]
            name = self._shared_start(first) + self._phrase[start:end]
            link = self._named(start, end, name, exact=True)
            if link.term_ids and not self._is_a_list(first, last, link.term_ids):
                return self._named(start, end, name), last + 1
        return None

    def _is_a_list(self, first: int, last: int, term_ids: tuple[str, ...]) -> bool:
        """ "Implants and implant dentures" has only the words of its last name, and is two."""
        pieces = [self._phrase[slice(*piece)] for piece in self._pieces[first : last + 1]]
        is_repeated = _MATERIAL.fullmatch(pieces[0]) and pieces[0].lower() in pieces[-1].lower()
        if _PLACEMENT.fullmatch(pieces[0]) or is_repeated:
            return True
        alone = [self._find_without_padding(piece, exact=True) for piece in pieces]
        if alone[0] not in ((), term_ids) and head(pieces[0]) in stems(pieces[-1]):
            return True
        is_a_pair = len(pieces) == 2 and (is_plural(pieces[0]) or _A_THING.fullmatch(pieces[0]))
        return all(alone) and bool(term_ids in alone or is_a_pair) and len(set(alone)) > 1

    def _find_without_padding(self, name: str, *, exact: bool) -> tuple[str, ...]:
        """The terms of the whole name, or else of the name less words such as "visits"."""
        term_ids = self._find(name, exact=exact)
        if not term_ids and (bare := _PADDING.sub("", name)) != name:
            return self._find(bare, exact=True)
        return term_ids

    def _named(self, start: int, end: int, name: str, *, exact: bool = False) -> Link:
        link = Link(start, end, name, self._find_without_padding(name, exact=exact))
        if not link.term_ids and (thing := _HANDED_OVER.fullmatch(name)):
            link = replace(link, term_ids=self._find(thing[1] or thing[2], exact=exact))
        asides = [name[slice(*span)] for span in parentheses(name)]
        if link.term_ids or not asides:
            return link
        term_ids = self._find(without_parentheses(name), exact=exact)
        if not term_ids or any(map(_SOME_KINDS.match, asides)):
            return replace(link, term_ids=self._glossed(name))
        loose = not all(
            _HARMLESS_ASIDE.match(aside) or set(self._find(aside[1:-1])) & set(term_ids)
            for aside in asides
        )
        return replace(link, term_ids=term_ids, loose=loose)

    def _glossed(self, name: str) -> tuple[str, ...]:
        """An aside may give the known name for all before it, or for the one word before it."""
        start, end = parentheses(name)[0]
        if _HARMLESS_ASIDE.match(name, start):
            return ()
        gloss, rest = name[start + 1 : end - 1], name[end:]
        if rest.strip():
            return self._find(_WORD_BEFORE.sub("", name[:start]) + gloss + rest, exact=True)
        return self._find(gloss, exact=True) if len(gloss.split()) > 1 else ()

    def _with_shared_words(self, index: int) -> Link:
        start, end = self._pieces[index]
        own, sure_start = self._phrase[start:end], self._shared_start(index)
        if shared_object := self._shared_object(index):
            return self._named(start, end, f"{own} {shared_object}", exact=True)
        alone = self._named(start, end, sure_start + own)
        if index and (other := _THE_REST.match(own)):
            rest = self._named(start, end, own[other.end() :], exact=True)
            if rest.term_ids:
                return rest
        # A name that is whole alone shares a last noun at most.
        is_whole = alone.term_ids and not _ADJECTIVE.search(own)
        ends = self._possible_ends(index)[-1 if is_whole else 0 :]
        # "Porcelain and cast metal crowns" says nothing of porcelain on metal.
        ends = ends[::-1] if _MATERIAL.fullmatch(own) and _MATERIAL.search(" ".join(ends)) else ends
        starts = self._possible_starts(index, bool(alone.term_ids))
        for shared_end in [*ends, ""]:
            for shared_start in [*starts, sure_start]:
                link = self._named(start, end, shared_start + own + shared_end)
                if link.term_ids and (shared_end or not (ends and _SHARED_END.search(ends[0]))):
                    return alone if is_whole and link.term_ids == alone.term_ids else link
        lacks_noun = ends and (_ADJECTIVE.search(own) or _SHARED_END.search(ends[0]))
        return Link(start, end, alone.name + (ends[0] if lacks_noun else ""))

    def _shared_object(self, index: int) -> str:
        """ "Diagnosis or treatment of jaw pain" is not about all diagnosis."""
        for piece in self._pieces[index:]:
            if later := _WITH_AN_OBJECT.fullmatch(self._phrase, *piece):
                return later[1] if piece != self._pieces[index] else ""
            if not _NEEDS_AN_OBJECT.fullmatch(self._phrase, *piece):
                break
        return ""

    def _shared_start(self, index: int) -> str:
        """Words of an earlier name that apply to this one as well."""
        if _SHARED_START.match(" ".join(self._words(index))):
            return ""
        for earlier in range(index - 1, -1, -1):
            if shared := _SHARED_START.match(" ".join(self._words(earlier))):
                is_action = re.search(r"(?:of|to|for)\s$", shared[0])
                are_bare = all(len(self._words(i)) == 1 for i in range(earlier + 1, index + 1))
                return shared[0] if is_action or are_bare else ""
        return ""

    def _possible_ends(self, index: int) -> list[str]:
        """For "upper" in "upper and lower partial dentures": " partial dentures", " dentures"."""
        own = self._words(index)
        if not own or is_plural(own[-1]):
            return []
        later = (self._words(other) for other in range(index + 1, len(self._pieces)))
        words = next((words for words in later if len(words) > 1), [])
        is_a_noun = not (_ADJECTIVE.search(own[-1]) or _MATERIAL.fullmatch(own[-1]))
        if is_a_noun and self._keeps_its_noun(words, own[-1]):
            return []
        return [" " + " ".join(words[cut:]) for cut in range(1, len(words))]

    def _keeps_its_noun(self, later: list[str], own_noun: str) -> bool:
        """Unlike "crown or bridge repair": "crown or fixed bridge", "fluoride or fluoride gel"."""
        is_repeated = set(stems(own_noun)) & set(stems(" ".join(later)))
        if is_repeated or len(later) != 2:
            return bool(is_repeated)
        if _SHARED_END.search(" ".join(later)):
            return bool(_A_FIELD.search(later[0]))
        is_a_thing = not is_plural(later[1]) and self._find(later[1], exact=True)
        return bool(is_a_thing and _ADJECTIVE.search(later[0]) and self._find(own_noun, exact=True))

    def _possible_starts(self, index: int, links_alone: bool) -> list[str]:
        """For the last name of "permanent anterior and posterior teeth": "permanent "."""
        earlier = (self._words(other) for other in range(index - 1, -1, -1))
        words = next((words for words in earlier if len(words) > 1), [])
        if not words or _A_COUNT.match(self._phrase, self._pieces[index][0]):
            return []
        if links_alone and not _ADJECTIVE.search(words[-1]):
            return []
        # In "exams, periodic or comprehensive", the noun is shared too.
        follows_it = index > 1 and len(self._words(index)) == 1 and not links_alone
        longest = len(words) - (not (follows_it and _ADJECTIVE.search(self._words(index)[0])))
        return [" ".join(words[:cut]) + " " for cut in range(longest, 0, -1)]

    def _belong_together(self, earlier: Link, later: Link) -> bool:
        """Unlinked neighbours stay one phrase unless each can be understood alone."""
        own = [self._phrase[link.start : link.end].split() for link in (earlier, later)]
        has_tail = _TAIL.search(earlier.name)
        if earlier.term_ids or later.term_ids:
            # "Clasps for an upper or lower denture" are not about dentures themselves.
            is_cut_short = not earlier.term_ids or own[0][-1] == "existing"
            is_cut_short = is_cut_short and has_tail and _ADJECTIVE.search(own[0][-1])
            return bool(is_cut_short) or self._goes_on_with_its_objects(earlier, later)
        if self._phrase[earlier.end : later.start] in ("&", "/"):
            return True
        is_whole = is_plural(own[0][-1]) or (len(own[0]) > 1 and not _ADJECTIVE.search(own[0][-1]))
        in_series = "," in self._phrase[earlier.end : later.start]
        return bool(has_tail) or not (is_whole and (len(own[1]) > 1 or in_series))

    def _goes_on_with_its_objects(self, earlier: Link, later: Link) -> bool:
        """ "Loss of dentures or bridges" is not about bridges themselves."""
        objects = None if earlier.term_ids else _ITS_OBJECT.search(earlier.name)
        is_bare = not _ITS_OBJECT.search(later.name) and not _THE_REST.match(later.name)
        if not objects or not is_bare or ";" in self._phrase[earlier.end : later.start]:
            return False
        return all(link.term_ids for link in _List(self._find, objects[1]).links())
