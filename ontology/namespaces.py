"""The IRIs that benefitgraph mints, and the prefixes that every query may use."""

BASE = "urn:benefitgraph:"
BG = BASE + "ontology#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
DCTERMS = "http://purl.org/dc/terms/"
SH = "http://www.w3.org/ns/shacl#"

PREFIXES = {
    "bg": BG,
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "prov": PROV,
    "sh": SH,
    "dcterms": DCTERMS,
    "shape": BASE + "shape:",
    "graph": BASE + "graph:",
    "scheme": BASE + "scheme:",
    "policy": BASE + "policy:",
    "rule": BASE + "rule:",
    "service": BASE + "service:",
    "body_part": BASE + "body_part:",
    "place": BASE + "place:",
    "modifier": BASE + "modifier:",
    "diagnosis": BASE + "diagnosis:",
    "risk_category": BASE + "risk_category:",
    "program": BASE + "program:",
    "icd9cm": BASE + "diagnosis:icd9cm:",
    "icd10cm": BASE + "diagnosis:icd10cm:",
    "icd9proc": BASE + "procedure:icd9cm:",
}
