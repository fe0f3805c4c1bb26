"""The Bayesian Interchange Format. Its graph is in the heads of the probability blocks."""

import re

from prover.graphs.diagram import CausalDiagram
from prover.reading.graphs.sketch import MisreadError, from_families

_NAME = r'"[^"\n]*"|[^\s,|(){}"]+'
_PARTS = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"|\bproperty\s[^;]*+'
    rf"|\bvariable\s+(?P<variable>{_NAME})|\bprobability\s*\((?P<family>[^()]*+)\)",
    re.DOTALL | re.IGNORECASE,
)


def read(text: str) -> CausalDiagram:
    variables, families = {}, []
    for match in _PARTS.finditer(text):
        if match["variable"]:
            variables[match["variable"].strip('"')] = match.start()
        elif match["family"] is not None:
            children, bar, _ = match["family"].partition("|")
            names = [name.strip('"') for name in re.findall(_NAME, match["family"])]
            if not names or (bar and len(re.findall(_NAME, children)) != 1):
                raise MisreadError("expected one node and its parents, as in ( y | x, z )", match.start())
            families.append((names[0], names[1:], match.start()))
    graph = from_families(families)
    for name, offset in variables.items():
        if name not in graph.index:
            raise MisreadError(f"{name} has no probability block, so its parents are not known", offset)
    return graph
