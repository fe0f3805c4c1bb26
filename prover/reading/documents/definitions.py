r"""Named quantities, put in where they are used: ATE, \pi, e(X), \mu_1(x), and the \delta of E[\delta]."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from prover.limits import MAX_DEFINED, MAX_DEFINITION_DEPTH
from prover.reading.documents.blocks import Stretch
from prover.reading.documents.defined_names import REACH
from prover.reading.documents.equalities import Link
from prover.reading.documents.extents import Formula
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.page import Page
from prover.reading.documents.patterns import ACCENTED
from prover.reading.documents.quantity_names import family_of, name_of
from prover.reading.documents.rewritten import Piece, Rewritten
from prover.reading.notation.spellings import FUNCTIONS
from prover.reading.notation.tokens import Unreadable, shown

_HEAD = re.compile(
    rf"(?:{ACCENTED}|"
    r"\\(?:text[a-z]*|math[a-z]+|operatorname)\s*\{\w+\}|\\[a-zA-Z]+|(?<![_^])[^\W\d_][^\W_]*)"
    r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-z]+|\d+|[a-z]{2,}\b|[\w*]))*"
)
_ARGUMENTS = re.compile(r"\s*(?:\\left|\\[bB]igg?l?)?[(\[](?:(?!\\mid)[^][()|=])*[)\]]")
_TERM_OPENS = re.compile(r"\s*(?:[(\[](?!\d)|\\left|\\[bB]ig)")


class _Name(NamedTuple):
    letter: str
    scripts: list[str]  # but for a unit's index
    arguments: list[str]
    per_unit: bool

    @classmethod
    def of(cls, name: str) -> "_Name":
        head, listed, *_ = *re.split(r"[(\[]", name, maxsplit=1), ""
        letter, *scripts = re.split("[_^]", head)
        letter += "[" * name.endswith("]")  # P[x] may be a score beside a probability P(x)
        arguments = [each.removesuffix("_i") for each in listed[:-1].split(",") if each]
        return cls(letter, [each for each in scripts if each != "i"], arguments, "i" in scripts)

    def family(self) -> str:
        """Its letter, if it may have a parameter. Q_1 stands for nothing else, and so is kept apart."""
        parts = self.scripts + self.arguments
        return self.letter if any(map(str.isalpha, parts)) else "_".join([self.letter, *parts])


class Definitions(dict[str, Formula]):
    """Those in force, by name. `links` may hold later ones, which serve a use just before them."""

    def __init__(self, page: Page, links: Sequence[Link], glossary: Glossary) -> None:
        self._page, self._glossary = page, glossary
        self._all: dict[str, dict[str, list[Formula]]] = defaultdict(dict)  # by family, then by name
        self.used: dict[str, tuple[int, str]] = {}  # in the last formula: where, and as what if in words
        self.ever_used: set[int] = set()  # their places
        self._functions: set[str] = set()  # a d(w) that is defined is no potential outcome of D
        self.shadows = False  # whether some name, such as p(x), would otherwise read as a term
        self._braces: dict[str, list[tuple[str, Stretch]]] = {}  # by letter: the label, and what it names
        for label, part in sorted(page.braced.items()):
            if (name := name_of(page.text[slice(*label)]).removeprefix("=:")) in page.defined:
                self._braces.setdefault(_Name.of(name).letter, []).append((name, part))
        for left, _, right, name in links:
            if name and (formula := left or right):
                self.expect(name, formula)

    def expect(self, name: str, formula: Formula) -> None:
        defined = _Name.of(name)
        self._all[defined.family()].setdefault(name, []).append(formula)
        if formula.strong and defined.arguments and defined.letter.islower():
            self._functions.add(defined.letter)
            self.shadows |= self._page.knows(defined.letter)

    def put_in(self, formula: Formula) -> Rewritten | None:
        """Its text, with each definition in brackets. None if it uses none."""
        start, text = formula.start, self.text(formula)
        side, self.used = Rewritten(text), {}
        own = tuple(name for name, each in self.items() if each is formula)
        side.become(self._pieces(text, start, own))
        return side if side.text != text else None

    def instance(self, name: str, at: int) -> str:
        """What earlier definitions make of `name`, as that of e(x) does of e(1) and of 1-e(x)."""
        self.used = {}
        body = self._body(name, at, (), reach=0)
        if not body and re.search("[-+/]", name):
            body = self._joined(name, at, ())
        return body if self.used else ""

    def expanded(self, text: str, at: int) -> str:
        """With the definitions put in, unless one is made later: what was in force at `at` may be gone."""
        self.used = {}
        with suppress(Unreadable):
            whole = self._joined(text, at, ())
            if all(place < at or in_words for place, in_words in self.used.values()):
                return whole
        return text

    def _joined(self, text: str, at: int, around: tuple[str, ...]) -> str:
        return "".join(piece for piece, _ in self._pieces(text, at, around))

    def _pieces(self, text: str, at: int, around: tuple[str, ...]) -> Iterator[Piece]:
        if len(around) > MAX_DEFINITION_DEPTH:
            raise Unreadable(f"its definitions are nested more than {MAX_DEFINITION_DEPTH} deep", at)
        done = size = 0
        for start, end in sorted([*_uses(text), *self._factors(text)], key=lambda span: (span[0], -span[1])):
            if start >= done and (body := self._body(name_of(text[start:end]), at, around)):
                if (size := size + len(body)) > MAX_DEFINED:
                    raise Unreadable(f"its definitions come to more than {MAX_DEFINED:,} characters", at)
                yield from ((text[done:start], done), (f" ({body}) ", start))
                done = end
        yield text[done:], done

    def _factors(self, text: str) -> Iterator[tuple[int, int]]:
        """The W of E[WY], where each letter is a node or has a definition."""
        knows = self._page.knows
        for run in re.finditer(r"(?<![\w\\{])[A-Z]{2,3}\b", text):
            if not (knows(run[0]) or run[0] in self._all) and all(knows(c) or c in self._all for c in run[0]):
                yield from ((at, at + 1) for at in range(*run.span()))

    def _body(self, name: str, at: int, around: tuple[str, ...], reach: int = REACH) -> str:
        use = _Name.of(name)
        for each, text, place, in_words in (
            () if self._is_variable(name, use) else self._known(use, at, reach)
        ):
            if each not in around and (body := self._applied(text, _Name.of(each), use, at)):
                self.used[each] = place, text * in_words
                self.ever_used.add(place)
                return self._joined(body, at, (*around, each))
        return ""

    def _known(self, use: _Name, at: int, reach: int) -> Iterator[tuple[str, str, int, bool]]:
        """The definitions of its letter, the likeliest first: name, text, place, and whether in words."""
        known = self._all.get(use.family(), {}) | self._all.get(use.letter, {})
        for each in sorted(known, key=lambda each: (each not in self, _Name.of(each) != use)):
            later = (f for f in known[each] if 0 < f.start - at < reach and self._serves_earlier(each, f))
            formula = self.get(each) or next(later, None)
            # The \tau_i of one unit is not the mean that is called \tau.
            if formula and (not formula.strong or use.per_unit == _Name.of(each).per_unit):
                yield each, self.text(formula), formula.start, False
        for each, text, place in self._glossary.meanings if reach else ():
            if _Name.of(each).letter == use.letter:
                yield each, text, place, True
        for each, (start, end) in reversed(self._braces.get(use.letter, ())):
            if end < at:
                yield each, self._page.text[start:end], start, False

    def _serves_earlier(self, name: str, formula: Formula) -> bool:
        """A later formula for the ATE is most often a claim about it."""
        is_usual = name in self._glossary.effects and self._glossary.treatment
        return not is_usual or "where" in self._page.text[max(0, formula.start - 80) : formula.start]

    def _is_variable(self, name: str, use: _Name) -> bool:
        """Y_i, Y_1 and Y(x) are the graph's, whatever is said to equal them. Y^* may be defined."""
        knows = self._page.knows
        if use.arguments and use.letter in self._functions:
            return False
        in_a_world = any(re.match(r"\d|obs", script) or knows(script) for script in use.scripts)
        return knows(name) or (knows(use.letter) and bool(use.arguments or in_a_world or not use.scripts))

    def _applied(self, body: str, defined: _Name, use: _Name, at: int) -> str:
        """With the use's values for the parameters; empty if it is no use of this definition."""
        if (len(use.scripts), len(use.arguments)) != (len(defined.scripts), len(defined.arguments)):
            return ""
        pairs = zip(defined.scripts + defined.arguments, use.scripts + use.arguments, strict=True)
        values = {parameter: value for parameter, value in pairs if parameter != value}
        if not (values and defined.letter):
            return "" if values else body
        if not all(re.fullmatch("[a-z]" if p in defined.scripts else "[a-zA-Z]", p) for p in values):
            return ""
        body = re.sub(r"\\(?:math(?:bf|it)|bm|boldsymbol)\s*\{(\w)\}", r" \1", body)
        written = re.findall(r"(?<![a-zA-Z\\])([a-zA-Z])(?![a-zA-Z]|(?:_i|_\{i\})?\s*=)", body)
        # As in e(x) = P(T=1 | X).
        values = {p if p in written else p.swapcase(): value for p, value in values.items()}
        letters = rf"(?<![a-zA-Z\\])([{''.join(values)}])(?:_i|_\{{i\}})?(?![\w']|\s*=)"
        if {*re.findall(letters, body)} != values.keys():
            return ""
        indices = {*re.findall(r"\w'*", "".join(re.findall(r"(?:sum|[Σ∑E])\W*_(\{.*?\}|\w'*)", body)))}
        if clash := indices & {*values, *values.values()}:
            raise Unreadable(f"{shown(min(clash))} is also a dummy in the definition that is used", at)

        def value(found: re.Match[str]) -> str:
            label, new = found[1] or f"{found[2]}=" * self._page.knows(found[2]), values[found[2]]
            names_its_node = self._page.knows(new.rstrip("'")) and label[:1].lower() == new[0].lower()
            return new if names_its_node else label + new

        return re.sub(rf"(\b\w+(?:_\{{i\}})?\s*=\s*)?{letters}", value, body)

    def text(self, formula: Formula) -> str:
        """With blanks for a reason or a row's end in its midst, and one word for a name of several."""
        tokens, text = self._page.tokens, self._page.text
        parts, end = list[str](), formula.start
        for before, index in zip([formula.first - 1, *formula.indices], formula.indices, strict=False):
            start = end if index == before + 1 else max(end, tokens[index].start)
            own = text[start : tokens[index].end]
            name = name_of(own)
            is_phrase = re.search('[ "]', own.strip()) and family_of(name) in self._page.defined
            parts += " " * (start - end), name.rjust(len(own)) if is_phrase else own
            end = max(start, tokens[index].end)
        return _balanced("".join(parts))


def _balanced(text: str) -> str:
    r"""With blanks for the ends of a group that holds more than this formula, as \boxed{A = B} does."""
    opened, unmatched = list[tuple[int, int]](), list[tuple[int, int]]()
    for found in re.finditer(r"\\[{}]|(?:\\[a-z]+)?(\{)|(\})", text):
        if found[1]:
            opened.append(found.span())
        elif found[2] and opened:
            opened.pop()
        elif found[2]:
            unmatched.append(found.span())
    for start, end in opened + unmatched:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _uses(text: str) -> Iterator[tuple[int, int]]:
    r"""Each name, with and without the bracket behind it: that of \pi (1 - \pi) is a factor."""
    for head in _HEAD.finditer(text):
        if arguments := _ARGUMENTS.match(text, head.end()):
            yield head.start(), arguments.end()
        if not (name_of(head[0]) in FUNCTIONS and _TERM_OPENS.match(text, head.end())):
            yield head.span()
