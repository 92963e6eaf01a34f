"""The built-in code systems, made once for all tests."""

from functools import cache

from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.ontology.icd9 import icd9_terms
from benefitgraph.ontology.icd10 import icd10_terms


@cache
def code_system(name):
    return CodeSystem(name, icd9_terms() if name == "icd9cm" else icd10_terms())
