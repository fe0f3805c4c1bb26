"""Edits to a graph's text. Statements that an edit does not concern stay as they were typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import filterfalse, product
from typing import NamedTuple

from lark import Lark, Token, UnexpectedInput

from prover.api.graph import as_diagram
from prover.errors import InputError
from prover.graphs.diagram import VALUED
from prover.reading.graphs.sketch import MisreadError, Sketch, check_braces, unquoted
from prover.syntax.graph_text import quoted, spelled
from prover.syntax.parsers import load_parser

Edge = tuple[str, str, str]  # a name, "->" or "<->", and a name
_COMMA = re.compile(r"[ \t]*,")


class Attribute(NamedTuple):
    key: str
    value: str | None
    text: str

    def sets(self, mark: str) -> bool:
        """A mark has many spellings, and the reader knows them."""
        return self.key == mark if self.key in VALUED else mark in as_diagram(f"X [{self.text}]").by_mark


class Part(NamedTuple):
    """One node or one edge, with the attributes that its statement gives it."""

    names: tuple[str, ...]
    arrow: str = ""
    attributes: tuple[Attribute, ...] = ()

    def is_edge(self, edge: Edge) -> bool:
        one, arrow, other = edge
        return self.arrow == arrow and self.names in ((one, other), (other, one))[: 1 + (arrow == "<->")]

    def without(self, unwanted: Callable[[Attribute], bool]) -> Part:
        return self._replace(attributes=tuple(filterfalse(unwanted, self.attributes)))

    def __str__(self) -> str:
        listed = ", ".join(attribute.text for attribute in self.attributes)
        return f" {self.arrow} ".join(map(spelled, self.names)) + f" [{listed}]" * bool(listed)


class Statement(NamedTuple):
    start: int
    end: int
    parts: list[Part]


class TypedGraph:
    """Text in the plain syntax, whether or not it has a cycle. Each edit returns a new one."""

    def __init__(self, text: str) -> None:
        try:
            self._reader = _Reader(text)
            self.text, self.statements = text, self._reader.statements()
        except (UnexpectedInput, MisreadError):
            raise InputError("the graph is not in the plain syntax", source="graph") from None
        self.parts = [part for statement in self.statements for part in statement.parts]
        self.names = dict.fromkeys(name for part in self.parts for name in part.names)

    def with_part(self, part: Part) -> TypedGraph:
        if (closing := self._reader.closing) is not None:
            return TypedGraph(f"{self.text[:closing].rstrip()}\n  {part}\n{self.text[closing:]}")
        head = self.text.rstrip()
        joint = "\n" if re.search("\n|#|//", head) else " " if head.endswith(";") else "; "
        return TypedGraph(f"{head}{joint}{part}" if head else str(part))

    def with_edge(self, edge: Edge) -> TypedGraph:
        """Its ends no longer need statements that only name them."""
        named = [Part((name,)) for name in edge[::2]]
        joined = self.with_part(Part(edge[::2], edge[1]))
        return joined._rewritten(lambda part: None if part in named else part)

    def without_edge(self, edge: Edge) -> TypedGraph:
        return self._rewritten(lambda part: None if part.is_edge(edge) else part)

    def with_arrow_reversed(self, tail: str, head: str) -> TypedGraph:
        def reverse(part: Part) -> Part:
            turned = part.without(lambda each: each.key == "dir")._replace(names=(head, tail))
            return turned if part.is_edge((tail, "->", head)) else part

        return self._rewritten(reverse)

    def without_node(self, name: str) -> TypedGraph:
        def remove(part: Part) -> Part | None:
            return None if name in part.names else part.without(lambda each: each[:2] == ("records", name))

        return self._rewritten(remove, gone=name)

    def without_attribute(self, name: str, mark: str) -> TypedGraph:
        def strip(part: Part) -> Part | None:
            stripped = part.without(lambda each: each.sets(mark)) if part.names == (name,) else part
            return stripped if stripped.attributes or stripped == part else None

        return self._rewritten(strip)

    def with_attribute(self, name: str, key: str, value: str | None = None) -> TypedGraph:
        """It joins the node's last statement of its own, if there is one."""
        text = f"{key}={value if value.isdecimal() else quoted(value)}" if value else key
        for start, end, parts in reversed(self.statements):
            if [part.names for part in parts] == [(name,)]:
                part = Part((name,), "", (*parts[0].attributes, Attribute(key, value, text)))
                return TypedGraph(f"{self.text[:start]}{part}{self.text[end:]}")
        return self.with_part(Part((name,), "", (Attribute(key, value, text),)))

    def renamed(self, old: str, new: str) -> TypedGraph:
        text = self.text
        for token in reversed(self._reader.mentions):
            if _name(token) == old:
                text = text[: token.start_pos] + spelled(new) + text[token.end_pos :]
        return TypedGraph(text)

    def _rewritten(self, change: Callable[[Part], Part | None], gone: str | None = None) -> TypedGraph:
        text = self.text
        for start, end, parts in reversed(self.statements):
            if comma := _COMMA.match(text, end):  # beside a node that is left alone, it could mean a group
                text = f"{text[: comma.end() - 1]};{text[comma.end() :]}"
            if (changed := list(filter(None, map(change, parts)))) == parts:
                continue
            before, after = text[:start], text[end:]
            if not changed:  # its separator goes too
                after = re.sub(r"^[ \t]*;?[ \t]*", "", after)
                if after[:1] in ("", "\n"):  # and, for the last on its line, the one before it
                    before = re.sub(r"[\n;,]?[ \t]*\Z", "", before)
            text = before + "; ".join(map(str, changed)) + after
        typed = TypedGraph(text.lstrip("\n"))
        for name in self.names:
            if name != gone and name not in typed.names:  # it stood only in what was removed
                typed = typed.with_part(Part((name,)))
        return typed


class _Reader:
    """The grammar has accepted the tokens, so this only has to find where each thing stands."""

    def __init__(self, text: str) -> None:
        check_braces(text)
        self.text, self._tokens = text, list(_tokens(text))[::-1]
        self.closing = self._tokens[0].start_pos if self._take("HEADER") else None  # the brace of dag { }
        self.mentions: list[Token] = []  # of nodes

    def _take(self, *kinds: str) -> Token | None:
        if not self._tokens or self._tokens[-1].type not in kinds:
            return None
        self._last = self._tokens.pop()
        return self._last

    def statements(self) -> list[Statement]:
        found = []
        while self._tokens and not self._take("RBRACE"):
            start = self._tokens[-1].start_pos or 0
            if [token.type for token in self._tokens[-2:-1]] == ["EQUAL"]:  # a setting, such as bb="0,0,1,1"
                del self._tokens[-3:]
            elif self._tokens[-1] == "graph" and self._tokens[-2:-1] == ["["]:  # a list of settings
                self._tokens.pop()
                self._attributes()
            else:
                parts = self._chain()
                found.append(Statement(start, self._last.end_pos or 0, parts))
        return found

    def _chain(self) -> list[Part]:
        inner: list[Part] = []
        ends, arrows = [self._end(inner)], []
        while arrow := self._take("ARROW"):
            arrows.append(arrow)
            ends.append(self._end(inner))
        attributes = self._attributes()
        if not arrows:
            return inner + [Part((name,), "", attributes) for name in ends[0]]
        sketch, both = Sketch(), any(each[:2] == ("dir", "both") for each in attributes)
        for before, sign, after in zip(ends, arrows, ends[1:], strict=False):
            sketch.arrow(before, "<->" if both else sign, after, None)
        edges = [*product(sketch.directed, ["->"]), *product(sketch.bidirected, ["<->"])]
        return inner + [Part(names, sign, attributes) for names, sign in edges]

    def _end(self, inner: list[Part]) -> list[str]:
        """The names at one end of an arrow. What a group says besides is added to `inner`."""
        if token := self._take("NAME", "QUOTED"):
            self.mentions.append(token)
            return [_name(token)]
        self._take("LBRACE")
        parts = [part for statement in self.statements() for part in statement.parts]
        inner += [part for part in parts if part.arrow or part.attributes]
        return list(dict.fromkeys(name for part in parts for name in part.names))

    def _attributes(self) -> tuple[Attribute, ...]:
        found = []
        if self._take("LSQB"):
            while key := self._take("NAME", "QUOTED"):
                value = self._take("EQUAL") and self._take("NAME", "QUOTED", "EXPONENT")
                text = self.text[key.start_pos : self._last.end_pos]
                found.append(Attribute(_name(key).lower(), value and _name(value), text))
                if value and found[-1].key == "records":
                    self.mentions.append(value)
            self._take("RSQB")
        return tuple(found)


@cache
def _parser() -> Lark:
    return load_parser("graph")


def _tokens(text: str) -> Iterator[Token]:
    """The grammar's own but for separators, with each run of plain edges taken apart."""
    parser = _parser().parse_interactive(text)
    tokens = parser.exhaust_lexer()
    parser.feed_token(Token("$END", ""))
    for token in tokens:
        if token.type == "EDGES":
            for match in re.finditer(r"(?P<NAME>[\w.]+)|(?P<ARROW><?->)", token):
                start, end = ((token.start_pos or 0) + offset for offset in match.span())
                yield Token(str(match.lastgroup), match[0], start, end_pos=end)
        elif token.type not in ("COMMA", "BREAK"):
            yield token


def _name(token: Token) -> str:
    return str(token) if token.type != "QUOTED" else unquoted(token) if token[0] == '"' else token[1:-1]
