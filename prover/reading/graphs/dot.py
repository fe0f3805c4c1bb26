"""Graphviz's DOT."""

import html
import re
from functools import cache
from itertools import product
from typing import Any

from lark import Lark, Token, Transformer

from prover.graphs.diagram import CausalDiagram, check_size
from prover.reading.graphs.drawings import Diagram, calls_hidden, has_two_heads, is_invisible
from prover.reading.graphs.sketch import (
    Attributes,
    MisreadError,
    check_braces,
    check_depth,
    check_edge_attributes,
    check_one_record,
    partially_directed,
    undirected,
    unquoted,
)
from prover.syntax.parsers import load_parser, parse

_WORDS = dict.fromkeys(("NAME", "QUOTED", "HTML"), "a name") | {"ARROW": "an arrow"}
_WORDS |= dict.fromkeys(("NODE", "EDGE", "GRAPH", "SUBGRAPH", "COLON"), "")


def read(text: str) -> CausalDiagram:
    check_braces(text)
    graph: CausalDiagram = parse(_parser(), text, words=_WORDS).finish()
    graph.positions = {name: (x, -y) for name, (x, y) in graph.positions.items()}
    return graph


@cache
def _parser() -> Lark:
    return load_parser("dot", transformer=_Builder())


class _Builder(Transformer[Token, Any]):
    """Runs inside the parser, so a graph past a limit is refused as soon as it gets there."""

    attribute = nodes = list

    def begin(self, parts: list[Any]) -> "_Drawing":
        return _Drawing(strict=bool(parts[0]))

    def draw(self, parts: list[Any]) -> Any:
        drawing, statement = parts
        drawing.draw(statement, [drawing.whole])
        return drawing

    def node(self, parts: list[Token]) -> Token:
        return parts[0]  # without its port

    def attributes(self, parts: list[Any]) -> Attributes:
        return _attributes(parts)


def _attributes(pairs: list[Any]) -> Attributes:
    check_one_record([value for key, value in pairs if key == "records"], None)
    found = {_text(key).lower(): value and _text(value) for key, value in pairs}
    if label := found.get("label"):
        found["label"] = " ".join(re.sub(r"\\[Nnlr]", " ", label).split())
    return found


def _text(token: Token) -> str:
    if token.type == "HTML":
        return html.unescape(re.sub("<[^>]*>", "", re.sub("(?i)<br[^>]*>", " ", token[1:-1]))).strip()
    return unquoted(token) if token.type == "QUOTED" else str(token)


class _Subgraph:
    """What a subgraph has so far. One with a name may be opened again."""

    def __init__(self) -> None:
        self.members: dict[str, None] = {}
        self.declared: list[str] = []
        self.defaults: dict[str, dict[str, str | None]] = {"graph": {}, "node": {}, "edge": {}}


def _defaults(around: list[_Subgraph], kind: str) -> Attributes:
    return {key: value for subgraph in around for key, value in subgraph.defaults[kind].items()}


class _Drawing:
    """In a `strict` graph, an edge that is named again is the same edge, with more attributes."""

    def __init__(self, strict: bool) -> None:
        self.strict, self.diagram, self.whole = strict, Diagram(), _Subgraph()
        self.subgraphs: dict[str, _Subgraph] = {}
        self.edges: dict[tuple[str, str, str], tuple[Token, dict[str, str | None]]] = {}

    def finish(self) -> CausalDiagram:
        for (tail, _, head), (arrow, look) in self.edges.items():
            self._join([tail], arrow, [head], look)
        return self.diagram.finish()

    def draw(self, statement: Any, around: list[_Subgraph]) -> None:
        """Defaults reach what is first named after them, in their subgraph."""
        (*parts, attributes), own = statement.children, around[-1]
        if statement.data == "setting":
            own.defaults["graph"] |= _attributes([statement.children])
        elif statement.data == "defaults":
            own.defaults[parts[0].lower()] |= attributes
        else:
            self._chain(parts[::2], parts[1::2], attributes or {}, around)

    def _chain(
        self, ends: list[Any], arrows: list[Token], attributes: Attributes, around: list[_Subgraph]
    ) -> None:
        for end in ends[1:-1]:
            if isinstance(end, list) and len(end) > 1:
                message = (
                    "a comma between two arrows is ambiguous: end an edge with ; or group nodes in braces"
                )
                raise MisreadError(message, end[0].end_pos)
        usual = _defaults(around, "edge")
        groups = [self._enter(end, around) for end in ends]
        if len(around) > 1:
            around[-1].members |= {node: None for group in groups for node in group}
        for before, arrow, after in zip(groups, arrows, groups[1:], strict=False):
            check_edge_attributes(attributes, arrow.start_pos)
            if self.strict:
                check_size(0, len(self.edges) + len(before) * len(after))
                for tail, head in product(before, after):
                    self.edges.setdefault((tail, str(arrow), head), (arrow, {**usual}))[1].update(attributes)
            else:
                self._join(before, arrow, after, {**usual, **attributes})
        if not arrows:
            around[-1].declared += groups[0]
            offset = ends[0][0].start_pos if isinstance(ends[0], list) else None
            for node in groups[0]:
                self.diagram.node(node, attributes, offset)

    def _enter(self, end: Any, around: list[_Subgraph]) -> list[str]:
        """Add one end of an edge, some names or a subgraph, and return its nodes."""
        if isinstance(end, list):
            nodes = list(map(_text, end))
            for node in nodes:
                if node not in self.diagram.looks:
                    self.diagram.node(node, _defaults(around, "node"))
            return nodes
        check_depth(len(around))
        header, *statements = end.children
        name = _text(header) if header else ""
        own = self.subgraphs.setdefault(name, _Subgraph()) if name else _Subgraph()
        for statement in statements:
            self.draw(statement, [*around, own])
        title = own.defaults["graph"].get("label") or name
        while own.declared and calls_hidden(title):
            self.diagram.node(own.declared.pop(), {"group": title})
        return list(own.members)

    def _join(self, before: list[str], arrow: Token, after: list[str], look: Attributes) -> None:
        if arrow == "--" and "dir" not in look and not is_invisible(look):
            raise undirected("-- marks an undirected edge, which", arrow.start_pos)
        if arrow in ("->", "--"):
            self.diagram.edge(before, after, look, arrow.start_pos)
        elif arrow == "<-":
            self.diagram.edge(after, before, look, arrow.start_pos)
        elif arrow != "<->":
            raise partially_directed(f"a graph with the edge {arrow}", arrow.start_pos)
        elif not (before and after):
            raise MisreadError("the arrow has an empty group at one end", arrow.start_pos)
        elif has_two_heads(look := {**look, "dir": "both"}):
            self.diagram.edge(before, after, look, arrow.start_pos)
        else:
            raise MisreadError("these attributes change the ends of <->: leave them out", arrow.start_pos)
