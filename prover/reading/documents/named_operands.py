"""Each name in an equation such as `ATE = ATT + bias` becomes a term, before it can pass for prose."""

import re
from collections.abc import Iterator
from itertools import takewhile

from prover.reading.documents import stance
from prover.reading.documents.extents import is_label
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.page import (
    ENDINGS,
    FORMULA,
    LINKING_WORDS,
    NO_FACTORS,
    OPERATORS,
    STRONG,
    Page,
    family_of,
    name_of,
)
from prover.reading.notation.spellings import CLOSERS
from prover.reading.notation.tokens import BLANKS, Token, shown

REACH = 1000  # characters from a use to its "where B = ..."
_WORDS = frozenset(["WORD", "TEXT", "END_TEXT"])
_IN_NAMES = _WORDS | {"NAME", "FAULT"}
_LONGEST_NAME = 6  # tokens
_Span = tuple[int, int]  # its first token, and its last
_Piece = tuple[int, int, bool]  # of a formula: its span, and whether it is a name


def mark_names(page: Page, glossary: Glossary) -> None:
    _Names(page, glossary).mark()


class _Names:
    def __init__(self, page: Page, glossary: Glossary) -> None:
        self.page, self.tokens, self.defined = page, page.tokens, page.defined
        self._explained: dict[
            str, tuple[str, int]
        ] = {}  # by family: the function behind a "where", and there
        self.defined |= dict.fromkeys(glossary.effects, 0)
        for label, (_, end) in sorted(page.braced.items()):
            self._define(page.text[slice(*label)].replace("=:", ""), end)

    def mark(self) -> None:
        page, tokens = self.page, self.tokens
        for index, token in enumerate(tokens):
            if token.type == "EQUALS":
                self._definitions(index)
            elif (
                token.type == "WORD" and token.value.text in ("denote", "be") and self._is_quantity(index, 1)
            ):
                self._define(stance.named(page.text, tokens[page.next(index, BLANKS)].start), token.start)
        merged: dict[_Span, Token] = {}
        for index, token in enumerate(tokens) if self.defined else ():
            if token.type == "WORD" and token.value.text in ("is", "equals", "coincides"):
                self._equate(index)
            elif token.type == "BULLET" and self._is_summand(index):
                token.type = "SIGN"
        for index, token in enumerate(tokens) if self.defined else ():
            if token.type in ("EQUALS", "RELATION"):
                merged |= dict(self._operands(index))
        page.merge(merged)

    def _define(self, written: str, place: int) -> None:
        name, reason = name_of(written), self.page.reasons.read(written)
        is_taken = self.page.knows(name) or name.lower() in LINKING_WORDS
        if name and not (is_taken or reason.rules or "probability" in reason.kinds):
            for key in (name, family_of(name)):
                self.defined[key] = min(place, self.defined.get(key, place))

    def _definitions(self, sign: int) -> None:
        """A name that stands alone on one side, where the other is a quantity."""
        page, tokens = self.page, self.tokens
        left, right = page.previous(sign, BLANKS), page.next(sign, BLANKS)
        if tokens[left].type in _IN_NAMES and self._is_quantity(sign, 1):
            first = page.phrase(left)
            is_heading = page.rows[left] == page.rows[sign] or page.begins_row(first)
            written = page.written(first, left)
            if is_heading and all(each.type in _WORDS for each in tokens[first:left]):
                self._define(written, tokens[sign].start)
                if "(" in written and "where" in stance.lead(page.text, tokens[first].start):
                    self._explained[family_of(name_of(written))] = name_of(written), tokens[sign].start
        if page.begins_row(left - 2) and re.fullmatch(r"\([IV]+\)", page.written(left - 2, left)):
            self._define(page.written(left - 2, left), tokens[sign].start)
        is_alone = tokens[right].type in _IN_NAMES and tokens[right + 1].type not in FORMULA | _IN_NAMES
        if is_alone and self._is_quantity(sign, -1):
            self._define(page.written(right, right), tokens[sign].start)

    def _is_quantity(self, sign: int, step: int) -> bool:
        return any(
            is_name or self.tokens[first].type in STRONG for first, _, is_name in self._side(sign, step)
        )

    def _is_summand(self, bullet: int) -> bool:
        """As is an indented `+ bias` under a side, unlike a list that explains the names."""
        page, sign, pieces = self.page, self.page.written(bullet, bullet), list(self._side(bullet, 1))
        above = page.previous(bullet, BLANKS)
        is_under = page.rows[above] == page.rows[bullet] - 1 and not self.tokens[bullet - 1].value
        if not (sign in "+-" and is_under and page.column(bullet) and pieces and pieces[0][2]):
            return False
        last, after = (self.tokens[pieces[-1][1] + offset].type for offset in (0, 1))
        ends = after in BLANKS or (sign == "+" and (last in CLOSERS or after == "STOP"))
        return ends and self._is_quantity(bullet, -1)

    def _equate(self, verb: int) -> None:
        """In "the ATE equals the ATT", the words between the names become a sign."""
        page, tokens, last = self.page, self.tokens, verb

        def is_named(index: int, step: int) -> bool:
            return next(self._side(index, step), (0, 0, False))[2]

        while tokens[last + 1].type == "WORD" and not is_named(last, 1) and last < verb + 6:
            last += 1
        words = page.written(verb, last).removesuffix(" the")
        if is_named(verb, -1) and is_named(last, 1) and stance.is_sign(words):
            if stance.is_object(stance.lead(page.text, tokens[list(self._side(verb, -1))[-1][0]].start)):
                return
            for token in tokens[verb + 1 : last + 1]:
                token.type = "GAP"
            tokens[verb].type, tokens[verb].value = "EQUALS", None

    def _operands(self, sign: int) -> Iterator[tuple[_Span, Token]]:
        page, tokens = self.page, self.tokens
        sides = [self._trimmed(list(self._side(sign, step)), step) for step in (-1, 1)]
        others = [first for side in sides for first, _, is_name in side if not is_name]
        has_term = any(tokens[index].type in STRONG for index in others)
        letters = (page.written(index, index).partition("_")[0] for index in others)
        if not has_term and any(each.isupper() and page.knows(each) for each in letters):
            return  # it equates random variables
        if tokens[sign].type == "RELATION" and (
            has_term or not all(any(p[2] for p in side) for side in sides)
        ):
            return
        for side in sides if all(sides) or page.begins_row(sign) else ():
            is_compound = sum(tokens[first].type not in {*CLOSERS, *ENDINGS} for first, _, _ in side) > 1
            for first, last, is_name in side:
                if not is_name or self._is_label(first, last):
                    continue
                start, end = tokens[first].start, tokens[last].end
                message = f"{shown(page.text[start:end])} has no definition that can be put in here"
                term, fault = Token("TERM", start, end), Token("FAULT", start, end, message)
                term.parts = [fault]
                if (
                    is_compound
                    or (first, last) != side[0][:2]
                    or self._is_used(first, last, sign, has_term=has_term)
                ):
                    yield (first, last), term
                elif sign < first < last:
                    yield (first, last), fault

    def _is_used(self, first: int, last: int, sign: int, *, has_term: bool) -> bool:
        """Of a name that is a whole side. One that faces a probability stays: the sign may define it."""
        place, name = self.tokens[sign].start, name_of(self.page.written(first, last))
        lead, (general, later) = (
            stance.lead(self.page.text, place),
            self._explained.get(family_of(name), ("", 0)),
        )
        if general != name and 0 < later - place < REACH and "where" not in lead:
            return True
        is_known = not has_term and self.defined[family_of(name)] < self.tokens[first - 1].start
        return is_known and not (last < sign and stance.is_of_an_arm(lead))

    def _is_label(self, first: int, last: int) -> bool:
        """As in `A - B (ATT)` and `(I) A = B`."""
        page, tokens = self.page, self.tokens
        opener, closer = page.previous(first), page.next(last)
        is_bracketed = tokens[opener].type in CLOSERS.keys() - {"BRACE"} and tokens[closer].type in ENDINGS
        before, after = tokens[page.previous(opener)].type, tokens[page.next(closer)].type
        if page.begins_row(opener) and after in STRONG | {"EQUALS"}:
            return is_bracketed and (
                after in STRONG or self.defined.get(page.written(first, last), 0) > tokens[last].end
            )
        return (
            is_bracketed and before in STRONG | ENDINGS | _IN_NAMES and (before, after) != ("WORD", "EQUALS")
        )

    def _trimmed(self, side: list[_Piece], step: int) -> list[_Piece]:
        """Without an end that is part of the prose: "Step 2 Q", "Part B - A", "A - bias comes later"."""
        page, tokens = self.page, self.tokens
        if not side[1:] or page.mode(side[-1][0]) != "text":
            return side
        (inner, _, is_factor), (first, last, is_name) = side[-2:]
        beyond = last + 1 if step > 0 else first - 1
        word = page.written(beyond, beyond)
        if tokens[beyond].type != "WORD" or word.lower() in LINKING_WORDS | NO_FACTORS:
            return (
                side[:-1]
                if step < 0 and is_name and word.lower() == "the" and tokens[inner].type in STRONG
                else side
            )
        if not is_name:
            return (
                side[:-1] if step < 0 and tokens[first].type == "NUMBER" and is_label(page, first) else side
            )
        is_dash = tokens[inner].type == "SIGN" and tokens[inner].value < 0
        is_heading = word.istitle() and page.begins_row(beyond) and not word.endswith(("ly", "ing"))
        if is_dash and (step > 0 or is_heading):
            return side[:-2]
        return side if is_factor or tokens[inner].type in OPERATORS | {"NUMBER", "SUM"} else side[:-1]

    def _side(self, sign: int, step: int) -> Iterator[_Piece]:
        """Outwards from a sign."""
        page, tokens, limit = self.page, self.tokens, self.tokens[sign].start + REACH
        index, depth, is_open = sign + step, 0, True  # whether an operand must follow
        while 1 < index < len(tokens) - 2:
            kind, near = tokens[index].type, range(index, index + step * _LONGEST_NAME, step)
            run = takewhile(lambda end: tokens[end].type in _IN_NAMES, near) if kind in _IN_NAMES else ()
            spans = [(min(index, end), max(index, end)) for end in run]
            spans = [(a, b) for a, b in spans if tokens[a].type != "END_TEXT" and tokens[b].type != "TEXT"]
            names = [
                span
                for span in spans
                if self.defined.get(family_of(name_of(page.written(*span))), limit) < limit
            ]
            depth += (deeper := step * ((kind in CLOSERS) - (kind in ENDINGS)))
            if kind in BLANKS:
                index = (page.next if step > 0 else page.previous)(index, BLANKS)
                if is_open or tokens[index].type in OPERATORS:
                    continue
                return
            if names or (kind in FORMULA and depth >= 0):
                first, last = names[-1] if names else (index, index)
            elif spans and is_open and page.written(index, index).lower() not in LINKING_WORDS:
                first, last = spans[-1]  # it may stand for a quantity that is not defined
                if tokens[(first, last)[step > 0] + step].type not in OPERATORS:
                    return
            else:
                return
            yield first, last, bool(names)
            index, is_open = (first, last)[step > 0] + step, kind in OPERATORS or deeper > 0
