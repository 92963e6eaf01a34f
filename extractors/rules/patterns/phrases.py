"""Finds where a noun phrase starts and ends, without a parser."""

import re

from ..assembly.vocabulary import MADE_OF
from ..linking.codes import SERVICE_CODE
from ..linking.in_context import ContextLinker
from ..verbs import VERB
from ..wording import any_of, pattern, without_parentheses
from .sheet import READ, Sheet

Place = tuple[int, int]

_PAYMENT = any_of(
    "reimbursement payment payments coverage benefit benefits claims claim charges charge fee fees "
    "approval expenditures expenses allowance billing limit limits limitations criteria"
)
_FRAME = pattern(
    rf"""(?:[\s,:"\0]|[-–—]\s|\b(?:
    (?:(?:separate|maximum|total|program|medicaid|\w+'s)\s)?{_PAYMENT} (?:for|of|on|related to)
    |(?:the\s)?(?:cost|use|provision|purchase|number) of
    |(?:no\s|not\s)?more than|up to|a (?:maximum|total) of|only|also|however|therefore|thus
    |similarly
    |likewise|additionally|furthermore|for example|in addition(?! to)|note|both|either|neither|and
    |but|or
    |an?|the|any|all(?! (?:\w+\s)?services)|each|your|their|our|no|such|covered|eligible
    |medically necessary|additional|identical
    |(?:units?|sets?|pairs?|sessions?|visits?|courses?|hours?|times?|items?|quadrants?)
    (?: of service)? (?:of|for)|of
    |(?:[\w/]+\s)?codes? describing
    |(?:(?:CPT|CDT|HCPCS|HCPCS/CPT|ADA|procedure|Level II)\s)*codes?(?=\s[A-Z]?\d{{4}})
    )(?![\w'-]))*"""
)
_PARTICIPLE = any_of(
    "performed provided rendered furnished billed reported taken placed used done given supplied "
    "dispensed administered ordered prescribed purchased replacing needed delivered received made "
    "submitted completed obtained applied"
)
_END = pattern(
    rf"""{READ}|[;:!?|]|\.(?!\w)(?<!e\.g\.)|\)|{VERB}
    |\b(?:when|whenever|if|unless|where|while|that|which|who|whose|because|since|except|excluding
        |other than|but|only|not|including|such as|once|twice|up to|more|limited(?= to)|separately
        |no (?=more)|might|directly|combined|together|also|as long|regardless|per|every
        |required|{MADE_OF})\b"""
)
_TAIL = pattern(
    rf"""\s?[—–]|\s-\s|\s(?:for|on|in|to|with|without|by|as(?! well)|at|during|due|from|over|under
    |after
    |before|following|within|beyond|through|prior to|via|using|utilizing|involving|outside
    |{_PARTICIPLE})\b"""
)
_LOOSE_END = pattern(
    r"(?:[\s,(/\-–—\"]|(?<!-)\b(?:and|or|nor|a|an|the|of|for|on|in|to|at|by|with)\b)+$"
)
_NOT_A_NOUN = pattern(
    r"""(?:it|they|them|this|these|those|that|there|following|same|above|one|either|both|which|what
    |for|on|in|to|with|without|by|as|at|during|due|from|over|under|after|before|within
    |beyond)(?![\w-])"""
)
_ACTION_ON = pattern(r"\b(?:repairs?|adjustments?|modifications?|additions?|upgrades?)$")
_CODED_NAME = pattern(
    rf"""(?:(?!{VERB}|\b(?:when|if|after|following|unless|except|not|during|as
    |addition)\b)[^();:]){{1,100}}
    \((?:e\.g\.,?\s)?(?:\w+\s){{0,3}}{SERVICE_CODE}[^()]*\)"""
)
_LONGEST_TAIL = 9


class Phrases:
    def __init__(self, sheet: Sheet, linker: ContextLinker) -> None:
        self._sheet, self._linker = sheet, linker

    def after(
        self, position: int, kind: str = "service", *, skip_read: bool = False
    ) -> Place | None:
        """The names that start at a position, less the words that only frame them."""
        text = self._sheet.unread
        frame = _FRAME.match(text, position)
        start = frame.end() if frame else position
        if (READ in text[position:start] and not skip_read) or _NOT_A_NOUN.match(text, start):
            return None
        coded = self._coded_name_end(start) if kind == "service" else start
        flat = "_" * coded + without_parentheses(self._keep_asides(text[coded:]), "_")
        stop = _END.search(flat, start)
        end = self._trimmed(coded, stop.start() if stop else len(text))
        if end <= start or not re.search(r"\w\w", text[start:end]):
            return None
        return start, self._before_tail(kind, flat, start, end)

    def scope_after(self, position: int, kind: str) -> Place | None:
        """A comma ends a scope unless the list goes on to a last "and" or "or" of its own."""
        place = self.after(position, kind)
        words = without_parentheses(self.words(place)) if place else ""
        if not place or "," not in words:
            return place
        second = self.after(place[0] + words.index(",") + 1, kind)
        links = self._linker.link(kind, self.words(second)) if second else []
        is_list = (links and links[0].term_ids) or (
            re.search(r"\b(?:and|or)\b", words) and len(words.split()) < _LONGEST_TAIL
        )
        return place if is_list else (place[0], place[0] + words.index(","))

    def _coded_name_end(self, start: int) -> int:
        """A code in parentheses ends a name, whatever its words: "exam under age 3 (D0145)"."""
        name = _CODED_NAME.match(self._sheet.text, start)
        if not name or self._sheet.marked(
            "type", "per", "max_units", "requires", start=start, end=name.end()
        ):
            return start
        is_object = re.search(r"\b(?:report|bill)\s(?:\w+\s)?$", self._sheet.text[:start])
        if " with " in name[0] and (is_object or re.search(r"ed (?:\w+\s){0,2}with\b", name[0])):
            return start
        self._sheet.unmark(*name.span())
        return name.end()

    @staticmethod
    def _keep_asides(text: str) -> str:
        """Parentheses with a fact inside end the phrase; others belong to it."""
        return re.sub(r"\((?=[^()]*\0)", READ, text)

    def _trimmed(self, start: int, end: int) -> int:
        loose = _LOOSE_END.search(self._sheet.unread, start, end)
        return loose.start() if loose else end

    def _before_tail(self, kind: str, flat: str, start: int, end: int) -> int:
        """A preposition ends the name unless a term has it: "crowns over implants"."""
        text = self._sheet.text
        tails = [tail.start() for tail in _TAIL.finditer(flat, start, end)]
        tails = [at for at in tails if not _ACTION_ON.search(text, start, at)]
        tails = [
            at
            for at in tails
            if not re.match(r"\s?\S+\s?[A-Z]?\d{4}", text[at:]) or not text[at - 1].isdigit()
        ]
        if not tails:
            return end
        for longer in (self._trimmed(start, at) for at in reversed([*tails[1:], end])):
            is_near = len(flat[tails[0] : longer].split()) <= _LONGEST_TAIL
            if is_near and self._names_terms(kind, text[start:longer]):
                return longer
        return self._trimmed(start, tails[0])

    def _names_terms(self, kind: str, phrase: str) -> bool:
        lexicon = self._linker.linker.lexicon(kind)
        return bool(
            lexicon.find(phrase, exact=True)
            or lexicon.find(without_parentheses(phrase), exact=True)
        ) and not re.search(rf"\b{_PARTICIPLE}$", phrase)

    def names_a_service(self, text: str) -> bool:
        """Whether some words of a heading are the name of a service."""
        lexicon = self._linker.linker.lexicon("service")
        starts = (word.start() for word in re.finditer(r"\b\w", text))
        return any(lexicon.longest_name(text, start) > start for start in starts)

    def words(self, place: Place) -> str:
        return self._sheet.text[slice(*place)]

    def is_linked(self, place: Place, kind: str = "service") -> bool:
        return any(link.term_ids for link in self._linker.link(kind, self.words(place)))
