import pytest
from benefitgraph.kg.terminology import in_range


@pytest.mark.parametrize(
    ("code", "code_range", "holds"),
    [
        ("D0999", "D0100-D0999", True),
        ("D1000", "D0100-D0999", False),
        ("D01200", "D0100-D0999", False),
        ("0101T", "00100-01999", False),
        ("icd9cm:250.01", "icd9cm:250", True),
        ("icd9cm:25001", "icd9cm:240-279", True),
        ("icd9cm:280.0", "icd9cm:240-279", False),
        ("icd9cm:250", "icd9cm:250.0", False),
        ("icd9cm:E850.0", "icd9cm:800-999", False),
        ("icd10cm:E13.9", "icd10cm:E08-E13", True),
        ("icd9cm:E110", "icd10cm:E11", False),
    ],
)
def test_a_range_holds_its_codes_and_no_others(code, code_range, holds):
    assert in_range(code, code_range) is holds
