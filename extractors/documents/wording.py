"""What the wording of a paragraph says about its role."""

import re

# An effective date, citation or footnote sign after the punctuation: "as follows: (7-1-19)".
_TRAILER = re.compile(r"(?<=[.:;,])(?:\s*[(\[][^()\[\]]{1,40}[)\]]|[*†‡\"”’')]+)$")
_JOINED_ON = re.compile(r"(?:[;,]|[;,] ?(?:and|or|and/or|nor|but),?)$", re.IGNORECASE)
_ANNOUNCES = re.compile(
    r"\bthe following\b(?! (?:\w+ )?(?:day|month|year)\b)|\bas follows\b|\bfollowing (?:is|are)\b"
    r"|\b(?:listed|list|table|chart|shown|described|criteria\b.{0,20}) below\b|\bbelow (?:is|are)\b"
    r"|\b(?:codes|services|items|procedures) below\b(?! [$\d])"
    r"|\b(?:these|this list of) (?:\w+ )?(?:services|items|procedures|codes)\.$",
    re.IGNORECASE,
)
# "Codes not listed below are not covered." speaks of all that is not in its list.
_LEAVES_OUT = re.compile(
    r"\bnot (?:\w+ly |otherwise )?(?:(?:listed|shown|described|named|found|appear\w*|on|in) )+"
    r"(?:the )?(?:\w+ )?(?:below|following)\b",
    re.IGNORECASE,
)
# So does "Except as listed below, dental care is not covered."
_EXCEPTS = re.compile(r"\b(?:except|unless|other than|apart from)\b[^.,;]{0,50}$", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\W{0,3}(?:and|or|and/or)\W{0,3}", re.IGNORECASE)
_OPEN_ENDED = re.compile(
    r"\b(?:a|an|and|are|as|at|by|cover|covers|for|from|if|in|include|includes|including|is|of"
    r"|on|or|than|that|the|to|when|with)$"
)
_CONTINUED = re.compile(r"\s*(?:[(\[]|[-–—,] )cont(?:inued|'d|’d|\.)?[)\]]?$", re.IGNORECASE)
_PAGE_TURN_NOTICE = re.compile(
    r"\(?(?:(?:\w+ ){0,4}continue[sd] (?:on|from) (?:the )?(?:next|following|previous) page"
    r"|continued|this page (?:is |was |has been )?(?:intentionally left|left intentionally) blank)"
    r"\.?\)?",
    re.IGNORECASE,
)
# The dots that lead from a name to its value end no sentence.
LEADER = re.compile(r"\.{5,}")
# The age up to which children stay on a plan limits no service.
WHO_MAY_JOIN = re.compile(
    r"\b(?:dependent|child)\w*(?: \w+){0,5}? (?:to|through|until|under) age 2[3-6]\b", re.IGNORECASE
)
_TAIL = 80


def ending(text: str) -> str:
    """The last words, without what trails their punctuation."""
    return _TRAILER.sub("", text[-_TAIL:])


def ends_sentence(text: str) -> bool:
    return ending(text).endswith((".", "?", "!"))


def ends_with_colon(text: str) -> bool:
    return ending(text).endswith((":", "—", "–", "--", ":-"))


def is_joined_on(text: str) -> bool:
    """Whether it ends as an item that another follows: "...; or"."""
    return bool(_JOINED_ON.search(ending(text)))


def is_open_ended(text: str) -> bool:
    return bool(_OPEN_ENDED.search(text[-12:]))


def is_punctuated(text: str) -> bool:
    return ends_sentence(text) or ends_with_colon(text) or is_joined_on(text)


def introduces(text: str) -> bool:
    """Whether a list or table that comes next belongs to this paragraph."""
    if _LEAVES_OUT.search(text[-3 * _TAIL :].rpartition(". ")[2]):
        return False
    return ends_with_colon(text) or is_open_ended(text) or announces(text)


def announces(text: str) -> bool:
    """Whether it points at a list in words, such as "the following"."""
    # "The following are excluded: wigs and gyms." has already given its list.
    announcements = _ANNOUNCES.finditer(text, text.rfind(": ") + 1)
    starts = [found.start() for found in announcements]
    return bool(starts) and not any(_EXCEPTS.search(text, max(at - _TAIL, 0), at) for at in starts)


def is_conjunction(text: str) -> bool:
    """An "AND" or "OR" that stands on a line of its own between two items."""
    return bool(_CONJUNCTION.fullmatch(text))


def is_title_case(text: str) -> bool:
    words = [word for word in text.split() if len(word) > 3 and word[0].isalpha()]
    capitals = sum(word[0].isupper() for word in words)
    return bool(words) and not text[0].islower() and capitals >= 0.75 * len(words)


def is_capitals(text: str) -> bool:
    """Allows for a stray small letter, as in "MONITORS (CGMs)"."""
    return sum(map(str.isupper, text)) > 8 * sum(map(str.islower, text))


def without_continued(text: str) -> str:
    """A title without the "(continued)" that it gains on its second page."""
    return text[:-_TAIL] + _CONTINUED.sub("", text[-_TAIL:])


def is_page_turn_notice(text: str) -> bool:
    return len(text) < _TAIL and bool(_PAGE_TURN_NOTICE.fullmatch(text))
