"""Checks an extended ontology for OWL DL consistency, and names the axioms at fault."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Collection, Iterable

from pyoxigraph import NamedNode, RdfFormat, Triple, serialize

from ..kg.blank_nodes import is_part, with_blank_nodes
from ..kg.errors import InputError
from ..kg.extension import defines, split_shapes, with_parts
from ..kg.nodes import OWL, RDF, RDFS, SKOS, short
from ..kg.store import STORE_NODE
from .violations import Violation

TIME_LIMIT_SECONDS = 60
_DECLARATIONS = {OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty}
_WORDING = {RDFS.label, RDFS.comment, SKOS.definition}


def logical_axioms(ontology: Iterable[Triple]) -> set[Triple]:
    """Without shapes, labels and comments."""
    axioms, _ = split_shapes(ontology)
    stated = (t for t in axioms if defines(t) or is_part(t.subject))
    return {triple for triple in stated if triple.predicate not in _WORDING}


def inconsistencies(
    builtin: Iterable[Triple], extension: Iterable[Triple], facts: Collection[Triple]
) -> set[Violation]:
    """`facts` are the stored statements that use the extension's classes and properties."""
    if not shutil.which("java"):
        warnings.warn(
            "Java was not found, so the check for OWL DL consistency and unsatisfiable classes did "
            "not run. SHACL and OWL 2 RL did.",
            stacklevel=1,
        )
        return set()
    own = logical_axioms(extension)
    everything = {*logical_axioms(builtin), *own, *facts}
    declarations = {t for t in everything if t.object in _DECLARATIONS and not is_part(t.subject)}
    inner = {triple.object for triple in everything}
    roots = {
        t for t in everything - declarations if not (is_part(t.subject) and t.subject in inner)
    }
    deadline = time.monotonic() + TIME_LIMIT_SECONDS

    def reason(statements: Iterable[Triple]) -> list[str] | None:
        return _run_hermit(declarations | with_parts(statements, everything), deadline)

    try:
        found = reason(roots)
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"HermiT did not decide within {TIME_LIMIT_SECONDS} s whether the ontology is "
            "consistent. Nothing was stored. Make the change in smaller steps."
        ) from error
    if found == []:
        return set()

    def still_fails(statements: list[Triple]) -> bool:
        classes = reason(statements)
        return classes is None or bool(found and found[0] in classes)

    suspects = sorted(_related(roots, own, everything), key=lambda t: (t not in own, str(t)))
    try:
        at_fault, lead = _fewest(suspects, [], still_fails), "The axioms at fault"
    except subprocess.TimeoutExpired:
        at_fault, lead = [t for t in suspects if t in own], "The axioms at fault are among"
    classes = ", ".join(short(NamedNode(iri)) for iri in found or ())
    problem = f"{classes} can have no members" if found else "the ontology is inconsistent"
    listed = "; ".join(" ".join(_spell(node, everything) for node in t) for t in at_fault)
    return {Violation(NamedNode(found[0]) if found else STORE_NODE, f"{problem}. {lead}: {listed}")}


def _related(roots: set[Triple], own: set[Triple], everything: set[Triple]) -> set[Triple]:
    """The built-in axioms hold together, so only those about what the others name can matter."""
    names = {node for triple in own for node in triple}
    names |= {n for t in everything if not defines(t) for n in t}
    implying = {t for t in roots if t.predicate not in (OWL.disjointWith, OWL.propertyDisjointWith)}
    while more := {t.object for t in implying if t.subject in names} - names:
        names |= more
    return {triple for triple in roots if triple.subject in names and triple.object in names}


def _fewest(
    suspects: list[Triple], assumed: list[Triple], fails: Callable[[list[Triple]], bool]
) -> list[Triple]:
    """A smallest set of suspects that still fails beside the assumed ones, found by halving."""
    if len(suspects) <= 1:
        return suspects
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    for half in (first, second):
        if fails(assumed + half):
            return _fewest(half, assumed, fails)
    needed = _fewest(second, assumed + first, fails)
    return _fewest(first, assumed + needed, fails) + needed


def _run_hermit(triples: Iterable[Triple], deadline: float) -> list[str] | None:
    data = serialize(with_blank_nodes(triples), format=RdfFormat.N_TRIPLES)
    command = [sys.executable, "-m", f"{__package__}.hermit"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as run:
        try:
            answer, errors = run.communicate(data, timeout=deadline - time.monotonic())
        except BaseException:
            # Java is the child of that process, and must stop with it.
            os.killpg(run.pid, signal.SIGKILL)
            raise
    if run.returncode:
        lines = errors.decode(errors="replace").strip().splitlines()
        cause = next((line for line in lines if "Exception" in line), lines[-1] if lines else "")
        raise InputError(f"The ontology is not within OWL 2 DL, says HermiT: {cause}")
    return json.loads(answer.splitlines()[-1])


def _spell(node: object, among: Collection[Triple], depth: int = 12) -> str:
    if not is_part(node):
        return short(node)
    if not depth:
        return "..."
    inner = sorted((t for t in among if t.subject == node and t.predicate != RDF.type), key=str)
    parts = (f"{short(t.predicate)} {_spell(t.object, among, depth - 1)}" for t in inner)
    return f"[{', '.join(parts)}]"
