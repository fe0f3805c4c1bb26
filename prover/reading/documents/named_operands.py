"""Each name in an equation such as `ATE = ATT + bias` becomes a term, before it can pass for prose."""

import re
from collections.abc import Iterator
from itertools import takewhile

from prover.reading.documents import stance
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.page import ENDINGS, FORMULA, LINKING_WORDS, OPERATORS, STRONG, Page, name_of
from prover.reading.notation.spellings import CLOSERS
from prover.reading.notation.tokens import BLANKS, Token, shown

REACH = 1000  # characters from a use to its "where B = ..."
_WORDS = frozenset(["WORD", "TEXT", "END_TEXT"])
_IN_NAMES = _WORDS | {"NAME", "FAULT"}
_LONGEST_NAME = 6  # tokens
_Span = tuple[int, int]  # its first token, and its last


def mark_names(page: Page, glossary: Glossary) -> None:
    _Names(page, glossary).mark()


def _family(name: str) -> str:
    r"""The same for \mu_t(x) and \mu_1(X)."""
    return re.sub(r"^([^_^()]+)[^()]*\([^()]*\)$", r"\1(", name)


class _Names:
    def __init__(self, page: Page, glossary: Glossary) -> None:
        self.page, self.tokens, self.defined = page, page.tokens, page.defined
        self._effects = glossary.effects
        self._explained: dict[str, int] = {}  # the functions that are defined behind a "where", and there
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
            for key in (name, _family(name)):
                self.defined[key] = min(place, self.defined.get(key, place))

    def _definitions(self, sign: int) -> None:
        """A name that stands alone on one side, where the other is a quantity."""
        page, tokens = self.page, self.tokens
        left, right = page.previous(sign, BLANKS), page.next(sign, BLANKS)
        if tokens[left].type in _IN_NAMES and self._is_quantity(sign, 1):
            first = page.phrase(left)
            is_heading = page.rows[left] == page.rows[sign] or page.begins_row(first)
            written = page.written(first, left)
            is_effect = name_of(page.written(left, left)) in self._effects and not stance.is_naive(written)
            if is_heading and not is_effect and all(each.type in _WORDS for each in tokens[first:left]):
                self._define(written, tokens[sign].start)
                if "(" in written and "where" in stance.lead(page.text, tokens[first].start):
                    self._explained[_family(name_of(written))] = tokens[sign].start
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
            for token in tokens[verb + 1 : last + 1]:
                token.type = "GAP"
            tokens[verb].type, tokens[verb].value = "EQUALS", None

    def _operands(self, sign: int) -> Iterator[tuple[_Span, Token]]:
        """A name that faces a probability alone stays a name, since the sign may define it."""
        page, tokens, place = self.page, self.tokens, self.tokens[sign].start
        sides = [list(self._side(sign, step)) for step in (-1, 1)]
        has_term = any(tokens[first].type in STRONG for side in sides for first, _, _ in side)
        names = [[(first, last) for first, last, is_name in side if is_name] for side in sides]
        letters = (
            page.written(i, i).partition("_")[0] for side in sides for i, _, is_name in side if not is_name
        )
        is_random = not has_term and any(each.isupper() and page.knows(each) for each in letters)
        if is_random or not (all(sides) or page.begins_row(sign)):
            return
        if tokens[sign].type == "RELATION" and (has_term or not all(names)):
            return
        for first, last in (*names[0], *names[1]):
            written = page.written(first, last)
            family = _family(name_of(written))
            is_known = self.defined[family] < tokens[first - 1].start and not has_term
            is_known |= 0 < self._explained.get(family, 0) - place < REACH and "where" not in stance.lead(
                page.text, place
            )
            is_known = is_known and not (last < sign and stance.is_of_an_arm(stance.lead(page.text, place)))
            is_alone = sign in (page.previous(first, BLANKS), page.next(last, BLANKS))
            token = Token("TERM", tokens[first].start, tokens[last].end)
            fault = Token(
                "FAULT", token.start, token.end, f"{shown(written)} has no definition that can be put in here"
            )
            token.parts = [fault]
            if self._is_operated(first, last) or (is_alone and is_known):
                yield (first, last), token
            elif is_alone and sign < first < last:
                yield (first, last), fault

    def _is_operated(self, first: int, last: int) -> bool:
        """Unlike the label of `A - B (ATT)`, and the apposition of "the ATE P(y | do(x))"."""
        page, tokens = self.page, self.tokens
        before, after = page.previous(first, BLANKS), page.next(last, BLANKS)
        if tokens[before].type in CLOSERS and tokens[after].type in ENDINGS:
            follows = tokens[page.previous(before)].type in STRONG | ENDINGS | _IN_NAMES
            return tokens[before].type == "BRACE" or not follows
        is_label = (
            tokens[before - 1].type == "WORD" and tokens[before - 1].value.text.lower() not in LINKING_WORDS
        )
        touching = {tokens[first - 1].type, tokens[last + 1].type}
        is_factor = page.mode(first) != "text" and not touching.isdisjoint(FORMULA - ENDINGS - {*CLOSERS})
        is_factor |= "FAULT" in touching or (tokens[first - 1].type == "NUMBER" and not is_label)
        return is_factor or not (OPERATORS | {"BAR"}).isdisjoint((tokens[before].type, tokens[after].type))

    def _side(self, sign: int, step: int) -> Iterator[tuple[int, int, bool]]:
        """Outwards from a sign: the ends of each piece of a formula, and whether it is a name."""
        page, tokens, limit = self.page, self.tokens, self.tokens[sign].start + REACH
        index, depth, is_open = sign + step, 0, True  # whether an operand must follow
        while 1 < index < len(tokens) - 2:
            kind, near = tokens[index].type, range(index, index + step * _LONGEST_NAME, step)
            run = takewhile(lambda end: tokens[end].type in _IN_NAMES, near) if kind in _IN_NAMES else ()
            spans = [(min(index, end), max(index, end)) for end in run]
            names = [
                span
                for span in spans
                if self.defined.get(_family(name_of(page.written(*span))), limit) < limit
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
