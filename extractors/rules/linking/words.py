"""Reduces a name to its stems, so that inflection, word order and usual synonyms do not matter."""

import re
from functools import lru_cache

_PREFIX = re.compile(r"\b(non|re|pre|post|intra|extra|peri|semi|over|multi|x|bite)-\s?(?=[a-z])")
_SPLIT_COMPOUND = re.compile(r"\b(x|bite|non)\s(?=[a-z])")
# Every sealant is for pits and fissures.
_SAYS_NOTHING = re.compile(r"-based|pit.(?:and|&).fissure\s(?=sealant)")
_WORD = re.compile(r"[^\W_]+")
_ASIDE = re.compile(r"\s[-–—]\s|[—–,;:(]|\sto (?:enable|allow|aid|help)\s")
_AFTER_HEAD = re.compile(
    r"\s(?:of|for|with|without|to|in|on|by|over|under|per|that|using|as|from|at)\s"
)

_IRREGULAR = {
    "teeth": "tooth", "feet": "foot", "children": "child", "lenses": "lens", "lens": "lens",
    "prophylaxes": "prophylaxis", "prostheses": "prosthesis", "orthoses": "orthosis",
    "diagnoses": "diagnosis", "analyses": "analysis", "caries": "caries", "series": "series",
    "diabetes": "diabetes", "braces": "braces", "glasses": "glasses",
}  # fmt: skip

# The first word of each row stands for the others.
_SYNONYMS = (
    "xray radiograph radiographic radiography film image imaging",
    "exam examination evaluation",
    "upper maxillary",
    "lower mandibular",
    "primary deciduous",
    "premolar bicuspid",
    "canine cuspid",
    "complete full",
    "preventive preventative",
    "filling restoration",
    "cleaning prophylaxis prophy",
    "surgery surgical",
    "prosthesis prosthetic",
    "orthosis orthotic",
    "orthodontic orthodontia ortho",
    "periodontal periodontic perio",
    "endodontic endo",
    "consultation consult",
    "anesthesia anaesthesia",
    "laboratory lab",
    "pregnancy pregnant",
    "recement recementation",
    "diagnosis diagnostic",
    "visit call",
    "removal remove",
    "replacement replace",
    "adjustment adjust",
    "1 one", "2 two", "3 three", "4 four", "first 1st", "second 2nd", "third 3rd",
)  # fmt: skip


# What is done to a thing: the repair of a crown is not a crown.
ACTIONS = (
    "repair replacement adjustment removal duplication rental purchase reline relining rebase "
    "rebasing recementing recementation maintenance servicing fitting modification upgrade"
)
# Nouns for whole classes of services. Alone they tell that a service is meant, but not which.
SERVICE_NOUN = re.compile(
    r"""\b(?:\w+(?:ectom|otom|ostom|plast|scop|graph|therap|metr)(?:y|ies)|\w+grams?|services?
    |procedures?|treatments?|care|therap(?:y|ies)|visits?|exam\w*|evaluations?|assessments?|tests?
    |testing|screenings?|surger(?:y|ies)|equipment|devices?|suppl(?:y|ies)|appliances?|aids?
    |injections?|vaccin\w+|counseling|training|consultations?|x-rays?|films?|images?|imaging|scans?
    |repairs?|lenses|drugs?|transplants?|transportation|meals?|management|anesthesia|biops(?:y|ies)
    |coordination|habilitation|rehabilitation|restorations?|stud(?:y|ies)|monitor\w*)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_plural(word: str) -> bool:
    return _singular(word.lower()) != word.lower()


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))


def _uninflected(word: str) -> str:
    word = _singular(word)
    bare = re.sub(r"(?<=\w{3})(?:ing|ed)$", "", word)
    if bare != word:
        bare = re.sub(r"([bgmnpt])\1$", r"\1", bare)
    return bare.removesuffix("e") if len(bare) > 3 else bare


_CANONICAL = {
    _uninflected(word): _uninflected(row.split()[0]) for row in _SYNONYMS for word in row.split()
}


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    bare = _uninflected(word)
    return _CANONICAL.get(bare, bare)


def _words_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems_of(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_FUNCTION_WORDS = _words_of(
    "a an the of all any and or for to in on with by s be is are at using utilizing considered"
)
# Words whose presence or absence does not change which service is meant.
EMPTY_WORDS = _stems_of(
    "service procedure treatment benefit care code item work application placement type covered "
    "eligible supplemental single standard traditional conventional category material previous "
    "existing"
)
# Alone or together, these leave it to a heading to say which service is meant.
CLASS_NOUNS = _stems_of("screening exam test testing visit session")
# Said or left unsaid in a dental policy; elsewhere they narrow the meaning.
DENTAL_WORDS = _stems_of("dental oral")


@lru_cache(maxsize=65536)
def stems(text: str) -> tuple[str, ...]:
    joined = _SPLIT_COMPOUND.sub(r"\1", _PREFIX.sub(r"\1", _SAYS_NOTHING.sub("", text.lower())))
    return tuple(stem(word) for word in _WORD.findall(joined) if word not in _FUNCTION_WORDS)


def short_name(name: str) -> str:
    """The part of a label before its particulars: `amalgam` of `amalgam - two surfaces`."""
    return _ASIDE.split(name, maxsplit=1)[0]


def head(name: str) -> str | None:
    """The stem of the noun that the other words describe: `repair` in `repair of a crown`."""
    for part in _AFTER_HEAD.split(short_name(name).lower()):
        if meaningful := [word for word in stems(part) if word not in EMPTY_WORDS]:
            return meaningful[-1]
    return None
