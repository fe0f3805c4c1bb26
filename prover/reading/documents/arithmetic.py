"""Numbers that are put in: whether they are those stated, and whether each line comes to the next."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from itertools import islice, product
from math import prod
from operator import mul
from typing import cast

from prover.identification.alternatives import formulas_for
from prover.kernel.expression import (
    Addition,
    Expression,
    Number,
    Product,
    Ratio,
    Sum,
    Term,
    children,
    free,
    rename,
)
from prover.kernel.proof import Equation
from prover.kernel.rejection import Rejected
from prover.kernel.sets import NO_VALUES, Nodes, Values, is_single, only_lowest, singletons, unprimed
from prover.kernel.symbols import Symbols
from prover.reading.documents.written import Finding
from prover.reading.notation.tokens import Token
from prover.rewriting.terms import has_actions, substitution
from prover.verification.derivation import Span

_MOST_JOINTS = 200  # that are sought for one term
_MOST_FORMULAS = 6
_PERCENT = r"(?:\s|\\[,;])?(?:\\?%|(?:per ?cent(?:age points?)?|pp)\b)"
# 1,250 could be either of two numbers, so it is left apart.
_REST = re.compile(
    rf"(?:(?:,|\{{,\}})(?P<decimals>(?<=\b0,)\d{{3}}|\d{{1,2}}|\d{{4,30}})(?![.,]?\d))?(?P<percent>{_PERCENT})?"
)
_BEFORE_A_NUMBER = frozenset(["EQUALS", "RELATION", "SIGN", "TIMES", "SLASH"])


def with_whole_numbers(text: str, tokens: Sequence[Token]) -> Iterator[Token]:
    """One token for 0,25 and for 25%."""
    end, operated = 0, False
    for token in tokens:
        if token.start < end:
            continue
        found = _REST.match(text, token.end) if token.type == "NUMBER" and not token.parts else None
        if found and found.end() > token.end and (operated or token.value == "0" or not found["decimals"]):
            has_decimals = found["decimals"] and "." not in token.value
            amount = Decimal(f"{token.value}.{found['decimals']}" if has_decimals else token.value)
            end = token.end = found.end()
            token.value = f"{amount.scaleb(-2 if found['percent'] else 0):f}"
        operated = token.type in _BEFORE_A_NUMBER or (operated and token.type == "GAP")
        yield token


class Stated:
    """The values that a text has given its terms so far."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols, self._values, self._states = symbols, dict[Expression, Fraction](), NO_VALUES
        self._formulas: dict[Nodes, dict[Expression, Expression]] = defaultdict(dict)  # by free nodes
        self._identified = cache(partial(formulas_for, symbols, most=_MOST_FORMULAS))

    def identify(self, effect: Expression, formula: Expression) -> None:
        """From here on an effect has the value of its formula, at any states."""
        if has_actions(effect) and not has_actions(formula):
            self._formulas[self._symbols.nodes(free(effect))][effect] = formula

    def state(self, quantity: Expression, amount: Fraction) -> None:
        if not self._symbols.variables(free(quantity)):
            self._values[quantity] = amount
            self._states |= free(quantity)

    def quantities(self) -> list[Expression]:
        """The last few that were given a value."""
        return list(islice(reversed(self._values), _MOST_JOINTS))

    def forget(self, quantity: Expression) -> None:
        self._values.pop(quantity, None)

    def nearest(self, quantities: Iterable[Expression], given: Fraction) -> Fraction | None:
        """Of their values. An effect that the text has no formula for has one by each of the prover's."""
        found: list[Fraction | None] = []
        for quantity in quantities if self._values else ():
            is_open = self.amount(quantity) is None and not self._symbols.variables(free(quantity))
            found += map(self.amount, self._identified(quantity) if is_open else [quantity])
        return min(
            (each for each in found if each is not None), key=lambda each: abs(each - given), default=None
        )

    def amount(self, side: Expression) -> Fraction | None:
        """None if some term has no value, or it divides by zero."""
        try:
            return self._amount(side)
        except (LookupError, ZeroDivisionError, Rejected):
            return None

    def _amount(self, part: Expression) -> Fraction:
        if part in self._values:
            return self._values[part]
        for formulas in self._formulas_for(part):
            if len(amounts := {*map(self.amount, formulas)} - {None}) == 1:
                return cast(Fraction, amounts.pop())
        match part:
            case Number(amount):
                return amount
            case Product(factors):
                return prod(map(self._amount, factors), start=Fraction(1))
            case Ratio(numerator, denominator):
                return self._amount(numerator) / self._amount(denominator)
            case Addition(parts, signs):
                return sum(map(mul, signs, map(self._amount, parts)), Fraction())
            case Sum(bound, body):
                first = only_lowest(bound)
                body = body if first == bound else Sum(bound ^ first, body)
                cases = (rename(self._symbols, body, {first: state}) for state in self._range(first))
                return sum(map(self._amount, cases), Fraction())
            case Term(outcome, do, given):
                with suppress(LookupError):
                    return self._given(part)
                return self._joint(outcome | given, do, {}) / self._joint(given, do, {})
        raise LookupError(part)

    def _given(self, term: Term) -> Fraction:
        """As it is stated, or as the other states leave it."""
        if term in self._values or not is_single(y := term.outcome) or y not in (states := self._range(y)):
            return self._values[term]
        return Fraction(1) - sum(self._values[term._replace(outcome=s)] for s in states if s != y)

    def _joint(self, events: Values, do: Values, seen: dict[Values, Fraction | None]) -> Fraction:
        """By the chain rule, or else by summing out a node that some stated term has."""
        if events and events not in seen and len(seen) < _MOST_JOINTS:
            seen[events], nodes = None, self._symbols.nodes
            for outcome in (events, *singletons(events)):
                with suppress(LookupError):
                    factor = self._given(Term(outcome, do, events ^ outcome))
                    seen[events] = factor * self._joint(events ^ outcome, do, seen)
                    break
            for node in singletons(nodes(self._states) & ~nodes(events | do)):
                with suppress(LookupError):
                    if seen[events] is None:
                        cases = (
                            self._joint(events | state, do, seen) for state in self._range(unprimed(node))
                        )
                        seen[events] = sum(cases, Fraction())
        if (amount := seen.get(events) if events else Fraction(1)) is None:
            raise LookupError(events)
        return amount

    def _formulas_for(self, part: Expression) -> Iterator[list[Expression]]:
        """Each at every state of a variable that it alone has, as the napkin's does."""
        symbols, states = self._symbols, free(part)
        for effect, formula in self._formulas[symbols.nodes(states)].items():
            put_in = substitution(symbols, effect, states)
            if all(map(is_single, put_in.values())) and rename(symbols, effect, put_in) == part:
                idle = substitution(symbols, own := rename(symbols, formula, put_in), self._states)
                choices = islice(product(*map(singletons, idle.values())), _MOST_JOINTS)
                yield [rename(symbols, own, dict(zip(idle, each, strict=True))) for each in choices]

    def _range(self, value: Values) -> list[Values]:
        """The states of its node that have been named. Where 1 is, so is 0."""
        symbols, node = self._symbols, self._symbols.nodes(value)
        named, binary = symbols.of(node, self._states), symbols.all_at(node, "0") | symbols.all_at(node, "1")
        states = singletons(binary if named and not named & ~binary else named)
        if len(states) < 2:
            raise LookupError(value)
        return states


def check_substitution(
    left: Fraction, right: Fraction, numbers: Sequence[str], span: Span, roughly: bool
) -> Finding:
    """`numbers` are those on the right. Values are often rounded as they are put in."""
    last_place = Fraction(1, 2 * 10 ** len(numbers[0].partition(".")[2])) if len(numbers) == 1 else 0
    largest = max(abs(right), *map(Fraction, numbers))
    if abs(left - right) <= max(
        min(max(abs(right), Fraction(1)) / 100, largest / 20), last_place, _leeway(right) * roughly
    ):
        return Finding("valid", "the numbers are those stated", span)
    message = f"with the values stated above, the left side comes to {_shown(left)}, not {_shown(right)}"
    return Finding("invalid", message, span)


def check_arithmetic(
    sides: Equation,
    numbers: Sequence[Sequence[str]],
    written: str,
    span: Span,
    roughly: bool,
    *,
    is_rounded: bool,
) -> Finding:
    """`numbers` are those on each side. Those on the left are rounded if they were so as a result."""
    given, results = ([number for number in side if "." in number] for side in numbers)
    rounded = (
        [number for number in given if is_rounded or _is_long(number)],
        [number for number in results if number not in given],
    )
    try:
        (left, one), (right, other) = map(_with_error, sides, map(_errors, rounded))
    except ZeroDivisionError:
        return Finding("invalid", "this arithmetic divides by zero", span)
    # As in 70% - 40% = 30, and 0.6 × 100 = 60%.
    scales = [Fraction(1), Fraction(1, 100)] if abs(left) > 1 else [Fraction(1)]
    scales += [Fraction(100)] * (not re.search(f"{_PERCENT}[ $]*$", written))
    for scale in scales if re.search(_PERCENT, written) else scales[:1]:
        if abs(left * scale - right) <= max(one * scale + other, _leeway(right) * roughly):
            return Finding("valid", "the arithmetic holds", span)
    message = f"the left side comes to {_shown(left)}, but the right to {_shown(right)}"
    return Finding("invalid", message, span)


def _errors(rounded: Sequence[str]) -> dict[Fraction, Fraction]:
    """Half of the last place, or all of it: long numbers are often cut off."""
    places = ((number, 10 ** len(number.partition(".")[2])) for number in rounded)
    return {Fraction(number): Fraction(1, place * (2 - _is_long(number))) for number, place in places}


def _with_error(part: Expression, errors: Mapping[Fraction, Fraction]) -> tuple[Fraction, Fraction]:
    """Its amount, and to first order how far the errors of its numbers can move that."""
    if isinstance(part, Number):
        return part.amount, errors.get(part.amount, Fraction())
    assert isinstance(part, Addition | Product | Ratio)
    (amount, error), *rest = (_with_error(child, errors) for child in children(part))
    if isinstance(part, Addition):
        amounts = (amount, *(each for each, _ in rest))
        return sum(map(mul, part.signs, amounts), Fraction()), error + sum(each for _, each in rest)
    for factor, own in rest:
        factor, own = (1 / factor, own / factor**2) if isinstance(part, Ratio) else (factor, own)
        amount, error = amount * factor, abs(amount) * own + abs(factor) * error
    return amount, error


def _leeway(result: Fraction) -> Fraction:
    """Behind `≈`."""
    return max(abs(result) / 25, Fraction(result.denominator == 1 and result > 1, 2))


def _is_long(number: str) -> bool:
    """Such as 0.067, but not 0.004. Any other is taken to be exact, unless it is a result."""
    return len(number.partition(".")[2]) > 2 and len(number.lstrip("0.")) > 1


def _shown(number: Fraction) -> str:
    return f"{float(number):.6g}" if abs(number) < 10**100 else "a vast number"
