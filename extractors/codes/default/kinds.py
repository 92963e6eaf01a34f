"""Kinds of diagnosis that coders treat apart, told by the first characters of a dotted code."""

import re
from functools import cache

_KINDS = {
    "icd9cm": {
        "symptom": r"7[89]\d|719\.4|724\.[25]|729\.5",
        "status": r"V",
        "cause": r"E",
        "complication": r"99[6-9]",
        "pregnancy": r"6[3-7]\d|V2[2-47]",
        "newborn": r"7[67]\d|V3\d",
        "cancer": r"1[4-9]\d|20\d|V10",
    },
    "icd10cm": {
        "symptom": r"R|M25\.5|M54\.[259]|M79\.[16]",
        "status": r"Z",
        "cause": r"[VWXY]",
        "complication": r"T8[0-8]",
        "pregnancy": r"O|Z3[3-9A]",
        "newborn": r"P",
        "cancer": r"C|Z85",
    },
}


@cache
def kinds(system: str, code: str) -> frozenset[str]:
    return frozenset(kind for kind, start in _KINDS[system].items() if re.match(start, code))
