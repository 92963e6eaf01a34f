"""Each kind of wording, from its text to its rules."""

import pytest
from rule_reading import extract, rules_of

CAPS = {
    "Bitewings are payable twice per calendar year.": [
        "max_units=2; period=1 calendar_year; service=bitewings"
    ],
    "We cover one panoramic x-ray every five (5) years for members age 6 and older.": [
        "max_units=1; min_age=6; period=5 year; service=D0330"
    ],
    "A mammogram is covered every 12 months.": ["max_units=1; period=12 month; service=mammograms"],
    "Sealants: 1 per tooth per lifetime": [
        "max_units=1; per=tooth; period=1 lifetime; service=D1351"
    ],
    "More than two cleanings in 12 months are not covered.": [
        "max_units=2; period=12 month; service=cleanings"
    ],
    "Replacement of a bridge within seven years is not a benefit.": [
        "max_units=1; per=tooth; period=7 year; service=bridges"
    ],
    "Speech therapy may not exceed three hours a week.": [
        "counted_item=hours; max_units=3; period=1 week; service=speech-therapy"
    ],
    "Payment for dental services is limited to $900 per year (April 1 - March 31). "
    "Extractions are not subject to this limit.": [
        "excluded_service=extractions; max_amount=900; period=1 plan_year; period_start=04-01; "
        "service=all-dental-services"
    ],
    "Effective May 1, 2024, D0270-D0274 are limited to one per day per provider.": [
        "effective_from=2024-05-01; max_units=1; per=provider; period=1 day; service=D0270-D0274"
    ],
    "Oral exams and cleanings are payable twice a year.": [
        "max_units=2; per=code; period=1 year; service=cleanings,oral-exams"
    ],
    "Upper and lower partial dentures are payable once in eight years.": [
        "max_units=1; per=arch; period=8 year; "
        "service=lower-partial-dentures,upper-partial-dentures"
    ],
}

REQUIREMENTS = {
    "Crowns require prior approval.": ["requires=prior_authorization; service=crowns"],
    "Preauthorization is not required for root canals.": [
        "does_not_require=prior_authorization; service=root-canals"
    ],
    "Implants are not covered without prior authorization for dental members.": [
        "requires=prior_authorization; service=implants"
    ],
    "More than 12 acupuncture visits per year require prior authorization.": [
        "counted_item=visits; min_units=12; period=1 year; requires=prior_authorization; "
        "service=acupuncture"
    ],
    "A core buildup is payable when too little of the tooth is left to hold a crown.": [
        "requires=medical_necessity; service=D2950"
    ],
    "Veneers are not covered unless medically necessary.": [
        "non_coverage; service=veneers; unless=medical_necessity"
    ],
    "Cleanings are limited to two per year. Additional cleanings need prior approval.": [
        "max_units=2; period=1 year; service=cleanings; unless=prior_authorization"
    ],
}

EXCLUSIONS = {
    "Sealants on primary teeth are not a benefit.": [
        "non_coverage; body_part=primary-teeth; service=D1351"
    ],
    "The plan does not pay for veneers, inlays or tooth jewelry.": [
        "non_coverage; service=inlays,veneers,~tooth jewelry"
    ],
    "A cleaning is not payable on the same day as scaling and root planing.": [
        "mutual_exclusion; not_payable_service=cleanings; "
        "payable_service=scaling-and-root-planing; period=1 day"
    ],
    "Relines are not covered within six months after a complete denture.": [
        "mutual_exclusion; not_payable_service=relines; payable_service=complete-dentures; "
        "per=arch; period=6 month"
    ],
    "The fee for a root canal includes pulp capping.": [
        "mutual_exclusion; not_payable_service=pulp-caps; payable_service=root-canals"
    ],
    "CPT code 97010 shall not be reported with CPT codes 97110-97116 unless modifier 59 is used.": [
        "mutual_exclusion; not_payable_service=97010; payable_service=97110-97116; "
        "unless_modifier=59"
    ],
    "Orthodontics is covered only for members under 19.": ["max_age=18; service=orthodontics"],
}

SEVERAL_STATEMENTS = {
    "Cleanings are payable twice a year for members under 21 and once a year for members 21 and "
    "older.": [
        "max_age=20; max_units=2; period=1 year; service=cleanings",
        "max_units=1; min_age=21; period=1 year; service=cleanings",
    ],
    "For members under 16, we cover two cleanings and one panoramic x-ray each year.": [
        "max_age=15; max_units=2; period=1 year; service=cleanings",
        "max_age=15; max_units=1; period=1 year; service=D0330",
    ],
    "Crowns are payable once per tooth in five years. They require prior authorization.": [
        "max_units=1; per=tooth; period=5 year; requires=prior_authorization; service=crowns"
    ],
    "Fluoride is allowed twice per year. Members at high risk for caries may receive two "
    "additional treatments per year.": [
        "max_units=2; period=1 year; service=fluoride",
        "max_units=4; period=1 year; risk_category=high-caries-risk; service=fluoride",
    ],
    "c. Night Guards A night guard is payable once in three years.": [
        "max_units=1; period=3 year; service=occlusal-guards"
    ],
}

CONTEXT = {
    "H: Adult benefits\nH: Bitewings\nLimited to one set per year.": [
        "max_units=1; min_age=21; period=1 year; service=bitewings"
    ],
    "L: For members age 21 and older, the plan does not cover:\n(3) Sealants;": [
        "non_coverage; min_age=21; service=D1351"
    ],
    "L: Prior authorization is required for the following:\n(b) Apicoectomy; and": [
        "requires=prior_authorization; service=apicoectomy"
    ],
    "L: Topical fluoride, which is limited to:\n(a) Four per year for pregnant members; or": [
        "diagnosis=pregnancy; max_units=4; period=1 year; service=fluoride"
    ],
    "C: Code | Description | Frequency | Ages | PA\n"
    "D1351 | Sealant, per tooth | 1 per tooth per 36 months | 5-15 | Yes": [
        "covered_only=True; max_age=15; max_units=1; min_age=5; per=tooth; period=36 month; "
        "requires=prior_authorization; service=D1351"
    ],
    "C: Code | Units per year\nA4253 | 12": ["max_units=12; period=1 year; service=A4253"],
}


@pytest.mark.parametrize(
    ("text", "rules"), (CAPS | REQUIREMENTS | EXCLUSIONS | SEVERAL_STATEMENTS | CONTEXT).items()
)
def test_wording(text, rules):
    assert rules_of(text) == rules


@pytest.mark.parametrize(
    "text",
    [
        "Cleanings are a covered benefit.",
        "Claims must be filed within 365 days of the date of service.",
        "You pay a $25 copay per visit for physical therapy.",
        "Call the nurse line 24 hours a day, 7 days a week.",
        "A therapy aide must be at least 18 years of age.",
        "Administrative costs may not exceed $4,000 per year.",
        "Modifier 25 may be added only to office visits.",
        "If a crown is not covered, you may appeal.",
        "Covered services include, but are not limited to, fillings and crowns.",
        "C: Code | Description | Fee\nD4342 | Scaling of one to three teeth per quadrant | $60",
        "H: Revision history\nRemoved: D1110 is limited to one per year.",
    ],
)
def test_lookalikes_give_no_rule(text):
    assert extract(text).rules == []
