"""The names that a text gives to quantities, found before anything in it is taken for prose."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from prover.reading.documents import stance
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.page import ENDINGS, FORMULA, LINKING_WORDS, OPERATORS, STRONG, Page
from prover.reading.documents.patterns import ROMAN
from prover.reading.documents.quantity_names import family_of, name_of, start_of_name
from prover.reading.notation.spellings import CLOSERS
from prover.reading.notation.tokens import BLANKS, Token

REACH = 1000  # characters from a use to its "where B = ..."
_WORDS = frozenset(["WORD", "TEXT", "END_TEXT"])
IN_NAMES = _WORDS | {"NAME", "FAULT"}
_LONGEST_NAME = 6  # tokens
# Some can be nothing but a name, where they stand alone in front of a sign.
_LABELS = (
    r"(\((?:(?<![\w}]\()(?P<alone>[IV]+)|(?<![\w)\]}]\()(?:\w{1,3}|\*+))\))(?P<sign>[ }$&]*:?=)?",
    r"((?P<alone>[TtFf](?:erm|actor))[ ~]\d\b)(?P<sign>[ }$&]*:?=)?",
)


class Piece(NamedTuple):
    """Of a formula: one token, or the several of a name."""

    first: int
    last: int
    is_name: bool = False


class DefinedNames:
    """Fills in `page.defined`."""

    def __init__(self, page: Page, glossary: Glossary) -> None:
        self.page, self.tokens, self.defined = page, page.tokens, page.defined
        self._behind_where: dict[str, tuple[str, int]] = {}  # by family: a function, and its place
        self.effects = glossary.effects
        self.defined |= dict.fromkeys(self.effects, 0)
        for name, formula, place in glossary.meanings:
            if formula.startswith("P("):  # unlike a unit's effect, which is a random variable
                self._define(name, place)
        for label, (_, end) in sorted(page.braced.items()):
            self._define(page.text[slice(*label)].replace("=:", ""), end)
        page.merge(dict(self._labels()))
        for index, token in enumerate(self.tokens):
            is_verb = token.type == "WORD" and token.value.text in ("denote", "be")
            if is_verb and self.has_quantity(index, 1):
                self._define(
                    stance.named(page.text, self.tokens[page.next(index, BLANKS)].start), token.start
                )
            elif token.type == "EQUALS":
                self._define_left(index)
                self._define_right(index)

    def name(self, piece: Piece) -> str:
        return name_of(self.page.written(piece.first, piece.last))

    def is_instance(self, name: str, place: int) -> bool:
        """As m(1, x) is of a "where m(t, x) = ..." that follows."""
        general, later = self._behind_where.get(family_of(name), (name, place))
        return general != name and 0 < later - place < REACH

    def has_quantity(self, sign: int, step: int) -> bool:
        return any(is_name or self.tokens[at].type in STRONG for at, _, is_name in self.side(sign, step))

    def side(self, sign: int, step: int) -> Iterator[Piece]:
        """Outwards from a sign."""
        page, tokens, limit = self.page, self.tokens, self.tokens[sign].start + REACH
        index, depth, is_open = sign + step, 0, True  # whether an operand must follow
        while 1 < index < len(tokens) - 2:
            if (kind := tokens[index].type) in BLANKS:
                index = (page.next if step > 0 else page.previous)(index, BLANKS)
                if is_open or tokens[index].type in OPERATORS:
                    continue
                return
            phrases = self._phrases(index, step) if kind in IN_NAMES else []
            names = [each for each in phrases if self.defined.get(family_of(self.name(each)), limit) < limit]
            depth += (deeper := step * ((kind in CLOSERS) - (kind in ENDINGS)))
            if names or (kind in FORMULA and depth >= 0):
                piece = names[-1]._replace(is_name=True) if names else Piece(index, index)
            elif phrases and is_open and page.written(index, index).lower() not in LINKING_WORDS:
                piece = phrases[-1]  # it may stand for a quantity that is not defined
                if tokens[piece.last + 1 if step > 0 else piece.first - 1].type not in OPERATORS:
                    return
            else:
                return
            yield piece
            index, is_open = piece.last + 1 if step > 0 else piece.first - 1, kind in OPERATORS or deeper > 0

    def _labels(self) -> Iterator[tuple[tuple[int, int], Token]]:
        """One token for each (I), (a) or Term 1 that names a quantity, and is no tag or item."""
        page, tokens, named = self.page, self.tokens, set(self.defined)
        labels = [found for pattern in _LABELS for found in page.find(pattern)]
        for found in (found for found in labels if found["sign"]):
            is_told = re.search(r"(?i)\b(?:let|where|define)\b", stance.lead(page.text, found.start()))
            named |= {name_of(found[1])} if is_told or found["alone"] else set()
        for found in (found for found in labels if name_of(found[1]) in named):
            first = bisect_right(tokens, found.start(1), key=lambda token: token.end)
            end = bisect_left(tokens, found.end(1), key=lambda token: token.start)
            if end - first < 2 or (tokens[first].start, tokens[end - 1].end) != found.span(1):
                continue
            is_item = page.begins_row(first) and tokens[page.next(end - 1)].type in STRONG
            if found["sign"] or (found["alone"] and not is_item and self._is_in_formula(first, end - 1)):
                yield (first, end - 1), page.undefined(*found.span(1))

    def _is_in_formula(self, first: int, last: int) -> bool:
        before, after = self.tokens[first - 1].type, self.tokens[last + 1].type
        follows_one = re.search(f"{ROMAN}$", self.page.written(first - 3, first - 1))
        return (
            bool(follows_one)
            or before in OPERATORS | {"SUM", "EQUALS"}
            or after in OPERATORS | {"PARENTHESIS", "EQUALS"}
        )

    def _phrases(self, index: int, step: int) -> list[Piece]:
        """What could be a name, the shortest first."""
        tokens, near = self.tokens, range(index, index + step * _LONGEST_NAME, step)
        spans = (sorted((index, end)) for end in takewhile(lambda end: tokens[end].type in IN_NAMES, near))
        return [Piece(a, b) for a, b in spans if tokens[a].type != "END_TEXT" and tokens[b].type != "TEXT"]

    def _define(self, written: str, place: int) -> None:
        name, reason = name_of(written), self.page.reasons.read(written)
        is_taken = self.page.knows(name) or name.lower() in LINKING_WORDS
        if name and not (is_taken or reason.rules or "probability" in reason.kinds):
            for key in (name, family_of(name)):
                self.defined[key] = min(place, self.defined.get(key, place))

    def _define_left(self, sign: int) -> None:
        page, tokens, last = self.page, self.tokens, self.page.previous(sign, BLANKS)
        if not (tokens[last].type in IN_NAMES and self.has_quantity(sign, 1)):
            return
        first = start_of_name(page, last)
        is_reason = page.rows[last] != page.rows[sign] and not page.begins_row(first)  # of the row above
        symbols = [
            i
            for i in range(first, last + 1)
            if tokens[i].type not in _WORDS or page.written(i, i) in self.defined
        ]
        if not (is_reason or symbols[1:]):
            self._define(written := page.written(first, last), tokens[sign].start)
            if "(" in written and "where" in stance.lead(page.text, tokens[first].start):
                self._behind_where[family_of(name_of(written))] = name_of(written), tokens[sign].start

    def _define_right(self, sign: int) -> None:
        tokens, first = self.tokens, self.page.next(sign, BLANKS)
        for last in range(first, first + 2):  # A = the true ATE
            if self.page.written(last, last) not in ("the", "true", "our", "causal"):
                break
            if any(self.name(each) in self.effects for each in self._phrases(last + 1, 1)):
                for token in tokens[first : last + 1]:
                    token.type = "GAP"
                return
        is_alone = tokens[first].type in IN_NAMES and tokens[first + 1].type not in FORMULA | IN_NAMES
        if is_alone and self.has_quantity(sign, -1):
            self._define(self.page.written(first, first), tokens[sign].start)
