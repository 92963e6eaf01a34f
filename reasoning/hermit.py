"""Runs HermiT on the N-Triples of standard input, as a process that can be stopped.

Prints, as JSON, null for an inconsistent ontology and else its unsatisfiable classes.
"""

import io
import json
import os
import sys

import owlready2


def unsatisfiable_classes(ntriples: bytes) -> list[str] | None:
    world = owlready2.World()
    world.get_ontology("urn:checked#").load(fileobj=io.BytesIO(ntriples), format="ntriples")
    try:
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
    except owlready2.OwlReadyInconsistentOntologyError:
        return None
    return sorted(found.iri for found in world.inconsistent_classes() if found != owlready2.Nothing)


if __name__ == "__main__":
    # Most of a run is Java starting, which these options shorten.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    print(json.dumps(unsatisfiable_classes(sys.stdin.buffer.read())))
