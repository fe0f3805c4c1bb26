"""The plain syntax, which is dagitty's with the `dag { }` optional."""

import re
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, Tree

from prover.errors import InputError
from prover.graphs.diagram import CausalDiagram, check_size
from prover.reading.graphs.drawings import ARROW, edge_ends, has_two_heads
from prover.reading.graphs.sketch import (
    Attributes,
    MisreadError,
    Sketch,
    check_braces,
    check_depth,
    check_edge_attributes,
    check_one_record,
    flag,
    partially_directed,
    unquoted,
    yes_or_no,
)
from prover.syntax.parsers import load_parser, parse

_WORDS = {"NAME": "a name", "QUOTED": "a name", "ARROW": "an arrow"}
_WORDS |= dict.fromkeys(("EDGES", "HEADER", "EQUAL", "EXPONENT", "COMMA", "BREAK"), "")
_SETTINGS = frozenset(("bb", "layout", "label", "title", "rankdir"))
_QUOTE_IT = 'put such a name in double quotes, as in "blood pressure"'
_NO_ATTRIBUTES: tuple[None, Attributes] = None, {}
_PLAIN_EDGE = re.compile(r"([\w.]+) ?(<?)-> ?([\w.]+)")


def read(text: str) -> CausalDiagram:
    check_braces(text)
    try:
        block: _Statements = parse(_parser(), text, words=_WORDS)
    except InputError as error:
        if re.search(r"but found `[-'’/(&%+]`", error.message):
            error.message += "; if it is part of a name, put the name in double quotes"
        elif "but found `*`" in error.message and re.search(r"\w\*", text):
            error.message += "; in place of a proxy Y*, mark its indicator: R [records=Y]"
        raise
    if block.headed:  # dagitty lets spaces part statements, but `U latent` is still a slip
        block.bare = [token for token in block.bare if len(token) > 1 and flag(token.lower()) == "latent"]
    if not (block.directed or block.bidirected) and len(set(block.bare)) < len(block.bare):
        raise MisreadError(
            "it has no arrow and repeats its names, like a table: an edge list needs the header from,to,"
            " and an adjacency matrix names along its top and down its side"
        )
    if block.bare:
        _refuse_strays(block)
    if "." in text:
        _refuse_full_stops(block, text)
    return block.finish()


@cache
def _parser() -> Lark:
    return load_parser("graph", transformer=_Builder())


class _Outline(NamedTuple):
    """A statement as its neighbours see it."""

    first: Any = None
    last: Any = None
    joins: list[str] | None = None  # the nodes, if it is an edge
    comma: Token | None = None
    ends_row: bool = True  # by ; or a line break


class _Statements(Sketch):
    def __init__(self, headed: bool) -> None:
        super().__init__()
        self.headed = headed
        self.bare: list[Token] = []  # statements that are only a name
        self.outlines = [_Outline()]

    def add(self, statement: Any, depth: int) -> list[str]:
        """Returns the nodes that it names."""
        if isinstance(statement, Token):  # a run of plain edges
            run: dict[str, None] = {}
            for tail, both, head in _PLAIN_EDGE.findall(statement):
                (self.bidirected if both else self.directed).append((tail, head))
                run[tail] = run[head] = None
            self.nodes |= run
            return list(run)
        if statement.data == "setting":
            _check_setting(*statement.children[::2])
            return []
        *parts, listed, _ = statement.children
        offset, attributes = listed or _NO_ATTRIBUTES
        if parts[::3] == ["graph"] and attributes and attributes.keys() <= _SETTINGS:
            return []
        named = before = self._enter(parts[0], depth)
        if len(parts) > 2:
            check_edge_attributes(attributes, offset)
            both = attributes.get("dir") == "both" and has_two_heads(attributes)
            if attributes and not both and edge_ends(attributes, offset) != ARROW:
                raise MisreadError("these attributes change the arrow: write it as ->, <- or <->", offset)
            for arrow, end in zip(parts[2::3], parts[3::3], strict=True):
                after = self._enter(end, depth)
                self.arrow(before, "<->" if both else arrow, after, arrow.start_pos, attributes.get("label"))
                named += after
                before = after
        elif attributes:
            for name in named:
                self.describe(name, _with_flags(attributes, offset), offset)
        elif not depth and isinstance(parts[0], Token):
            self.bare.append(parts[0])
        return named

    def _enter(self, end: Any, depth: int) -> list[str]:
        """Add one end of an edge, a name or a group with statements of its own, and return its nodes."""
        if isinstance(end, Token):
            self.nodes[name := _name(end)] = None
            return [name]
        check_depth(depth + 1)
        return list({name: None for statement in end.children for name in self.add(statement, depth + 1)})


class _Builder(Transformer[Token, _Statements]):
    """Runs inside the parser, so a graph past a limit is refused as soon as it gets there."""

    attribute = gap = list

    def begin(self, header: list[Token]) -> _Statements:
        if header and not header[0].lower().startswith("dag"):
            raise partially_directed(f"a {re.split('[^A-Za-z]', header[0])[0]}", header[0].start_pos)
        return _Statements(headed=bool(header))

    def add(self, parts: list[Any]) -> Any:
        block, statement = parts
        edges_before = len(block.directed) + len(block.bidirected)
        named = block.add(statement, 0)
        check_size(len(block.nodes), edges := len(block.directed) + len(block.bidirected))
        if isinstance(statement, Token):  # only the run's first edge can have a neighbour
            block.outlines.append(_Outline(statement, None, named[:2]))
        else:
            *_, last, (comma, end) = filter(None, statement.children)
            joins = named if edges > edges_before else None
            block.outlines.append(_Outline(statement.children[0], last, joins, comma, bool(end)))
        return block

    def attributes(self, pairs: list[Any]) -> tuple[int | None, Attributes]:
        offset = pairs[0][0].start_pos if pairs else None
        for key, value in pairs:
            if value and flag(key.lower()) == "latent" and yes_or_no(_name(value)) is False:
                message = f"{key}={value} is ambiguous, since dagitty makes the node latent all the same"
                raise MisreadError(f"{message}: write [latent], or leave it out", key.start_pos)
        check_one_record([value and _name(value) for key, value in pairs if key.lower() == "records"], offset)
        listed = {_name(key).lower(): value and _name(value) for key, value in pairs}
        # To dagitty, u=1 is the flag u.
        return offset, listed | {key: None for key in listed if flag(key) == "latent"}


def _check_setting(key: Token, value: Token) -> None:
    if flag(key.lower()) or flag(_name(value).lower()):
        raise MisreadError("a mark goes in brackets after its node, as in U [latent]", key.start_pos)
    if key not in _SETTINGS:
        raise MisreadError(f"expected an arrow such as -> after {key}, but found `=`", key.start_pos)


def _with_flags(attributes: Attributes, offset: int | None) -> Attributes:
    """To dagitty, e=1 is the flag e, and so is e=0."""
    short = [key for key, value in attributes.items() if value and len(key) == 1 and flag(key)]
    for key in short:
        if not yes_or_no(attributes[key]):
            message = f"{key}={attributes[key]} is ambiguous, since dagitty takes it for the mark {flag(key)}"
            raise MisreadError(f"{message}: write [{flag(key)}], or leave it out", offset)
    return {**attributes, **dict.fromkeys(short)}


def _is(part: Any, *terminals: str) -> bool:
    return isinstance(part, Token) and part.type in terminals


def _name(token: Token) -> str:
    if token.type != "QUOTED":
        return str(token)
    return unquoted(token) if token[0] == '"' else token[1:-1]


def _refuse_full_stops(block: _Statements, text: str) -> None:
    """`X -> Y; Z -> Y.` would make a second node, and the confounder would be lost."""
    for name in block.nodes:
        if name.endswith(".") and name[:-1] in block.nodes and f'"{name}"' not in text:
            message = f"the full stop makes {name} another node than {name[:-1]}"
            raise MisreadError(
                f'{message}: end statements with ;, or write "{name}"', max(text.find(name), 0)
            )


def _refuse_strays(block: _Statements) -> None:
    """Refuse a lone name that was surely meant as part of its neighbour: `blood pressure`, `Z -> X, Y`."""
    joined = {name for edge in (*block.directed, *block.bidirected) for name in edge}
    bare = {token.start_pos for token in block.bare}
    outlines = [*block.outlines, _Outline()]
    for before, this, after in zip(outlines, outlines[1:], outlines[2:], strict=False):
        if before.ends_row:
            before, has_edge, by_commas = _Outline(), False, False
        after = _Outline() if this.ends_row else after
        follows = before.joins and before.comma and not isinstance(before.last, tuple)  # no attributes
        has_edge |= bool(this.joins)
        by_commas |= bool(follows and this.joins and isinstance(before.last, Token))
        if not (isinstance(this.first, Token) and (start := this.first.start_pos) in bare):
            continue
        name, is_word = _name(this.first), this.first.type == "NAME"
        if (
            this.comma
            and not after.joins
            and isinstance(after.last, tuple)
            and "latent" in map(flag, after.last[1])
        ):
            message = f"a comma ends a statement, so {name} is not latent"
            raise MisreadError(
                f"{message}: group nodes in braces, as in {{U, V}} [latent], or write ;", start
            )
        if is_word and not this.comma and isinstance(after.first, Tree):
            raise MisreadError(f"{name} opens no kind of graph: write dag or digraph, or an arrow", start)
        touches = not before.comma and _is(before.last, "NAME")
        if is_word and (touches or (not this.comma and _is(after.first, "NAME", "EDGES"))):
            message = f"{name} is set apart from its neighbour by a space alone"
            if len(name) > 1 and flag(name.lower()):
                raise MisreadError(f"{message}: a mark goes in brackets, as in U [{name}]", start)
            raise MisreadError(f"{message}: write ; between statements, or {_QUOTE_IT}", start)
        # As in `X, Y, Z, X -> Y, Z -> X, Alone`.
        is_declared = name in joined and before.comma and not has_edge and after.comma
        is_tail = this.comma and after.joins and name not in after.joins and not is_declared
        if is_tail or (follows and (name in joined or not by_commas)):
            message = f"a comma ends a statement, so {name} is no part of the edge beside it"
            raise MisreadError(f"{message}: group nodes in braces, as in Z -> {{X, Y}}, or write ;", start)
