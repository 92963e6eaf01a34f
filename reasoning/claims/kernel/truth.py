"""Three-valued logic in which an unknown carries its causes.

A truth is NO, YES, or a doubt: any set of the bits below.
"""

from . import kernel

NO = 0
YES = 1

# The first seven are in the order of the facets in `layout`.
TOOTH = 1 << 1
QUADRANT = 1 << 2
ARCH = 1 << 3
SIDE = 1 << 4
SURFACE = 1 << 5
PROVIDER = 1 << 6
RENDERING_PROVIDER = 1 << 7
BIRTH_DATE = 1 << 8
BODY_PART = 1 << 9
PLACE = 1 << 10
MODIFIERS = 1 << 11
PROGRAMS = 1 << 12
RISK_CATEGORIES = 1 << 13
DIAGNOSES = 1 << 14
PRIOR_AUTHORIZATION = 1 << 15
PAID_AMOUNT = 1 << 16
HISTORY = 1 << 17
UNCHECKED_RULE = 1 << 18
CONTRADICTION = 1 << 19
AGE_GAP = 1 << 20
MEDICAL_NECESSITY = 1 << 21
DOCUMENTATION = 1 << 22
UTILIZATION_REVIEW = 1 << 23
PRESCRIPTION = 1 << 24
OTHER_MODIFIER = 1 << 25
SPAN = 1 << 26

# What no claim shows.
RECORDS = MEDICAL_NECESSITY | DOCUMENTATION | UTILIZATION_REVIEW | PRESCRIPTION


@kernel
def doubt_of(truth: int) -> int:
    return truth & ~YES


@kernel
def both(first: int, second: int) -> int:
    if first == NO or second == NO:
        return NO
    return doubted(first | second)


@kernel
def either(first: int, second: int) -> int:
    return YES if first == YES or second == YES else first | second


@kernel
def negate(truth: int) -> int:
    return truth if truth > YES else YES - truth


@kernel
def doubted(doubt: int) -> int:
    """YES, unless there is any doubt."""
    return doubt_of(doubt) if doubt > YES else YES
