"""Mermaid flowcharts."""

import html
import re
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer

from prover.graphs.diagram import CausalDiagram, check_size
from prover.reading.graphs.drawings import Diagram, calls_hidden
from prover.reading.graphs.sketch import Attributes, MisreadError, arrowheads, check_depth, flag, undirected
from prover.syntax.parsers import load_parser, parse

_WORDS = {"ID": "a node", "LINK": "a link such as -->", "_BREAK": "the end of the line"}
_WORDS |= dict.fromkeys(("SUBGRAPH", "END", "STYLING", "IGNORED", "CLASS", "CAPTION", "$END"), "")
_WORDS["SHAPE"] = "a label in brackets"


def read(text: str) -> CausalDiagram:
    chart: _Chart = parse(_parser(), text + "\n", words=_WORDS)
    return chart.finish()


@cache
def _parser() -> Lark:
    return load_parser("mermaid", transformer=_Builder())


class _Link(NamedTuple):
    tail: str
    stroke: Token
    head: str
    label: str


class _Chart:
    """Styles may come before or after what they style, so they are applied last."""

    def __init__(self) -> None:
        self.diagram = Diagram()
        self.links: list[_Link] = []
        self.open: list[str] = []  # the titles of the subgraphs that have not ended
        self.subgraphs: set[str] = set()
        self.classes: list[tuple[str, str]] = []
        self.dashed: dict[str, set[str]] = {"style": set(), "classDef": set(), "linkStyle": set()}

    def finish(self) -> CausalDiagram:
        diagram = self.diagram
        edge_ids = {found[1] for link in self.links if (found := re.match(r"(\w+)@", link.stroke))}
        for other in self.subgraphs | (
            edge_ids - {end for link in self.links for end in (link.tail, link.head)}
        ):
            diagram.looks.pop(other, None)
        called = {spelling.casefold() for spelling in diagram.spellings()}
        for node, kind in self.classes:
            if kind in self.dashed["classDef"]:
                self.dashed["style"].add(node)
            meaning = _meaning(kind, called)
            if node in diagram.looks:
                diagram.node(node, meaning)
            elif node not in edge_ids and (calls_hidden(kind) or (meaning and node not in self.subgraphs)):
                raise MisreadError(f"the class {kind} is given to {node}, which is no node")
        for node in sorted(self.dashed["style"] - self.subgraphs - edge_ids - diagram.looks.keys()):
            if node.casefold() in called:
                raise MisreadError(f"a dashed outline is given to {node}, which is no node's id")
        for node in self.dashed["style"] & diagram.looks.keys():
            diagram.node(node, {"style": "dashed"})
        for number, link in enumerate(self.links):
            self._draw(link, not self.dashed["linkStyle"].isdisjoint((str(number), "default")))
        return diagram.finish()

    def _draw(self, link: _Link, dashed: bool) -> None:
        tail, stroke, head, label = link
        offset, sign = stroke.start_pos, re.sub(r"^\w+@", "", stroke)
        if sign.startswith("~"):
            return
        if tail in self.subgraphs or head in self.subgraphs:
            raise MisreadError("a link to or from a subgraph is ambiguous: link its nodes instead", offset)
        backward, forward = arrowheads(sign, offset)
        if "x" in (sign[0], sign[-1]):
            raise MisreadError(f"the link {sign} ends in a cross, which has no causal meaning", offset)
        dotted = sign.rstrip(">").endswith(".-")
        if not forward and (backward or not dotted):
            raise undirected(sign if sign == "--" else f"{sign} marks an undirected link, which", offset)
        # A dotted line with no arrowhead is how y0 draws a hidden common cause.
        way = "both" if backward or not forward else "forward"
        look = {"dir": way, "style": "dashed" * (dashed or dotted), "label": label}
        self.diagram.edge([tail], [head], look, offset)


class _Builder(Transformer[Token, _Chart]):
    chain = group = node = list

    def begin(self, parts: list[Any]) -> _Chart:
        return _Chart()

    def statement(self, parts: list[Any]) -> Any:
        chart, chain = parts
        groups, strokes, captions = chain[::3], chain[1::3], chain[2::3]
        for node, shape, kind in (node for group in groups for node in group):
            look = {"label": _label(shape)} if shape else {}
            if chart.open and not strokes:
                look["group"] = " ".join(chart.open)
            chart.diagram.node(str(node), look, node.start_pos)
            if kind:
                chart.classes.append((str(node), kind[3:]))
        for tails, stroke, caption, heads in zip(groups, strokes, captions, groups[1:], strict=False):
            check_size(0, len(chart.links) + len(tails) * len(heads))
            chart.links += [
                _Link(str(tail[0]), stroke, str(head[0]), str(caption or stroke))
                for tail in tails
                for head in heads
            ]
        return chart

    def command(self, parts: list[Any]) -> Any:
        chart, line = parts
        word, subject, rest = (*re.sub(r"\s*,\s*", ",", " ".join(line.split())).split(" ", 2), "", "")[:3]
        if word == "subgraph":
            chart.open.append(f"{subject} {rest}")
            check_depth(len(chart.open), line.start_pos)
            if not rest or "[" in line:
                chart.subgraphs.add(subject.partition("[")[0])
        elif word == "end":
            if not chart.open:
                raise MisreadError("this `end` closes no subgraph", line.start_pos)
            chart.open.pop()
        elif word == "class":
            kinds = rest.partition("%%")[0].strip()
            if " " in kinds:
                raise MisreadError("expected commas between nodes, as in class U,V latent", line.start_pos)
            chart.classes += product(subject.split(","), kinds.split(","))
        elif word in chart.dashed and re.search(r"stroke-dasharray ?: ?[0.]*[1-9]", rest):
            chart.dashed[word].update(subject.split(","))
        return chart


def _meaning(kind: str, called: set[str]) -> Attributes:
    """The attributes that a class stands for. It cannot hold records=X, and so has records_X."""
    word, (key, _, value) = kind.lower(), kind.partition("_")
    if word == "observed" or (len(word) > 1 and flag(word) and kind not in ("source", "target")):
        return {word: None}
    if key == "states" or (key == "records" and value.casefold() in called):
        return {key: value}
    return {"group": kind} if calls_hidden(kind) else {}


def _label(shape: str) -> str:
    if shape.startswith("@"):
        found = re.search(r'label:\s*("[^"]*"|[^,}]*)', shape)
        shape = found[1] if found else ""
    text = shape.split('"')[1].strip("`*") if '"' in shape else shape.lstrip("[({>/\\").rstrip("])}/\\")
    if re.fullmatch(r"\$\$.*\$\$", text):
        text = re.sub(r"\\(?:math|text)\w*|[${}\\]", "", text)
    text = " ".join(re.sub("<[^<>]*>", "", re.sub("(?i)<br ?/?>", " ", text)).split())
    return re.sub(r"#(\d{1,7}|[a-z]+);", _character, text)


def _character(entity: re.Match[str]) -> str:
    code = entity[1]
    return chr(min(int(code), 0x10FFFF)) if code.isdecimal() else html.unescape(f"&{code};")
