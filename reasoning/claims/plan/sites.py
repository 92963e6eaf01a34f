"""Where on the body a line may be, as the set of teeth that it could mean.

A side is all the teeth on it, which serves as well for an eye or a knee.
"""

from functools import lru_cache

from ..kernel.layout import ANY_VALUE, LAST_BIT

Site = frozenset[str]

_QUADRANT_OF = {
    name: ("UR", "UL", "LL", "LR")[position // (len(names) // 4)]
    for names in (
        [str(number) for number in range(1, 33)],
        list("ABCDEFGHIJKLMNOPQRST"),
        # Supernumerary teeth are numbered after the tooth that they are next to.
        [str(number) for number in range(51, 83)],
        [f"{letter}S" for letter in "ABCDEFGHIJKLMNOPQRST"],
    )
    for position, name in enumerate(names)
}
_USUAL_TEETH = 52
_TOOTH_IDS = {
    name: index if index < _USUAL_TEETH else LAST_BIT + index
    for index, name in enumerate(_QUADRANT_OF)
}


def _teeth_in(*quadrants: str) -> Site:
    return frozenset(tooth for tooth, quadrant in _QUADRANT_OF.items() if quadrant in quadrants)


ANYWHERE = frozenset(_QUADRANT_OF)
_QUADRANTS = {name: _teeth_in(name) for name in ("UR", "UL", "LL", "LR")}
_ARCHES = {"upper-arch": _teeth_in("UR", "UL"), "lower-arch": _teeth_in("LL", "LR")}
_SIDES = {"left": _teeth_in("UL", "LL"), "right": _teeth_in("UR", "LR")}

# The body parts that a claim line can show, by term id.
NAMED_SITES: dict[str, Site] = (
    {tooth: frozenset([tooth]) for tooth in ANYWHERE}
    | _QUADRANTS
    | _ARCHES
    | _SIDES
    | {"upper": _ARCHES["upper-arch"], "lower": _ARCHES["lower-arch"]}
)


@lru_cache(maxsize=4096)
def site_named(names: str | None) -> Site:
    """Of a tooth, quadrant or arch cell. Empty where it says nothing."""
    listed = (names or "").split("|")
    if not all(name in NAMED_SITES for name in listed):
        return frozenset()
    return frozenset().union(*(NAMED_SITES[name] for name in listed))


def side_of(modifiers: str | None) -> Site:
    listed = set((modifiers or "").split("|")) & {"LT", "RT", "50"}
    return (
        _SIDES["left"] if listed == {"LT"} else _SIDES["right"] if listed == {"RT"} else frozenset()
    )


def narrowed(teeth: Site, *clues: Site) -> Site:
    """The teeth, else what the clues leave. One at odds with earlier ones is passed over."""
    if teeth:
        return teeth
    site = ANYWHERE
    for clue in clues:
        site = site & clue or site
    return site


@lru_cache(maxsize=4096)
def site_facets(site: Site) -> tuple[int, ...]:
    """Tooth, quadrant, arch and side, as the kernel's facets."""
    areas = (_QUADRANTS, _ARCHES, _SIDES)
    touched = ({n for n, area in enumerate(named.values()) if area & site} for named in areas)
    teeth = {_TOOTH_IDS[tooth] for tooth in site}
    # Supernumerary teeth have no bit of their own, so a list with one of them may be any tooth.
    is_area = any(quadrant <= site for quadrant in _QUADRANTS.values())
    any_tooth = site == ANYWHERE or (len(teeth) > 1 and max(teeth) >= LAST_BIT and not is_area)
    return ANY_VALUE if any_tooth else _facet(teeth), *map(_facet, touched)


def _facet(ids: set[int]) -> int:
    if len(ids) == 1:
        return next(iter(ids))
    return sum(1 << each for each in ids if each < LAST_BIT) - (1 << 63)
