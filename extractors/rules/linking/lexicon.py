"""Finds the terms of one kind that a name stands for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ....kg.terminology import Terminology
from ....ontology.term import is_billable_code
from ..values.ages import PERSON
from ..wording import plain, without_parentheses
from .words import (
    ACTIONS,
    CLASS_NOUNS,
    DENTAL_WORDS,
    EMPTY_WORDS,
    SERVICE_NOUN,
    head,
    is_plural,
    short_name,
    stems,
)

_DENTAL_CODE = re.compile(r"D\d{4}")
_TOKEN = re.compile(r"[\w-]+|[.\n|•]")
_ENDS_A_NAME = (".", "\n", "|", "•", "is", "are")
# The letter of "tooth A" would be taken for an article, which leaves "tooth".
_NUMBERED_TOOTH = re.compile(r"tooth [a-t]\b", re.IGNORECASE)
_ACRONYM = re.compile(r"[A-Z]{2,5}")
_ACRONYM_ALONE = re.compile(r"([A-Z]{2,5})s?(?: (?:services?|visits?|program|procedures?|tests?))?")
_SHORTEST_MISSPELLING = 6
# A name that fits more terms than this says too little to be linked to them.
_MOST_NARROWER_TERMS = 16
_OPTIONAL = EMPTY_WORDS | DENTAL_WORDS
# A name with one of these may mean the opposite of its other words.
_NEGATIONS = frozenset(stems("not no without except excluding than"))
_MEMBERS = re.compile(PERSON, re.IGNORECASE)
_HARDWARE = frozenset(stems("unit equipment device"))
_WORN = frozenset(stems("appliance prosthesis"))
# Of something that is named later. Without its empty word it would be all surgery.
_SURGICAL_PLACEMENT = frozenset(stems("surgical placement"))
_WHERE = frozenset(stems("teeth"))
_ACTIONS = frozenset(stems(ACTIONS))
# Labels begin with these in every field: "Complete (CBC)", "Repair, hernia".
_VAGUE = _ACTIONS | set(stems("complete partial limited simple complex initial routine other"))
# Each of these takes its meaning from the noun after it: a personal item is not personal care.
_BROAD = frozenset(stems("medical health personal clinical general"))
# However long a name is, each of these makes another service of it.
_TELLING = (
    _NEGATIONS
    | _VAGUE
    | set(
        stems(
            """upper lower left right anterior posterior primary permanent adult child additional
        first second third temporary interim provisional emergency cosmetic lost stolen broken
        duplicate spare experimental elective fixed removable direct indirect surgical"""
        )
    )
)
_SHORTEST_NEAR_NAME = 4
_LONGEST_DOUBLE_NAME = 6
# A label may end with a second name in parentheses.
_ANOTHER_NAME = re.compile(
    r"\((?:or )?(?!(?:includ|to |for |and |with|e\.g))((?:[\w-]+ ){2,}[\w-]+)\)$"
)


@dataclass(frozen=True, slots=True)
class _Name:
    term_id: str
    text: str
    words: frozenset[str]

    @property
    def short(self) -> frozenset[str]:
        return frozenset(stems(short_name(self.text))) - _OPTIONAL


def _may_be_misspelled(word: str) -> bool:
    return len(word) >= _SHORTEST_MISSPELLING and word.isalpha()


class Lexicon:
    """A name is linked to terms that mean the same or less, never to one that means more."""

    has_usual_names = False

    def __init__(self, terminology: Terminology, kind: str) -> None:
        self._terminology, self._kind = terminology, kind
        self._by_words: dict[frozenset[str], list[_Name]] = defaultdict(list)
        self._by_core: dict[frozenset[str], list[_Name]] = defaultdict(list)
        self._by_word: dict[str, list[_Name]] = defaultdict(list)
        self._found: dict[tuple[str, bool], tuple[str, ...]] = {}
        self._neighbours: dict[str, list[str]] = {}
        self._openings: set[tuple[str, ...]] = set()
        self._acronyms: dict[str, set[str]] = defaultdict(set)
        for term in terminology.of_kind(kind):
            texts = [plain(text) for text in (term.label, *term.synonyms)]
            shortened = (t for t in map(without_parentheses, texts) if set(stems(t)) - _VAGUE)
            aliases = (found[1] for found in map(_ANOTHER_NAME.search, texts) if found)
            for text in dict.fromkeys([*texts, *shortened, *aliases]):
                if kind == "body_part" and _NUMBERED_TOOTH.match(text):
                    continue
                if _ACRONYM.fullmatch(text.strip()):
                    self._acronyms[text.strip()].add(term.id)
                    continue
                self._add(_Name(term.id, text, frozenset(stems(text))))

    def _add(self, name: _Name) -> None:
        for word in name.words:
            self._by_word[word].append(name)
        # A name linked to one ICD revision would miss the claims coded in the other.
        if name.words and ":" not in name.term_id:
            self._by_words[name.words].append(name)
            self._by_core[name.words - _OPTIONAL].append(name)
            in_order = stems(name.text)
            self._openings.update(in_order[:length] for length in range(1, len(in_order) + 1))

    def find(self, name: str, *, exact: bool = False) -> tuple[str, ...]:
        """The terms of that name or, unless `exact`, the narrower ones that it sums up."""
        return self.find_own(name, exact=exact)

    def find_own(self, name: str, *, exact: bool = False) -> tuple[str, ...]:
        """As `find`, by the terms' own labels and synonyms alone."""
        acronym = _ACRONYM_ALONE.fullmatch(name.strip())
        if acronym and acronym[1] in self._acronyms:
            return self._outermost(self._acronyms[acronym[1]])
        key = (name.lower(), exact)
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def find_nearly(self, name: str) -> tuple[str, ...]:
        """The term whose long name it is but for one more word, as when a text quotes a label."""
        words = frozenset(stems(name)) - _OPTIONAL
        if len(words) <= _SHORTEST_NEAR_NAME:
            return ()
        noun = head(name)
        spare = [
            word
            for word in words - _TELLING
            if word.isalpha()
            and not word.startswith("non")
            and not any(head(other.text) == noun for other in self._by_word.get(word, ()))
        ]
        near = [other for word in spare for other in self._by_core.get(words - {word}, ())]
        ids = self._outermost({other.term_id for other in near if head(other.text) == noun})
        return ids if len(ids) == 1 else ()

    def longest_name(self, text: str, start: int) -> int:
        """Where the longest name that starts at a place ends, if the text has it word for word."""
        longest, so_far = start, ()
        for word in _TOKEN.finditer(text, start):
            if not (own := stems(word[0])):
                if word[0] in _ENDS_A_NAME:
                    break
                continue
            if word[0].isdigit() and text[word.start() - 1] == "(":
                break  # "Bitewings (1 set a year)" is not "bitewing, one".
            so_far += own
            if so_far not in self._openings:
                break
            if frozenset(so_far) in self._by_words:
                longest = word.end()
        is_open = text.count("(", start, longest) > text.count(")", start, longest)
        return longest + (is_open and text[longest : longest + 1] == ")")

    def knows_all(self, name: str) -> bool:
        return all(word in self._by_word or word in _OPTIONAL for word in stems(name))

    def _find(self, name: str, exact: bool) -> tuple[str, ...]:
        if frozenset(stems(name)) == _SURGICAL_PLACEMENT:
            return ()
        spellings = list(self._spellings(frozenset(stems(name))))
        words = next((words for words in spellings if self._same(words)), spellings[0])
        ids = self._term_ids(self._closest(name, self._same(words)), words)
        if not exact and not any(map(self.has_codes, ids)):
            core = words - _OPTIONAL
            if (
                ids
                and len(core) == 1
                and words not in self._by_words
                and (better := self._narrower(name, core, False, ids))
            ):
                return self._outermost(self._term_ids(better, words))
            # A group with no code under it cannot be checked, so the codes of its name go with it.
            ids |= self._term_ids(self._narrower(name, words - _OPTIONAL, bool(ids)), words)
        return self._outermost(ids)

    def _same(self, words: frozenset[str]) -> list[_Name]:
        core = words - _OPTIONAL
        same = self._by_words.get(words) or self._by_words.get(core)
        same = same or (self._by_core.get(core, []) if core else [])
        same = same or self._said_twice(core)
        return [name for name in same if name.words <= words] if core <= _BROAD else same

    def _said_twice(self, core: frozenset[str]) -> list[_Name]:
        """Two names of one term, run together: "orthodontics (braces)"."""
        parts = [
            name
            for word in (core if len(core) <= _LONGEST_DOUBLE_NAME else ())
            for name in self._by_word.get(word, ())
            if name.words - _OPTIONAL < core and ":" not in name.term_id
        ]
        return [
            first
            for first, second in combinations(parts, 2)
            if first.term_id == second.term_id and core <= first.words | second.words
        ]

    def _spellings(self, words: frozenset[str]) -> Iterator[frozenset[str]]:
        """The words with their slips mended, then with the slips that a term may have."""
        mended = frozenset(map(self._respelled, words))
        yield mended
        if len(mended) > 1:
            for word in sorted(mended):
                rare = (near for near in self._near(word) if len(self._by_word[near]) == 1)
                yield from (mended - {word} | {near} for near in rare)

    def _respelled(self, word: str) -> str:
        return word if word in self._by_word else next(iter(self._near(word)), word)

    def _near(self, word: str) -> list[str]:
        """The known words that are one slip of the keyboard away."""
        if word not in self._neighbours:
            rivals = self._vocabulary.get(word[:2], []) if _may_be_misspelled(word) else []
            near = process.extract(word, rivals, scorer=OSA.distance, score_cutoff=1)
            self._neighbours[word] = [other for other, distance, _ in near if distance]
        return self._neighbours[word]

    @cached_property
    def _vocabulary(self) -> dict[str, list[str]]:
        by_start = defaultdict(list)
        for word in filter(_may_be_misspelled, sorted(self._by_word)):
            by_start[word[:2]].append(word)
        return by_start

    @staticmethod
    def _closest(name: str, same: list[_Name]) -> list[_Name]:
        """Of names with the same stems, those spelled as the text spells it, if any are."""
        return [other for other in same if other.text.lower().strip() == name.strip()] or same

    def _narrower(
        self, name: str, core: frozenset[str], codes_only: bool, besides: Collection[str] = ()
    ) -> list[_Name]:
        """The names that add the fewest particulars to the words."""
        rarest = min((self._by_word.get(word, []) for word in core), key=len, default=[])
        found = [other for other in rarest if core <= other.words and ":" not in other.term_id]
        found = [other for other in found if self._is_a_kind_of(other, name, core)]
        if besides:
            found = [o for o in found if o.term_id not in besides and self.has_codes(o.term_id)]
        if codes_only:
            found = [other for other in found if is_billable_code(other.term_id)]
        if self._kind == "service":
            # A name that gives particulars is held to those of a label too.
            is_exact = short_name(name) != name
            added = [
                len((o.words if is_exact else o.short) - core - _HARDWARE - _WORN) for o in found
            ]
            fewest = min(added, default=0)
            found = [other for other, count in zip(found, added, strict=True) if count == fewest]
            if codes_only and (fewest or len(core) == 1):
                is_clear = (
                    fewest < min(len(core), 2) and len({other.term_id for other in found}) == 1
                )
                found = found if is_clear else []
            elif fewest > 1 and len(core) == 2:
                found = []  # Distant kinds of a thing do not stand for all its kinds.
            elif fewest and len(core) == 1:
                # One word sums up groups ("complete dentures", "partial dentures") or nothing.
                found = [
                    o
                    for o in found
                    if self._terminology.children(self._kind, o.term_id)
                    and is_plural(o.text.split()[-1])
                ]
                found = found if fewest == 1 < len({other.term_id for other in found}) else []
        return found if len({other.term_id for other in found}) <= _MOST_NARROWER_TERMS else []

    def _is_a_kind_of(self, other: _Name, name: str, core: frozenset[str]) -> bool:
        if (other.short - core) & (_NEGATIONS | _ACTIONS) or _MEMBERS.fullmatch(name.strip()):
            return False
        is_label = other.text == self._terminology.label(self._kind, other.term_id)
        noun = self._respelled(head(name) or "")
        match self._kind:
            case "service" if (len(core) == 1 and core <= _VAGUE) or core <= _BROAD | CLASS_NOUNS:
                return False
            case "service" if other.short - _WORN == core and core - _TELLING - _HARDWARE:
                return True
            case "service" if len(core) == 1:
                return other.short - _HARDWARE == core or (
                    head(other.text) == noun and not SERVICE_NOUN.search(name)
                )
            case "service" if short_name(name) != name and len(core) > _SHORTEST_NEAR_NAME:
                return head(other.text) == noun
            case "service":
                is_reordered = other.short <= core and head(other.text) == noun
                return is_reordered or (
                    core <= other.short and (len(core) > 2 or head(other.text) == noun)
                )
            case "body_part":
                return len(core) > 1 and head(other.text) == noun
            case "risk_category" | "program":
                return len(core) > 1 or (is_label and name.strip() == "waiver")
        # Fewer places or diagnoses than the text names could make "covered only for" accuse more.
        return is_label and other.words - core <= _WHERE

    def _term_ids(self, names: list[_Name], words: frozenset[str]) -> set[str]:
        said = words & DENTAL_WORDS
        return {
            name.term_id
            for name in names
            if said <= name.words
            or self.is_dental(name.term_id)
            or not self.has_codes(name.term_id)
        }

    def _outermost(self, ids: set[str]) -> tuple[str, ...]:
        above = self._terminology.ancestors
        return tuple(sorted(i for i in ids if not (above(self._kind, i) - {i}) & ids))

    def _codes(self, term_id: str) -> list[str]:
        below = self._terminology.descendants(self._kind, term_id)
        return [*filter(is_billable_code, below), *self._terminology.ranges(self._kind, term_id)]

    def has_codes(self, term_id: str) -> bool:
        return self._kind != "service" or bool(self._codes(term_id))

    def is_dental(self, term_id: str) -> bool:
        codes = self._codes(term_id)
        return bool(codes) and all(map(_DENTAL_CODE.match, codes))

    def search(self, phrase: str, limit: int) -> list[tuple[str, str, float]]:
        """Term ids that share words with a phrase, each with its nearest name and their overlap."""
        words = frozenset(map(self._respelled, stems(phrase))) - EMPTY_WORDS
        shared: Counter[_Name] = Counter()
        for word in sorted(words):
            shared.update(dict.fromkeys(self._by_word.get(word, ()), self._weight(word)))
        total = sum(map(self._weight, words))
        best: dict[str, tuple[str, str, float]] = {}
        for name, weight in shared.most_common(limit * 20):
            own = sum(map(self._weight, name.words - EMPTY_WORDS))
            overlap = 2 * weight / (total + own)
            if name.term_id not in best or overlap > best[name.term_id][2]:
                best[name.term_id] = (name.term_id, name.text, overlap)
        return sorted(best.values(), key=lambda found: (-found[2], found[0]))[:limit]

    def _weight(self, word: str) -> float:
        """Rare words tell more."""
        return 1 / math.log(2 + len(self._by_word.get(word, ())))
