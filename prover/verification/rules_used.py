"""What a true step rests on, allowing for all the ways in which it could be proved."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import product

from prover.kernel.events import Variable
from prover.kernel.expression import (
    Distribution,
    Expression,
    Leaf,
    Sum,
    Term,
    children,
    distribution_of,
    events_of,
    probabilities,
)
from prover.kernel.premises import AssumedWorlds, worlds_of
from prover.kernel.rewrites import CounterfactualAxiom, DoCalculus
from prover.kernel.rules import RULES
from prover.kernel.separation import Independence, separated
from prover.kernel.sets import NO_VALUES, Nodes, elements, union
from prover.kernel.symbols import Symbols
from prover.kernel.worlds import CounterfactualIndependence
from prover.rewriting.rule_paths import condition_for, moves_between, rule_path
from prover.rewriting.terms import terms
from prover.verification.changes import Change, Pair, moved
from prover.verification.step_proof import StepProof

Application = tuple[str, Independence]
_COUNTERPARTS = [
    ("rule2", "consistency"),
    ("rule3", "exclusion"),
    *((rule, "independence") for rule in RULES),
]


class RulesUsed:
    """For a step of ordinary do-calculus, on a graph."""

    ordinary = True

    def __init__(self, symbols: Symbols, proof: StepProof) -> None:
        self.symbols, self.graph = symbols, symbols.graph
        self.left, self.right, self.proof = proof.chain.start, proof.chain.end, proof

    @cached_property
    def change(self) -> Change:
        return Change.between(self.symbols, self.left, self.right)

    @cached_property
    def _equal(self) -> list[Pair]:
        return self.change.equal_pairs(self.graph)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Terms that the rules make equal, as they stand or once the step has conditioned on something."""
        if self.termwise:
            return self._equal
        # Terms of a probability step may be equal by chance, as P(a) and P(a | b) in a product turned round.
        return self._equal * self.needs_graph + self.change.conditioned_pairs(self.graph)

    @cached_property
    def termwise(self) -> bool:
        """Whether the step only replaces terms by equal ones, and perhaps rearranges them."""
        return 0 < len(self._equal) == len(self.change.removed) == len(self.change.added)

    @cached_property
    def needs_graph(self) -> bool:
        return bool(self.proof.rules) and not (self.change.removed and _same_joints(self.change))

    @property
    def rearranges(self) -> bool:
        return _layout(self.left) != _layout(self.right)

    @cached_property
    def checked(self) -> list[Application]:
        """The rules in the kernel's proof, with their conditions."""
        known = self.proof.theorem.conditions if self.proof.theorem else {}
        uses = (
            use for step in self.proof.chain.steps for use in step.rewrites if isinstance(use, DoCalculus)
        )
        return list(dict.fromkeys((use.rule, known[use]) for use in uses if use in known))

    @cached_property
    def applications(self) -> list[Application]:
        """The rules, with their conditions, that a teacher would cite."""
        if not self.termwise:
            return self.checked
        found = []
        for old, new in self.pairs:
            for rule, following in rule_path(self.graph, old, new) or ():
                found.append((rule, condition_for(self.graph, rule, old, moved(old, following))))
                old = following
        return list(dict.fromkeys(found))

    @cached_property
    def rules(self) -> frozenset[str]:
        """The rules that the step can fairly be said to take."""
        looks = frozenset(rule for pair in self.pairs for rule, _ in moves_between(*pair))
        if self.termwise:
            return _also_called(looks | {rule for rule, _ in self.applications})
        return _also_called(looks.union(self.proof.rules, self._suggested()) if self.needs_graph else looks)

    def not_by(self, index: int, rule: str) -> Pair | None:
        """What becomes of a factor, if `rule` has no part in that, however the factors are counted."""
        if not (self.termwise and self.pairs[1:]):
            return None
        olds, news = (
            [distribution_of(self.symbols, term) for term in terms(side)] for side in (self.left, self.right)
        )
        meant = [
            pair
            for side, forms in ((0, olds), (1, news), (0, [old for old, _ in self.pairs]))
            for pair in self.pairs
            if pair[side] in forms[index:][:1]
        ]
        for pair in meant:
            moves = [*moves_between(*pair), *(rule_path(self.graph, *pair) or ())]
            if any(rule == taken for taken, _ in moves) or rule_path(self.graph, *pair, [rule]):
                return None
        return meant[0] if meant else None

    def separates(self, claim: Independence) -> bool:
        return separated(self.graph, claim)

    def is_untouched_by(self, claim: CounterfactualIndependence) -> bool:
        """Whether it only changes terms without the claim's potential outcomes, as Y(0) is not Y(1)."""
        if not (self.termwise and self.needs_graph and "independence" in self.proof.rules):
            return False
        symbols = self.symbols
        old, new = Counter(probabilities(self.left)), Counter(probabilities(self.right))
        changed = (events for term in (old - new) + (new - old) for events in events_of(symbols, term))
        written = [event.variable for events in changed for event in events]

        def is_in_step(stated: Variable) -> bool:
            own = [variable.do for variable in written if variable.node == stated.node]
            states = (symbols.constants(stated.do | do) for do in own if do or not any(own))
            return not all(map(symbols.repeated, states))

        return not all(any(map(is_in_step, side)) for side in claim[:2])

    def done_by(self, rules: Collection[str]) -> bool:
        """Whether these rules are enough, with no other rule of do-calculus."""
        of_do = [rule for rule in rules if rule in RULES]
        if self.needs_graph and self.proof.rules.issubset(rules):
            return True
        return self.termwise and all(rule_path(self.graph, *pair, of_do) for pair in self.pairs)

    @cached_property
    def terms(self) -> list[Distribution]:
        """Those that the step changes or, if it changes only values, all of them."""
        every = (distribution_of(self.symbols, term) for term in terms(self.left) + terms(self.right))
        return list(dict.fromkeys(self.change.removed + self.change.added or every))

    @cached_property
    def actions(self) -> Nodes:
        return union(term.do for term in self.terms)

    @cached_property
    def may_act_on(self) -> Nodes:
        """In some proof of the step: its actions, their mediators, and what this proof acts on."""
        outcomes = union(term.outcome for term in self.terms if term.do)
        found = union(claim.into | claim.out_of for _, claim in self.checked)
        return self.actions | found | self.graph.descendants(self.actions) & ~outcomes

    def _suggested(self) -> Iterator[str]:
        """Where terms are also split or joined: the rules that move some variable as the step does."""
        removed, added = map(set, self.change.without(self._equal))
        for ones, others in ((removed, added), (added, removed)):
            present = union(term.nodes for term in others)
            for one, other in product(ones, others):
                if one.do & (other.given | other.outcome):
                    yield "rule2"
                if one.do & present & ~other.nodes:
                    yield "rule3"
                if one.given & present & ~other.nodes:
                    yield "rule1"


class AxiomsUsed(RulesUsed):
    """A step with counterfactuals, or under premises. It is judged by the proofs that are found."""

    ordinary = False

    def __init__(self, symbols: Symbols, proof: StepProof) -> None:
        super().__init__(symbols, proof)
        self.pairs, self.terms = [], []
        laws = {use.rule for step in proof.chain.steps for use in step.rewrites} - {"algebra"}
        self.termwise, self.rules = bool(proof.rules) and laws <= proof.rules, _also_called(proof.rules)
        self.applications = self.checked

    @cached_property
    def _direct(self) -> list[set[str]]:
        """The axioms in each of the proofs that a person would write as one step."""
        from prover.equations.across_worlds import direct_proofs

        chains = direct_proofs(worlds_of(self.symbols), self.left, self.right, {})
        uses = ([use for step in chain.steps for use in step.rewrites] for chain in chains)
        return [{use.rule for use in own if isinstance(use, CounterfactualAxiom)} for own in uses]

    @cached_property
    def needs_graph(self) -> bool:
        return bool(self.proof.rules) and all(self._direct)

    def done_by(self, rules: Collection[str]) -> bool:
        return any(used and used <= set(rules) for used in (self.proof.rules, *self._direct))

    def separates(self, claim: Independence) -> bool:
        worlds = worlds_of(self.symbols)
        if not isinstance(worlds, AssumedWorlds):
            return separated(self.graph, claim)
        sides = (frozenset(Variable(node) for node in elements(side)) for side in claim[:3])
        # A writer may leave the cuts unsaid.
        cuts = [claim[3:], *(condition[3:] for _, condition in self.checked if not any(claim[3:]))]
        return worlds.independent(CounterfactualIndependence(*sides)) or any(
            worlds.separated(Independence(*claim[:3], *each)) for each in cuts
        )


def _also_called(rules: frozenset[str]) -> frozenset[str]:
    """With what each is called in the other calculus."""
    return rules.union(*(pair for pair in _COUNTERPARTS if rules.intersection(pair)))


def _same_joints(change: Change) -> bool:
    """Whether the chain rule alone accounts for the change, as in P(a) P(b | a) = P(b) P(a | b)."""
    joints: Counter[tuple[Nodes, Nodes]] = Counter()
    for sign, side in ((1, change.removed), (-1, change.added)):
        for y, x, w in side:
            joints[y | w, x] += sign
            joints[w, x] -= sign * bool(w)
    return not any(joints.values())


def _layout(expression: Expression) -> object:
    """The expression with the conditions of its terms left out."""
    if isinstance(expression, Term):
        return expression.outcome
    if isinstance(expression, Leaf):
        return expression.kind
    bound = expression.bound if isinstance(expression, Sum) else NO_VALUES
    return expression.kind, bound, *map(_layout, children(expression))
