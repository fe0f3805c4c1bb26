"""The equations that put numbers in for terms, or do arithmetic."""

import re
from collections import deque
from fractions import Fraction

from prover.kernel.expression import Addition, Expression, Number, Probability, Term, free
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.arithmetic import Stated, check_arithmetic, check_substitution
from prover.reading.documents.equalities import Link
from prover.reading.documents.extents import Formula, follows_sign
from prover.reading.documents.quantity_names import name_of
from prover.reading.documents.value_tables import tabulated
from prover.reading.documents.written import Finding
from prover.rewriting.subexpressions import subexpressions
from prover.rewriting.terms import expectation, has_actions


class Numbers:
    def __init__(self, account: Account) -> None:
        self.account, self.page, self.tokens, self.text = account, account.page, account.tokens, account.text
        self.stated, self._tabulated = Stated(account.symbols), deque(tabulated(account))
        self._rounded: Formula | None = None  # the last result, if it is not exact
        sides, rights = account.links.sides, {link.right for link in account.links.links}
        numbers = (f for f in sides.formulas if not f.strong and re.search(r"[.,]\d|%|\d/\d", f.written))
        self._unjoined = deque(
            f for f in numbers if f not in rights and sides.is_numeric(f) and not self.runs_on(f)
        )

    def catch_up(self, place: int) -> None:
        """With the tables in front of a place, and the numbers there that are given as the answer."""
        while self._tabulated and self._tabulated[0][0] < place:
            self._take_cell(*self._tabulated.popleft()[1:])
        while self._unjoined and self._unjoined[0].start < place:
            self._check_answer(self._unjoined.popleft())

    def _take_cell(self, quantity: Expression, written: str, head: Formula) -> None:
        """An effect is no datum, where the data give it."""
        amount, is_derived = Fraction(written), has_actions(quantity) and not self._is_of_a_model(head.start)
        if is_derived and (value := self.stated.nearest([quantity], amount)) is not None:
            self.account.findings.append(
                check_substitution(value, amount, [written], self.account.span(head), False)
            )
        else:
            self.stated.state(quantity, amount)

    def _is_of_a_model(self, place: int) -> bool:
        """Then what was stated may be of the other."""
        return stance.names_a_model(self.text[max(0, place - 600) : place])

    def _check_answer(self, number: Formula) -> None:
        """As in "final answer: 0.8" and "the ATE is 0.2". Other words may make it another question's."""
        account, span = self.account, self.account.span(number)
        lead, trail = account.around(number, number)
        name = name_of("".join(stance.subject(self.text, number.start, number.end)[-1:]))
        defined = account.expression(account.definitions.get(name))
        meant = [defined] if defined else account.usual_meanings(name, number.start)
        is_boxed = "boxed" in number.written
        is_offered = meant or is_boxed or stance.offers(lead)
        if not (is_offered or stance.infers(lead)) or stance.denies(lead, trail):
            return
        if not meant:
            is_effect = "effect" in lead.lower() or not is_offered
            meant = account.usual_meanings("ATE", number.start) if is_effect else []
            meant += [account.query] if account.query else []
            meant += [] if is_offered or not meant else self.stated.quantities()  # it may repeat any
        given = self.stated.amount(side) if (side := account.expression(number)) else None
        if given is None or (value := self.stated.nearest(meant, given)) is None:
            if is_offered:
                account.leave(span, "this number is not checked against the values above")
            return
        finding = check_substitution(value, given, self._numbers(number), span, False)
        row = self.text[number.end : number.end + 40].partition("\n")[0]
        is_set_apart = is_boxed and self.page.begins_row(number.first)
        if is_offered and (finding.verdict == "valid" or is_set_apart or stance.announces(lead, row)):
            account.findings.append(finding)
        elif finding.verdict != "valid":
            account.doubt(span, "if this number is the answer, it is false: the values above do not give it")

    def are_put_in(self, link: Link, numeric: list[Formula], before: Link | None) -> bool:
        """For all terms or for some. That a sum comes to 1, or a contrast to 0, is a step like any other."""
        account = self.account
        left, _, right, _ = link
        if numeric and left and right:
            number, other = (left, right) if numeric[0] is left else (right, left)
            whole = number.written.strip("(){} ") in ("0", "1")
            if not whole or re.match(r",\d", self.text[number.end : number.end + 2]):
                is_sum = self.tokens[other.first].type == "SUM"
                return not (is_sum and self._is_decided_by_graph(other, None))
            if other.indices[1:]:
                return False
            of_graph = stance.is_of_this_graph(" ".join(account.around(left, right)))
            return not (of_graph or self._is_inferred(other) or self._is_decided_by_graph(other, before))
        if numeric:
            return True
        if not (sides := account.sides(left, right)):
            return False
        return _has_decimals(sides[1]) and account.shapes(sides[1]) < account.shapes(sides[0])

    def _is_inferred(self, name: Formula) -> bool:
        """As in "so bias = 0", of a named difference in a text that has no values to infer it from."""
        if name_of(name.written) not in self.page.defined:
            return False
        lead = stance.lead(self.text, name.start)
        is_inferred = stance.infers(lead) or bool(re.search(r"\b(?:gives|shows that)\b", lead[-40:]))
        has_values = re.search(r"\d[.,/]\d|\d%", self.text[max(0, name.start - 2000) : name.start])
        return is_inferred and not has_values and isinstance(self.account.expression(name), Addition)

    def _is_decided_by_graph(self, formula: Formula, before: Link | None) -> bool:
        """Whether a term is 0 or 1 in every model, or else a derivation says that it is at all values."""
        if not (term := self.account.expression(formula)):
            return False
        if before and isinstance(term, Probability) and not self.account.symbols.constants(free(term)):
            return True
        return any(self.account.holds((term, Number(Fraction(amount)))) for amount in (0, 1))

    def come_first(self, link: Link) -> bool:
        """As in P(y | do(x)) = 0.3 P(y | x, Z=0) + 0.7 P(y | x, Z=1), which may well be true of the data."""
        sides = self.account.sides(link.left, link.right)
        if not sides or not _has_decimals(sides[1]) or _has_decimals(sides[0]):
            return False
        return self.account.symbols.constants(free(sides[1]) & ~free(sides[0])).bit_count() > 1

    def runs_on(self, numbers: Formula) -> bool:
        """1,250 could be either of two numbers."""
        before, after = (
            self.text[max(0, numbers.start - 2) : numbers.start],
            self.text[numbers.end : numbers.end + 12],
        )
        return bool(
            re.fullmatch(r"\d,", before)
            or re.match(r",\d{3}|\$? ?\\?%| (?:out of|in|per) \d{1,3}(?:,?000)*\b", after)
        )

    def check_arithmetic(self, left: Formula, sign: int, right: Formula, *, roughly: bool) -> None:
        account = self.account
        written, sides = self.text[left.start : right.end], account.sides(left, right)
        is_rounded = left is self._rounded
        self._rounded = right if sides and len({*map(self.stated.amount, sides)}) > 1 else None
        if not (follows_sign(self.page, left) or self._is_calculation(left, right)):
            account.leave(account.sign(sign), "this arithmetic is not checked")
        elif sides:
            numbers, span = (self._numbers(left), self._numbers(right)), account.sign(sign)
            account.findings.append(
                check_arithmetic(sides, numbers, written, span, roughly, is_rounded=is_rounded)
            )
            if not follows_sign(self.page, left):
                account.leave(
                    account.span(left), "only the arithmetic is checked here, and not the numbers in it"
                )

    def _is_calculation(self, numbers: Formula, result: Formula) -> bool:
        """As in "the effect is 0.65 - 0.5 = 0.15". Whole numbers may count rules, or be added mod 2."""
        lead, _ = self.account.around(numbers, numbers)
        is_plain = not (result.indices[1:] and "(" in result.written)
        is_plain &= not re.match(r"\$? (?:points?|pts)\b", self.text[result.end : result.end + 9])
        return is_plain and bool(re.search(r"[.,]\d|%", numbers.written)) and not stance.operates(lead)

    def check_substitution(self, link: Link, *, is_data: bool, roughly: bool) -> None:
        """A lone term of the data may be given any value, and another one later."""
        account = self.account
        sides = account.sides(link.left, link.right)
        numbers = self._numbers(link.right) if link.right else []
        left = right = None
        if sides:
            right = self.stated.amount(sides[1])
            if numbers[1:]:  # perhaps for another example
                self.stated.forget(sides[0])
            is_worked_out = numbers[1:] and right is not None
            left = self.stated.nearest(sides[:1], right or Fraction()) if is_worked_out else None
            left = self.stated.amount(sides[0]) if left is None else left
        if is_data and self._is_of_a_model(self.tokens[link.sign].start):
            left = None
        is_data &= not (numbers[1:] and "." in "".join(numbers))  # worked out, and not counted
        is_data &= bool(sides and isinstance(term := expectation(sides[0]) or sides[0], Term) and not term.do)
        unchecked = "these numbers are not checked, as some term has no value from an equation above"
        account.give(link, "numbers", "" if is_data or None not in (left, right) else unchecked)
        if left is not None and right is not None and numbers and not is_data:
            account.findings.append(
                check_substitution(left, right, numbers, account.sign(link.sign), roughly)
            )

    def state(self, quantity: Expression, number: Formula, *, asserted: bool) -> None:
        side = self.account.expression(number)
        if side and (amount := self.stated.amount(side)) is not None:
            self.stated.state(quantity, amount)
            if asserted and isinstance(quantity, Probability) and not 0 <= amount <= 1:
                self.account.findings.append(
                    Finding("invalid", "a probability lies between 0 and 1", self.account.span(number))
                )

    def _numbers(self, formula: Formula) -> list[str]:
        return [self.tokens[index].value for index in formula.indices if self.tokens[index].type == "NUMBER"]


def _has_decimals(expression: Expression) -> bool:
    return any(
        isinstance(part, Number) and part.amount.denominator > 1 for _, part in subexpressions(expression)
    )
