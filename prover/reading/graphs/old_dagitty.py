"""dagitty's text before version 2: the nodes, a blank line, then each node with its children."""

import re
from urllib.parse import unquote

from prover.graphs.diagram import CausalDiagram, NamedEdge, check_size
from prover.reading.graphs.sketch import MisreadError, Sketch, rows

_NODE = re.compile(r"(\S+)\s+([EOUA\d]+)(?:\s+@(\S+))?")


def read(text: str) -> CausalDiagram:
    blank = re.search(r"\S\s*?\n[^\S\n]*\n|\Z", text)
    assert blank
    sketch = Sketch()
    arrows: dict[NamedEdge, None] = {}
    for row, offset in rows(text):
        if offset <= blank.start():
            if not (match := _NODE.fullmatch(row)):
                raise MisreadError("expected a node with its mark (E, O, U, A or 1), as in X E @0,1", offset)
            sketch.nodes[name := unquote(match[1])] = None
            marks = dict.fromkeys(filter(str.isalpha, match[2].lower()))
            sketch.describe(name, {**marks, "pos": match[3] or ""})
            continue
        tail, *heads = [unquote(word) for word in row.split() if not word.startswith("@")] or [row]
        sketch.check_known([tail, *heads], offset)
        for head in heads:
            if (head, tail) in arrows:  # listed both ways
                del arrows[head, tail]
                sketch.join([tail], [head], both=True)
            else:
                arrows[tail, head] = None
        check_size(0, len(arrows))
    sketch.directed = list(arrows)
    return sketch.finish()
