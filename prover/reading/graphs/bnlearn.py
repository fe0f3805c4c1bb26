"""bnlearn's model strings: [z][x|z][y|x:z] gives each node with its parents."""

import re

from prover.graphs.diagram import CausalDiagram
from prover.reading.graphs.sketch import MisreadError, from_families

_FAMILY = re.compile(r"\[([^][|:\n]+)(?:\|([^][|\n]+))?\]|\S")


def read(text: str) -> CausalDiagram:
    families = []
    for match in _FAMILY.finditer(text):
        if not match[1]:
            raise MisreadError("expected a node with its parents, as in [y|x:z]", match.start())
        parents = [name.strip() for name in match[2].split(":")] if match[2] else []
        families.append((match[1].strip(), parents, match.start()))
    return from_families(families)
