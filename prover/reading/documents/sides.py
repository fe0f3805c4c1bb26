"""What stands on either side of a sign: a probability, numbers, a name, or the side of a row above."""

import re
from bisect import bisect_left

from prover.reading.documents.extents import Formula, find_formulas, is_label
from prover.reading.documents.page import (
    ENDINGS,
    FORMULA,
    LINKING_WORDS,
    OPERATORS,
    PROSE,
    ROW_ENDS,
    STRONG,
    Page,
)
from prover.reading.documents.quantity_names import name_of, start_of_name
from prover.reading.notation.spellings import GREEK, words
from prover.reading.notation.tokens import BLANKS

_NUMERIC = FORMULA - {"NAME", "FAULT", "DOTS", "BAR"} - STRONG
_DEFINING = ("where", "and", "let", "with", "so", "then")
_CARRYING = LINKING_WORDS - {"of", "on", "at", "in"} | words("this This which it")  # "..., which is = C"
_LIKE_A_PROBABILITY = re.compile(
    r"[(\[{].*(?:[|∣]|\\mid|do\W)|\\(?!pi|phi|psi)[PpE][A-Za-z]*(?:[{(]|[_^].*[(\[])|\\sum|[∑Σ]"
)


class Sides:
    def __init__(self, page: Page) -> None:
        self.page, self.tokens, self.formulas = page, page.tokens, find_formulas(page)
        self.starting = {formula.first: formula for formula in self.formulas}
        self.ending = {formula.last: formula for formula in self.formulas}

    def is_probability(self, formula: Formula) -> bool:
        """It is one, or looks like one in a notation that is not known."""
        if formula.strong:
            return True
        if all(self.tokens[index].type != "FAULT" for index in formula.indices):
            return False
        return bool(_LIKE_A_PROBABILITY.search(formula.written[:500]))

    def is_numeric(self, formula: Formula) -> bool:
        tokens = [self.tokens[index] for index in formula.indices]
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            is_between = before.type in {"NUMBER", *ENDINGS} and after.type in ("NUMBER", "PARENTHESIS")
            if token.type == "NAME" and token.value.text == "x" and is_between and not formula.strong:
                token.type = "TIMES"
        return all(token.type in _NUMERIC for token in tokens)

    def is_operated(self, formula: Formula) -> bool:
        return any(self.tokens[index].type in OPERATORS for index in formula.indices[1:])

    def is_name(self, formula: Formula) -> bool:
        """Such as Q, \\tau or \\pi(z): something being defined."""
        if self.is_probability(formula) or self.is_numeric(formula) or "frac" in formula.written:
            return False
        macro = re.match(r"\\([a-zA-Z]+)$", formula.written)
        return not macro or macro[1].lower() in GREEK

    def is_mistyped(self, formula: Formula) -> bool:
        r"""A letter with a bracket may have been meant for P, unlike \tau(x), e(x) or CATE(x)."""
        written = name_of(formula.written)
        found = re.match(r"\\([a-z]+)|[eα-ω]|[A-Z]{3}", written)
        return "(" in written and not (found and (not found[1] or found[1] in GREEK))

    def left(self, sign: int, carried: Formula | None) -> tuple[Formula | None, str]:
        """The formula in front of a sign, or else the words that stand in its place."""
        page, tokens = self.page, self.tokens
        before = page.previous(sign, BLANKS)
        formula = self.ending.get(before)
        if page.begins_row(sign):
            if formula and not formula.aside and page.begins_row(formula.first) and self.is_name(formula):
                return formula, ""
            if formula and formula.strong and not formula.aside:
                # "Consider P(y | do(x))" may open a chain; "Apply rule 2 to P(z | do(x))" interrupts one.
                fresh = carried is None or self._is_query(formula, carried)
                return (formula if fresh else carried), ""
            heading = page.written(first := start_of_name(page, before), before)
            if page.begins_row(first) and page.defined.get(name_of(heading), end := tokens[before].end) < end:
                return None, heading
            word = tokens[page.previous(before + 1, frozenset(["END_TEXT"]))]
            return carried, word.value.text if word.type == "WORD" and carried is None else ""
        if formula and (formula.strong or tokens[formula.first - 1].type not in PROSE):
            return formula, ""
        is_number = formula and self.is_numeric(formula)
        if formula and is_number and (self.is_in_remark(sign) or not is_label(page, formula.first)):
            return formula, ""  # so 0 = ..., \text{multiply by } 1 = ...
        is_applied = formula and tokens[formula.first].type in ("NAME", "FAULT") and formula.indices[3:]
        if formula and (is_applied or self.is_operated(formula) or self.is_probability(formula)):
            return formula, ""
        word = tokens[page.previous(before + 1, frozenset(["END_TEXT", "GAP"]))]
        name = page.text[word.start : word.end]
        if word.type in ("WORD", "NAME", "FAULT") and (
            name in page.defined or not re.fullmatch("R[123]", name)
        ):
            is_prose = word is not tokens[before] or bool(re.fullmatch(".[a-zà-ÿ]+", name))
            is_prose &= tokens[before - 1].type != "REMARK"  # as in (pi = P(T=1))
            is_prose &= not (carried and page.defined.get(name, carried.end) < carried.start)
            if carried and (name in _CARRYING or (is_prose and self._is_reason(carried, before))):
                return carried, ""
            return None, page.written(start_of_name(page, before), before)
        is_scripted = formula and formula.start == tokens[formula.first - 1].end
        is_apart = not (carried and page.rows[carried.last] == page.rows[sign])
        if is_scripted or (word.type == "END_REMARK" and is_apart):
            return None, page.written(start_of_name(page, before), before)  # \text{OR}_{C=0}, ACE(X → Y)
        return carried, ""

    def is_in_remark(self, sign: int) -> bool:
        r"""Whether it stands in a remark that has a row of an alignment to itself: `&\text{since } A = B`."""
        page, first = self.page, bisect_left(self.page.rows, self.page.rows[sign])
        is_loose = page.mode(sign) == "display" and self.tokens[sign - 1].value != "&"
        return is_loose and self.tokens[first + 1].value == "&" and self.tokens[first + 2].type == "TEXT"

    def _is_reason(self, side: Formula, last: int) -> bool:
        """Whether the words from a side to `last` are one phrase, as in `A = B by Bayes = C`."""
        if self.page.rows[side.last] != self.page.rows[last] or last - side.last > 60:
            return False
        return not any(
            token.type == "MATH"
            or token.value in (",", ".", ";")
            or (token.type == "WORD" and token.value.text in _DEFINING)
            for token in self.tokens[side.last + 1 : last]
        )

    def _is_query(self, formula: Formula, carried: Formula) -> bool:
        """Whether a formula that ends a sentence starts a new chain: the last one ended with a full stop."""
        stop = self.tokens[self.page.next(carried.last, frozenset(["GAP", "MATH", "TAG"]))]
        return (
            formula is carried
            or self.page.begins_row(formula.first)
            or (stop.type == "STOP" and stop.value == ".")
        )

    def right(self, sign: int) -> tuple[Formula | None, bool]:
        """The formula behind a sign, past any reason; or that the next row repeats the sign."""
        page, tokens = self.page, self.tokens
        index = page.next(sign, BLANKS)
        while True:
            token = tokens[index]
            if token.type == "REMARK":
                index = page.next(token.value, BLANKS)
            elif token.type == "TEXT":
                while tokens[index].type != "END_TEXT" and index < min(len(tokens) - 2, sign + 200):
                    index += 1
                index = page.next(index, BLANKS)
            elif token.type == "STOP" and token.value == ":":
                index = page.next(index, BLANKS)
            else:
                break
        if tokens[index].type == "EQUALS":
            return None, True
        if index in self.starting:
            return self.starting[index], False
        apart = tokens[sign + 1].type == "GAP" or (tokens[sign].type == "ARROW" and page.begins_row(sign))
        if apart and tokens[page.next(sign)].type in PROSE:  # `A =    rule 2`, then B
            passed = False  # a probability, which must not vanish if the next row has its own sign
            while tokens[index].type not in ROW_ENDS:
                passed |= tokens[index].type in STRONG
                index += 1
            index = page.next(index, BLANKS) if index < len(tokens) - 1 else index
            return self.starting.get(index), tokens[index].type == "EQUALS" and not passed
        return None, False
