"""An equation under a condition. It is applied if the graph meets the condition, and else only quoted."""

import re

from prover.errors import InputError
from prover.kernel.expression import Expression
from prover.kernel.premises import worlds_of
from prover.kernel.separation import separated
from prover.kernel.sets import gather
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.clauses import Clauses
from prover.reading.documents.equalities import Link
from prover.reading.documents.extents import Formula
from prover.reading.documents.patterns import PROBABILITY
from prover.reading.documents.written import Role
from prover.reading.notation.independences import plain
from prover.verification.derivation import equation_of
from prover.verification.graph_claims import GraphClaim, Readings

_IF = r"(?is)^.*?\b(?:if|whenever|provided)\b"
_ALWAYS = (
    r"(?:(?:positivity|overlap|consistency|SUTVA|the assumptions|the (?:graph|DAG) is (?:correct|right)"
    r"|holds?|and|\S+ is (?:binary|discrete|observed|measured)|0 ?< ?\S+ ?< ?1)[ ,]*)++"
)
_THEN = r"(?:(?!\band\b)[^.\n]){0,40}\s*\$*"  # from a supposed equation to what follows from it


def role_under(account: Account, link: Link, lead: str, *read: Expression | InputError) -> Role | None:
    """None if it is a step. `read` are its two sides, one of which may be what a name stands for."""
    formulas = [side for side in (link.left, link.right) if side]
    start, end, sides = formulas[0].start, formulas[-1].end, equation_of(*read)
    written = account.text[start:end]
    letters = set(re.findall(r"\b[a-z]\b", written.lower())) - {"p"}
    is_general = letters == set("xyzw") and sum(len(side.indices) for side in formulas) == 2
    condition = stance.condition(account.text, start, end)
    strangers = sum(isinstance(side, InputError) and "no variable" in side.message for side in read)
    if (is_general or condition) and (strangers or stance.quotes(lead)):
        return "rule"
    if not sides:
        return "rule" if strangers == 2 and stance.recalls(lead) else None
    said, graph = account.page.reasons.read(condition), account.symbols.graph
    if said.statements or (not said.unread and stance.conjuncts(condition) <= len(said.independences)):
        holds = all(map(worlds_of(account.symbols).independent, said.independences))
        return None if holds and all(separated(graph, each.claim) for each in said.statements) else "rule"
    is_met: bool | None
    if "random" in condition and (treated := account.links.glossary.treatment):
        is_met = not gather(graph.parents, treated) | gather(graph.spouses, treated)
    elif condition or (stance.supposes(lead) and account.tokens[link.sign].type != "RELATION"):
        is_met = _is_met(account, condition or lead, formulas[0], sides[0])
    else:
        is_met = not stance.stratifies(lead) or bool(PROBABILITY.search(written))
    if is_met or account.holds(sides):
        return None
    return "unchecked" if is_met is None and not condition else "rule"


def _is_met(account: Account, condition: str, formula: Formula, effect: Expression) -> bool | None:
    """None unless all of it is understood."""
    symbols, supposed = account.symbols, account.supposed
    if (
        supposed
        and supposed.right
        and ":=" not in condition
        and re.fullmatch(_THEN, account.text[supposed.right.end : formula.start])
    ):
        if account.tokens[supposed.sign].type == "RELATION":  # positivity, or else anything
            return bool(re.search(r"0 ?<|> ?0", plain(condition))) or None
        return account.holds(sides) if (sides := account.sides(supposed.left, supposed.right)) else None
    words = re.sub(rf"{_IF}|\bthen\b.*", "", plain(condition))
    if re.fullmatch(_ALWAYS, words.strip(" ,")) or ":=" in words:
        return True
    said = Clauses(account.page.names, words, GraphClaim(account.span(formula), is_reason=False))
    adds_conditions = said.given | said.into | said.out_of
    is_plain = said.understood and not (said.qualified or said.passed_over or adds_conditions)
    if not (is_plain and said.claims):
        return None
    readings = [next(Readings(symbols, (), effect).of(claim), None) for claim in said.claims]
    verdicts = [
        all(separated(symbols.graph, each) for each in reading) == claim.affirmed
        for claim, reading in zip(said.claims, readings, strict=True)
        if isinstance(reading, list)
    ]
    return all(verdicts) if len(verdicts) == len(readings) else None
