"""Whether a reason fits the true steps that it may be about.

A reason is wrong only if it says something wrong. One that leaves things out, or is vague, passes.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from prover.graphs.open_paths import OpenPath, open_path
from prover.graphs.order import names
from prover.graphs.premises import back_door, front_door
from prover.kernel.graph import CausalGraph
from prover.kernel.premises import worlds_of
from prover.kernel.rules import RULES, side_condition
from prover.kernel.separation import Independence, separated
from prover.kernel.sets import Nodes, gather, union
from prover.kernel.worlds import CounterfactualIndependence
from prover.verification.changes import Pair, moved
from prover.verification.diagnosis import path_between_worlds
from prover.verification.reasons_given import Justification, Proximity, Statement
from prover.verification.rules_used import RulesUsed

_GRAPH_FREE = frozenset({"probability", "algebra", "expansion", "summary"})  # kinds of reason


class Fault(NamedTuple):
    kind: Literal["rule", "no rule", "false", "other condition", "back-door", "front-door"]
    rules: frozenset[str] = frozenset()  # named, but not taken
    claim: Independence | None = None
    path: OpenPath | None = None  # that makes the claim false
    independence: CounterfactualIndependence | None = None  # in place of the claim
    pair: Pair | None = None  # the change for which the rules are named, if that is not the whole step


def find_fault(reason: Justification, steps: Sequence[RulesUsed], proximity: Proximity) -> Fault | None:
    if not reason or _as_checked(reason, steps):
        return None
    for claim in reason.independences if proximity != "nearby" else ():
        if not worlds_of(symbols := steps[0].symbols).independent(claim):
            return Fault("false", path=path_between_worlds(symbols, claim), independence=claim)
    stated = reason.independences if proximity == "label" and not (reason.statements or reason.unread) else ()
    is_example = any(word in reason.text for word in ("imilar", "ikewise", "as with"))
    if stated and not is_example and all(step.is_untouched_by(claim) for step in steps for claim in stated):
        return Fault("other condition", independence=stated[0])
    fault = (
        _misnamed(reason, steps, proximity)
        or misplaced(reason, steps)
        or _misstated(reason, steps, proximity)
    )
    return fault or (_criterion_fails(reason, steps[0]) if proximity == "label" and len(steps) == 1 else None)


def _criterion_fails(reason: Justification, step: RulesUsed) -> Fault | None:
    """Where one effect becomes a formula in one leap, the nodes that it brings in must meet the one named."""
    named = reason.kinds & {"back-door", "front-door"}
    if not (len(named) == 1 and step.ordinary and step.needs_graph and len(step.change.removed) == 1):
        return None
    (y, x, w), added = step.change.removed[0], step.change.added
    z = union(term.nodes for term in added) & ~(y | x | w)
    if not (x and z) or any(term.do for term in added):
        return None
    kind: Literal["back-door", "front-door"] = "back-door" if "back-door" in named else "front-door"
    # A harmless descendant of the treatment is let pass.
    for claim in back_door(x, y, z)[:1] if kind == "back-door" else front_door(x, y, z)[:3]:
        assert isinstance(claim, Independence)
        if path := open_path(step.graph, claim := claim._replace(given=claim.given | w)):
            return Fault(kind, claim=claim, path=path)
    return None


def _as_checked(reason: Justification, steps: Sequence[RulesUsed]) -> bool:
    """The quick case: the reason cites just what the kernel used."""
    if len(steps) != 1 or reason.independences or not 0 < len(reason.rules) <= len(reason.statements):
        return False
    checked, stated = steps[0].checked, {statement.claim for statement in reason.statements}
    return reason.rules == {rule for rule, _ in checked} and stated <= {claim for _, claim in checked}


def _misnamed(reason: Justification, steps: Sequence[RulesUsed], proximity: Proximity) -> Fault | None:
    named = reason.rules
    if not named:
        only_laws = reason.kinds - {"expansion", "summary"} and reason.kinds <= _GRAPH_FREE
        if proximity != "label" or not only_laws or reason.statements or reason.unread:
            return None
        return Fault("no rule") if all(_takes_only_rules(step, reason) for step in steps) else None
    taken = frozenset().union(*(step.rules for step in steps))
    if named <= taken or any(step.done_by(named) for step in steps):
        return None
    licensed = (any(_is_condition(each, step, named) for step in steps) for each in reason.statements)
    if reason.statements and all(licensed):
        return None  # the first part of a longer way round
    if proximity != "label":
        # Prose may run ahead of its equation: "we condition on Z, so as to use rule 2".
        anticipates = not taken and (proximity == "nearby" or reason.kinds)
        if named & taken or anticipates or (proximity == "nearby" and len(named) > 1):
            return None
    elif named & taken and not all(step.termwise for step in steps):
        return None
    return Fault("rule", named - taken)


def misplaced(reason: Justification, steps: Sequence[RulesUsed]) -> Fault | None:
    for index, rule in reason.factors:
        if (pairs := [step.not_by(index, rule) for step in steps if step.needs_graph]) and all(pairs):
            return Fault("rule", frozenset([rule]), pair=pairs[0])
    return None


def _takes_only_rules(step: RulesUsed, reason: Justification) -> bool:
    if step.proof.cites or not (step.proof.rules and step.termwise and step.needs_graph):
        return False
    adds = "independence" in step.proof.rules or any(new.given & ~old.given for old, new in step.pairs)
    if "expansion" in reason.kinds and adds:
        return False  # "condition on Z" also describes an observation that a rule adds
    return not ("algebra" in reason.kinds and step.rearranges)


def _misstated(reason: Justification, steps: Sequence[RulesUsed], proximity: Proximity) -> Fault | None:
    graph = steps[0].graph
    statements = [s for s in reason.statements if proximity == "label" or not _recites(graph, s.claim)]
    if proximity == "nearby":
        statements = [s for s in statements if s.located and any(_concerns(s.claim, step) for step in steps)]
    misfits = [
        s for s in statements if not any(_is_condition(s, step, reason.rules | step.rules) for step in steps)
    ]
    for statement in misfits:
        readings = list(_readings(statement, steps, proximity))
        if not any(map(steps[0].separates, readings)):
            return Fault("false", claim=readings[0], path=open_path(graph, readings[0]))
    if proximity == "nearby" or not any(step.ordinary and step.needs_graph for step in steps):
        return None
    for claim, _ in misfits:
        # A true statement may be a side remark, unless it is plainly offered as a rule's condition.
        sole = reason.rules and len(misfits) == len(statements) and all(step.termwise for step in steps)
        if (claim.into or claim.out_of or sole) and (proximity == "label" or sole):
            return Fault("other condition", claim=claim)
    return None


def _recites(graph: CausalGraph, claim: Independence) -> bool:
    """Whether it is the rules' general form, whose letters the graph may happen to have."""
    return [names(graph, nodes) for nodes in claim[:3]] == [["Y"], ["Z"], ["W", "X"]]


def _concerns(claim: Independence, step: RulesUsed) -> bool:
    sides = (claim.left, claim.right), (claim.right, claim.left)
    return any(y & old.outcome and z & moved(old, new) for old, new in step.pairs for y, z in sides)


def _readings(
    statement: Statement, steps: Sequence[RulesUsed], proximity: Proximity
) -> Iterator[Independence]:
    """The statement as written, with the actions that it may have left out, and in graphs left unsaid."""
    claim = statement.claim
    sides = claim.left | claim.right
    yield claim
    for step in steps:
        for actions in dict.fromkeys([claim.into, *(term.do for term in step.terms)]):
            completed = claim._replace(given=claim.given | actions & ~sides)
            yield completed
            if not statement.located:
                yield completed._replace(into=claim.into | actions)
                if proximity != "label" or not step.termwise:
                    yield completed._replace(into=claim.into | actions & ~sides, out_of=actions & sides)


def _is_condition(statement: Statement, step: RulesUsed, rules: frozenset[str]) -> bool:
    """Whether it is true, and licenses some use of one of these rules within the step."""
    graph, stated = step.graph, statement.claim
    for claim in (stated, stated._replace(left=stated.right, right=stated.left)) if step.ordinary else ():
        for needed, actions in _conditions(claim, statement.located, step, rules):
            completed = claim._replace(given=claim.given | actions & ~(claim.left | claim.right))
            if not statement.located:
                completed = completed._replace(into=needed.into, out_of=needed.out_of)
            if _says_as_much(graph, completed, needed) and separated(graph, completed):
                return True
    return False


def _conditions(
    claim: Independence, located: bool, step: RulesUsed, rules: frozenset[str]
) -> Iterator[tuple[Independence, Nodes]]:
    """The conditions in the step that are nearest the claim, each with the actions that stay in place."""
    contexts: list[tuple[Nodes, Nodes, Nodes, Nodes]] = []
    for old, new in step.pairs:
        if claim.left & old.outcome and (z := claim.right & moved(old, new)):
            # The step's other variables may be moved before this one, or after it.
            others = moved(old, new) & ~z
            acted = others & (old.do | new.do) & (claim.into if located else claim.given)
            between = (old.do & new.do | acted, old.given & new.given | others & claim.given & ~acted)
            contexts += [(old.outcome, z, x & ~z, w & ~z) for x, w in (old[1:], new[1:], between)]
    for _, checked in (*step.checked, *step.applications):
        if claim.left & checked.left and claim.right & checked.right:
            x = checked.into & checked.given
            contexts.append((checked.left, checked.right, x, checked.given ^ x))
    if not step.termwise and (not claim.right & ~step.may_act_on or separated(step.graph, claim)):
        sides = claim.left | claim.right
        cut = step.actions & (claim.into if located else claim.given)
        for x in dict.fromkeys([cut, *(cut | term.do for term in step.terms)]):
            contexts.append((claim.left, claim.right, x & ~sides, claim.given & ~x))
    for (y, z, x, w), rule in itertools.product(dict.fromkeys(contexts), rules.intersection(RULES)):
        yield side_condition(step.graph, rule, y, z, x, w), x


def _says_as_much(graph: CausalGraph, stated: Independence, needed: Independence) -> bool:
    """It has the same conditions in the same graph, or in one with fewer cuts, where it says more."""
    if stated.given != needed.given:
        return False
    if not (stated.into & ~needed.into or stated.out_of & ~needed.out_of):
        return True
    into, out_of = stated.into ^ needed.into, stated.out_of ^ needed.out_of
    return not gather(graph.parents, into) | gather(graph.spouses, into) | gather(graph.children, out_of)
