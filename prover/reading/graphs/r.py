"""R, parsed and never run: ggdag's `dagify`, `dagitty`, bnlearn's `model2network`, and bare formulas."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from lark import Lark, Token, Tree

from prover.graphs.diagram import CausalDiagram
from prover.reading.graphs import bnlearn, dagitty
from prover.reading.graphs.sketch import MisreadError, Sketch, blanked, check_depth
from prover.syntax.parsers import load_parser, parse, start_of

_WORDS = {"NAME": "a name", "STRING": "a string", "NUMBER": "", "OPERATOR": "+", "MINUS": ""}
_FROM_STRING = {"dagitty": dagitty.read, "as.dagitty": dagitty.read, "model2network": bnlearn.read}
_SETTERS = {"latents": "latent", "exposures": "exposure", "outcomes": "outcome", "adjustedNodes": "adjusted"}
_NEVER_RUN = "this may change the graph, and R is never run: leave it out"
_CONTROL = re.compile(
    r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`\n]+`|#[^\n]*"""
    r"|((?<![\w.])(?:if|for|while|function|assign|eval|source)(?=\s*\()|[{\[]|%<>%|->)",
    re.DOTALL,
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_EQUALS = re.compile(r"\s*=")
_LAYOUT = re.compile(r"coordinates|coords|labels?|layout")
_QUESTIONS = re.compile(
    r"adjustmentSets|impliedConditionalIndependencies|instrumentalVariables|localTests|paths|simulateSEM"
    r"|dseparated|dconnected|parents|children|ancestors|descendants"
)
_DRAWING = re.compile(r"ggdag.*|tidy_dagitty|ggplot|plot|print|graphLayout|(?:geom|theme|scale)_.*|labs")


def read(text: str) -> CausalDiagram:
    for match in _CONTROL.finditer(text):
        if match[1]:
            message = (
                f"R is never run, so `{match[1]}` is not read: keep just the statements that make the graph"
            )
            raise MisreadError(message, match.start())
    script = parse(_parser(), text, words=_WORDS)
    found = [each for statement in script.children for each in _constructors(statement, None, 0)]
    if not found:
        return _from_formulas(script.children).finish()
    if found[1:]:
        raise MisreadError("this is a second graph, and a file can have only one", start_of(found[1][0]))
    [(call, user)] = found
    if user:
        raise MisreadError(_NEVER_RUN, start_of(user))
    graph = _dagify(call) if _function(call) == "dagify" else _from_string(call, text)
    variables, others = [], []
    for assignment in _assignments(script, text):
        if any(part is call for part in assignment.iter_subtrees()):
            variables.append(assignment.children[0])
        else:
            others.append(assignment)
    for assignment, variable in product(others, variables):
        graph = _after(assignment, graph, variable)
    return graph


@cache
def _parser() -> Lark:
    return load_parser("r")


def _constructors(part: Any, user: Any, depth: int) -> Iterator[tuple[Any, Any]]:
    """Each call that makes a graph, and anything but drawing that its result is handed to."""
    if isinstance(part, Token):
        return
    check_depth(depth, start_of(part))
    if _function(part) in ("dagify", *_FROM_STRING):
        yield part, user
    users = [part] if _is(part, "call") else part.children[2::2] if _is(part, "operation") else []
    user = user or next((other for other in users if not _DRAWING.fullmatch(_function(other))), None)
    for child in part.children:
        yield from _constructors(child, user, depth + 1)


def _assignments(parent: Any, text: str) -> Iterator[Any]:
    """All, as in `(g <- ...)` or `plot(g <- ...)`, in the order that R runs them. `f(g = ...)` is none."""
    for part in parent.children:
        if isinstance(part, Tree):
            yield from _assignments(part, text)
            if _is(part, "assignment") and not (_is(parent, "call") and _names_argument(part, text)):
                yield part


def _names_argument(assignment: Any, text: str) -> bool:
    target = assignment.children[0]
    return isinstance(target, Token) and bool(_EQUALS.match(text, target.end_pos or 0))


def _from_string(call: Any, text: str) -> CausalDiagram:
    strings = [part for part in _arguments(call) if not _keyword(part, _LAYOUT)]
    if len(strings) != 1 or not _is(strings[0], "STRING"):
        raise MisreadError(f"{_function(call)}() must be given the graph as one string", start_of(call))
    return _FROM_STRING[_function(call)](blanked(text[: start_of(strings[0]) + 1]) + _text(strings[0]))


def _dagify(call: Any) -> CausalDiagram:
    arguments = _arguments(call)
    graph = _from_formulas([part for part in arguments if not _is(part, "assignment")]).finish()
    for part in arguments:
        if _is(part, "assignment") and not _keyword(part, _LAYOUT):
            key, value = part.children
            if key not in ("exposure", "outcome", "latent"):
                raise MisreadError(
                    "dagify() takes exposure, outcome, latent, labels and coords", start_of(key)
                )
            graph = graph.marked(**{key: _names(value)})
    return graph


def _after(assignment: Any, graph: CausalDiagram, variable: Any) -> CausalDiagram:
    """In R, only an assignment can change the graph. `latents(g) <- "U"` replaces the marks that it had."""
    target, value = assignment.children
    setter = _function(target)
    if setter in _SETTERS and _arguments(target) == [variable]:
        return CausalDiagram.like(graph, {**graph.by_mark, _SETTERS[setter]: graph.mask(_names(value))})
    if _mentions(value, variable):
        harmless = isinstance(target, Token) and _only_uses(value, variable)
    else:
        harmless = setter not in _SETTERS and not _mentions(target, variable)
    if not (harmless or _LAYOUT.fullmatch(setter)):
        raise MisreadError(_NEVER_RUN, start_of(target))
    return graph


def _only_uses(value: Any, variable: Any) -> bool:
    """Whether it draws the graph or asks about it, and so makes no other."""
    steps = value.children[::2] if _is(value, "operation") else [value]
    return all(
        step == variable
        or (
            (_DRAWING.fullmatch(_function(step)) or _QUESTIONS.fullmatch(_function(step)))
            and all(_only_uses(part, variable) for part in _arguments(step) if _mentions(part, variable))
        )
        for step in steps
    )


def _from_formulas(formulas: list[Any]) -> Sketch:
    sketch = Sketch()
    for formula in formulas:
        if not (_is(formula, "formula") and _is(formula.children[0], "NAME")):
            raise MisreadError("expected a node and its causes, as in y ~ x + z", start_of(formula))
        sketch.nodes[child := _text(formula.children[0])] = None
        # Only y ~~ x + z is taken for bidirected edges: versions of ggdag differ on y ~ x + ~z.
        both = _is(right := formula.children[1], "tilde")
        for name in _causes(right.children[0] if both else right):
            sketch.nodes[name] = None
            sketch.join([name], [child], both=both)
    return sketch


def _causes(part: Any) -> Iterator[str]:
    if part == ".":
        raise MisreadError("in R, a dot stands for all other columns: name the causes", start_of(part))
    if _is(part, "NAME"):
        yield _text(part)
    elif _is(part, "group"):
        yield from _causes(part.children[0])
    elif _is(part, "operation") and {*part.children[1::2]} <= {"+", ":"}:
        for term in part.children[::2]:
            yield from _causes(term)
    elif _function(part) == "curved" and _arguments(part):
        yield from _causes(_arguments(part)[0])
    elif part != "1":  # y ~ 1 has no causes
        raise MisreadError(
            "expected names joined by +; a bidirected edge takes a formula of its own", start_of(part)
        )


def _names(value: Any) -> list[str]:
    parts = _arguments(value) if _function(value) in ("c", "list") else [] if value == "NULL" else [value]
    for part in parts:
        if not _is(part, "STRING"):
            raise MisreadError('expected names in quotes, as in "x" or c("x", "z")', start_of(part))
    return list(map(_text, parts))


def _is(part: Any, kind: str) -> bool:
    """Whether it is this rule or terminal of the grammar."""
    return bool(kind == (part.data if isinstance(part, Tree) else part.type))


def _function(part: Any) -> str:
    return str(part.children[0].rpartition(":")[2]) if _is(part, "call") else ""


def _arguments(call: Any) -> list[Any]:
    return list(call.children[1:])


def _keyword(part: Any, keys: re.Pattern[str]) -> bool:
    return _is(part, "assignment") and bool(keys.fullmatch(str(part.children[0])))


def _mentions(part: Any, variable: Any) -> bool:
    """With or without backticks."""
    spellings = variable, str(variable).strip("`"), f"`{variable}`"
    return part in spellings or (isinstance(part, Tree) and any(part.scan_values(spellings.__contains__)))


def _text(token: Token) -> str:
    if token.type == "NAME":
        return token.strip("`")

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        if code.isalnum() and code not in _ESCAPES:
            message = f"the escape {escape[0]} is not read: write the character itself"
            raise MisreadError(message, start_of(token) + 1 + escape.start())
        return _ESCAPES.get(code, code)

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", character, token[1:-1])
