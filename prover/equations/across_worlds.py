"""The ways to prove an equation with counterfactuals or from premises, and to let unknown parts cancel."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from prover.counterfactuals.paths import AXIOMS, AxiomPath, axiom_path, holds
from prover.counterfactuals.potential_outcomes import with_means
from prover.counterfactuals.premise_search import PremiseSearch
from prover.counterfactuals.reduction import Reduction
from prover.equations.joint_form import Method, stages, to_c_factors, to_joints
from prover.equations.rule_cache import OutOfEffortError, RuleCache
from prover.equations.sides import Side, ending_at, fused, join
from prover.kernel.algebra import same
from prover.kernel.expression import (
    Expression,
    Probability,
    Term,
    events_of,
    free,
    mentioned,
    probabilities,
    product,
)
from prover.kernel.premises import worlds_of
from prover.kernel.proof import Chain, Step
from prover.kernel.rejection import Rejected
from prover.kernel.rewrites import Consistency
from prover.kernel.sets import Values
from prover.kernel.symbols import Symbols
from prover.kernel.worlds import Worlds
from prover.limits import EQUATION_EFFORT
from prover.rewriting.builder import ChainBuilder, reverse
from prover.rewriting.effort import Effort
from prover.rewriting.states import States, stated_states


def direct_proofs(worlds: Worlds, left: Expression, right: Expression, states: States) -> Iterator[Chain]:
    """Those that a person would write as one step: algebra, axioms term for term, or probability alone."""
    with suppress(Rejected):
        if same(worlds.symbols, left, right):
            yield Chain(left, (Step(right),))
        if chain := _termwise(worlds, left, right):
            yield chain
        yield from map(with_means, _by_normal_form(worlds.symbols, left, right, to_joints, states))
        if chain := _merged(worlds, left, right):
            yield chain
        if chain := _merged(worlds, right, left):
            yield reverse(chain)


def normal_form_proofs(
    symbols: Symbols, left: Expression, right: Expression, states: States
) -> Iterator[Chain]:
    """What `direct_proofs` misses when it is given no states."""
    for method in (to_joints, to_c_factors) if states else (to_c_factors,):
        yield from _by_normal_form(symbols, left, right, method, states)


def proofs_from_premises(
    symbols: Symbols, left: Expression, right: Expression, effort: Effort | None
) -> Iterator[Chain]:
    """One side is led to terms like those of the other, or both to terms of the observed law."""
    worlds, taken = worlds_of(symbols), free(left) | free(right)
    states = stated_states(symbols, symbols.graph.everything)
    yield from direct_proofs(worlds, left, right, states)

    def shape(term: Probability) -> list[set[object]]:
        return [{(v.node, v.held(symbols), v.nested) for v, _ in side} for side in events_of(symbols, term)]

    def towards(start: Expression, goal: Expression) -> Chain | None:
        search = partial(PremiseSearch, symbols, effort=effort, hints=mentioned(goal))
        found = probabilities(goal)
        shapes = list(map(shape, found))
        exact = search(lambda term: term in found).chain(start, taken)
        return exact or search(lambda term: shape(term) in shapes).chain(start, taken)

    def ends() -> Iterator[tuple[Chain | None, Chain | None]]:
        yield towards(left, right), Chain(right)
        yield Chain(left), towards(right, left)
        observed = PremiseSearch(symbols, lambda term: isinstance(term, Term) and not term.do, effort)
        yield observed.chain(left, taken), observed.chain(right, taken)

    for ours, theirs in ends():
        if ours and theirs:
            for between in direct_proofs(worlds, ours.end, theirs.end, states):
                steps = between.steps if ours.end != theirs.end else ()
                yield with_means(Chain(left, (*ours.steps, *steps, *reverse(theirs).steps)))


def cancellations(symbols: Symbols, start: Expression, taken: Values, states: States) -> Iterator[Reduction]:
    """Other reductions of an expression, each after more of it has had the chance to cancel."""
    side = Side(RuleCache(symbols, None, Effort(EQUATION_EFFORT)), start, taken)
    with suppress(Rejected, OutOfEffortError):
        for method in (to_joints, to_c_factors):
            for (form,) in stages([side], method, states):
                rest = Reduction.of(symbols, form, taken, main=False)
                yield Reduction(rest.worlds, Chain(start, (*fused(side.chain()).steps, *rest.chain.steps)))


def _termwise(worlds: Worlds, left: Expression, right: Expression) -> Chain | None:
    """For sides that differ only in terms that the axioms make equal, one for one."""
    ours, theirs = (Counter(probabilities(side)) for side in (left, right))
    removed, added = list((ours - theirs).elements()), list((theirs - ours).elements())
    builder = ChainBuilder(left)
    if len(removed) == len(added):
        scripts = []
        for old in removed:
            paths = (path for new in added if (path := axiom_path(worlds, old, new, old == left)))
            if not (best := min(paths, key=lambda path: len(path.uses), default=None)):
                return None
            added.remove(best.term)
            scripts.append([[use] for use in best.uses])
        builder.write_together(scripts, placed=False)
    elif len(removed) == 1 or len(added) == 1:  # one term splits in two, or becomes an indicator
        ends = [(product(removed), product(added)), (left, right)]
        uses = (axiom(*pair) for pair in ends for axiom in AXIOMS)
        if use := next((use for use in uses if holds(worlds, use)), None):
            with suppress(LookupError):
                builder.write([use], placed=False)
    return _arriving(worlds, builder, right)


def _merged(worlds: Worlds, left: Expression, right: Expression) -> Chain | None:
    """Consistency leaves zeros and indicators, which algebra then removes."""
    builder, merged = ChainBuilder(left), ((t, AxiomPath(worlds, t).merged()) for t in probabilities(left))
    builder.write([Consistency(term, new) for term, new in merged if new], placed=False)
    return _arriving(worlds, builder, right)


def _arriving(worlds: Worlds, builder: ChainBuilder, goal: Expression) -> Chain | None:
    arrives = builder.steps and same(worlds.symbols, builder.current, goal)
    return ending_at(builder.chain(), goal) if arrives else None


def _by_normal_form(
    symbols: Symbols, left: Expression, right: Expression, method: Method, states: States
) -> Iterator[Chain]:
    cache, taken = RuleCache(symbols, None, Effort(EQUATION_EFFORT)), free(left) | free(right)
    ours, theirs = Side(cache, left, taken), Side(cache, right, taken)
    with suppress(Rejected, OutOfEffortError):
        for forms in stages([ours, theirs], method, states):
            if same(symbols, *forms):
                yield join(ours, theirs)
