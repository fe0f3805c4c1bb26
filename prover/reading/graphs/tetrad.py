"""Tetrad's text format, which causal-learn prints too."""

import re

from prover.graphs.diagram import CausalDiagram
from prover.reading.graphs.sketch import MisreadError, Sketch, partially_directed, rows

_EDGE = re.compile(r"(?:\d+\.\s+)?(\S+)\s+([-<o]-[->o])\s+(\S+)(.*)")
_SCORES = ("Graph Attributes:", "Graph Node Attributes:")


def read(text: str) -> CausalDiagram:
    sketch, section = Sketch(), ""
    for row, offset in rows(text):
        if row.endswith(":"):
            if (section := row) not in ("Graph Nodes:", "Graph Edges:", *_SCORES):
                raise MisreadError("expected the section Graph Nodes: or Graph Edges:", offset)
        elif section == "Graph Nodes:":
            for name in filter(None, re.split(r"[;,\s]+", row)):
                if not (match := re.fullmatch(r"\(([^][()]+)\)|[^][()]+", name)):
                    raise MisreadError(f"{name} is neither a name nor a latent's, as in (U)", offset)
                sketch.nodes[match[1] or name] = None
                if match[1]:
                    sketch.mark(match[1], "latent")
        elif section not in _SCORES or _EDGE.match(row):
            _edge(sketch, row, offset)
    if "Graph Edges:" not in text:
        raise MisreadError("the section Graph Edges: is missing")
    return sketch.finish()


def _edge(sketch: Sketch, row: str, offset: int) -> None:
    if not (match := _EDGE.fullmatch(row)):
        raise MisreadError("expected an edge, as in 1. X --> Y", offset)
    one, sign, other, rest = (part.strip("() ") for part in match.groups())
    if sign == "---" or re.match(r"(?:dd|pd|nl|pl)\b", rest):  # those describe a PAG
        raise partially_directed(f"a graph with the edge {row}", offset)
    if rest:
        raise MisreadError("expected the end of the line after the edge", offset + match.start(4))
    sketch.check_known([one, other], offset)
    sketch.arrow([one], sign, [other], offset)
