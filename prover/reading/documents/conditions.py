"""An equation under a condition. It is applied if the graph meets the condition, and else only quoted."""

import re

from prover.errors import InputError
from prover.kernel.premises import worlds_of
from prover.kernel.separation import separated
from prover.kernel.sets import gather
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.clauses import Clauses
from prover.reading.documents.extents import Formula
from prover.reading.documents.patterns import PROBABILITY
from prover.reading.notation.independences import plain
from prover.verification.graph_claims import GraphClaim, Readings

_IF = r"(?is)^.*?\b(?:if|whenever|provided)\b"


def is_quoted(account: Account, left: Formula, right: Formula, lead: str) -> bool:
    start, end = left.start, right.end
    written = account.text[start:end]
    letters = set(re.findall(r"\b[a-z]\b", written.lower())) - {"p"}
    general = letters == set("xyzw") and len(left.indices) == len(right.indices) == 1
    condition = stance.condition(account.text, start, end)
    errors = [side.message for side in map(account.read, (left, right)) if isinstance(side, InputError)]
    if not (general or condition):
        # Other words are a condition only if they are understood, and false.
        is_unmet = re.match(_IF, lead) and _is_met(account, lead, left) is False
        if is_unmet or (stance.stratifies(lead) and not PROBABILITY.search(written)):
            return not account.holds(account.sides(left, right))
        return stance.recalls(lead) and sum("no variable" in error for error in errors) == 2
    if stance.quotes(lead) or any("no variable" in error for error in errors):
        return True
    if errors or not condition:
        return False
    said, graph = account.page.reasons.read(condition), account.symbols.graph
    if said.statements or (not said.unread and stance.conjuncts(condition) <= len(said.independences)):
        is_met = all(map(worlds_of(account.symbols).independent, said.independences))
        return not (is_met and all(separated(graph, each.claim) for each in said.statements))
    if "random" in condition and (treated := account.links.glossary.treatment):
        is_met = not gather(graph.parents, treated) | gather(graph.spouses, treated)
    else:
        is_met = bool(_is_met(account, condition, left))
    return not (is_met or account.holds(account.sides(left, right)))


def _is_met(account: Account, condition: str, left: Formula) -> bool | None:
    """Whether words are true of the effect on the left side. None unless all of them are understood."""
    symbols, effect = account.symbols, account.expression(left)
    words = re.sub(rf"{_IF}|\bthen\b.*", "", plain(condition))
    said = Clauses(account.page.names, words, GraphClaim(account.span(left), is_reason=False))
    adds_conditions = said.given | said.into | said.out_of
    is_plain = said.understood and not (said.qualified or said.passed_over or adds_conditions)
    if not (effect and is_plain and said.claims):
        return None
    readings = [next(Readings(symbols, (), effect).of(claim), None) for claim in said.claims]
    verdicts = [
        all(separated(symbols.graph, each) for each in reading) == claim.affirmed
        for claim, reading in zip(said.claims, readings, strict=True)
        if isinstance(reading, list)
    ]
    return all(verdicts) if len(verdicts) == len(readings) else None
