"""Normal forms for expressions over several worlds: joint probabilities, with all sums that can be done."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations

from prover.counterfactuals.copies import sorted_events
from prover.counterfactuals.factorize import Factorizer, scoped_terms
from prover.equations.normal_form import bayes, marginalize
from prover.equations.sides import Side
from prover.equations.written_out import fold_complements, last_states, write_out
from prover.kernel.expression import (
    Addition,
    Expression,
    Probability,
    Product,
    Ratio,
    Term,
    events_of,
    factors,
    probability,
    product,
)
from prover.kernel.rewrites import Algebra, ChainRule, Rewrite
from prover.kernel.sets import Values
from prover.kernel.symbols import Symbols
from prover.kernel.worlds import Worlds
from prover.rewriting.polynomials import multiplied_out
from prover.rewriting.states import States, complement

Method = Callable[[Side], None]


def stages(sides: Sequence[Side], method: Method, states: States) -> Iterator[list[Expression]]:
    """The sides in normal form, and then again once their last states are eliminated."""
    for side in sides:
        if states:
            fold_complements(side, states)  # so that 1 - P(T=1) cancels a P(T=0)
        method(side)
    yield [side.current for side in sides]
    if states:
        if sides[1:]:
            _over_one_denominator(sides, last_states(states))
        for side in sides:
            _without_last_states(side, states)
            method(side)
        yield [side.current for side in sides]


def to_joints(side: Side) -> None:
    """By probability alone."""
    symbols, seen = side.cache.symbols, set()
    laws = partial(marginalize, side.cache), partial(_multiplied, symbols), partial(bayes, symbols)
    while side.current not in seen:
        seen.add(side.current)
        if (expanded := multiplied_out(symbols, side.current)) != side.current:
            side.write([Algebra(side.current, expanded)])
        for law in laws:
            if side.edit(law):
                break


def to_c_factors(side: Side) -> None:
    """With a factor for each c-component, in which every variable has its parents for subscripts."""
    seen = set()
    while side.current not in seen:
        seen.add(side.current)
        Factorizer(Worlds(side.cache.symbols), fully=True).run(side, main=False)
        to_joints(side)


def _over_one_denominator(sides: Sequence[Side], last: Values) -> None:
    """Algebra alone does not see that 1 + p / (1 - p) is 1 / (1 - p)."""
    symbols, common = sides[0].cache.symbols, Counter[Expression]()
    for side in sides:
        for part in side.current.parts if isinstance(side.current, Addition) else [side.current]:
            below = factors(part.denominator) if isinstance(part, Ratio) else ()
            common |= Counter(each for each in below if isinstance(each, Term) and each.outcome & last)
    for side in sides if common else ():
        above = multiplied_out(symbols, product([side.current, *common.elements()]))
        side.write([Algebra(side.current, Ratio(above, product(common.elements())))])


def _without_last_states(side: Side, states: States) -> None:
    """No sum over a node with known states is left, and no outcome that is its last state."""
    symbols, last = side.cache.symbols, last_states(states)
    write_out(side, states)
    while True:
        scripts = []
        for term, taken in scoped_terms(side.current, side.taken):
            if events := [event for event in events_of(symbols, term)[0] if event.value & last]:
                _, line = complement(symbols, term, sorted_events(events)[-1], states, taken)
                scripts.append([line])
        if not scripts:
            return to_joints(side)
        side.write_together(scripts, placed=False)


def _multiplied(symbols: Symbols, part: Expression, *_: object) -> list[Rewrite]:
    """The chain rule, wherever the conditions of one factor are the events of another."""
    if not isinstance(part, Product):
        return []
    events = [(f, *events_of(symbols, f)) for f in part.factors if isinstance(f, Probability)]
    for (one, outcome, given), (other, first, rest) in permutations(events, 2):
        if given == first | rest:
            return [ChainRule(Product((one, other)), probability(symbols, outcome | first, rest))]
    return []
