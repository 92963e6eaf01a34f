"""Words for parts of the body."""

from ..wording import any_of

# No claim shows the state of a tooth.
TOOTH_DAMAGE = any_of("decayed restored carious")
TOOTH_STATE = any_of("unrestored erupted caries-free sound")
PAIRED_PART = any_of(
    "side eye ear foot leg arm limb extremity breast hand knee hip wrist elbow shoulder ankle "
    "kidney ureter ovary lung"
)
# As the name of a code gives the unit in which it is billed.
EACH_PART = r"per\s(?:tooth|quadrant|arch)\b"
