"""What words such as "this", "the second factor" and "the effect of X on M" stand for."""

import re
from collections import deque
from collections.abc import Sequence

from prover.kernel.expression import (
    Addition,
    Expression,
    Probability,
    Product,
    Ratio,
    Sum,
    Term,
    factors,
    free,
    probabilities,
    rename,
)
from prover.kernel.sets import is_single, node_set, union, unprimed
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.equalities import Link
from prover.reading.documents.extents import Formula
from prover.reading.documents.quantity_names import name_of
from prover.rewriting.subexpressions import binders, used_as_numbers
from prover.rewriting.terms import has_actions
from prover.syntax.printer import Plain

_PARTS = "part", "numerator", "denominator"
_REACH = 12  # formulas
_OPERATIONS = frozenset(["probability", "algebra", "expansion", "summary", "lemma", "action"])


class Antecedents:
    """Each public method but `add` makes a step to a formula, and returns whether it has found its start."""

    def __init__(self, account: Account) -> None:
        self.account, self.page, self.read = account, account.page, account.expression
        self._earlier = deque[Formula](maxlen=_REACH)

    def add(self, formula: Formula) -> None:
        self._earlier.appendleft(formula)

    def carry_on(self, formula: Formula, refers: str, lead: str, trail: str) -> bool:
        """As in "by rule 2 this is B": from the last side or term that has the outcomes of B."""
        account, new = self.account, self.read(formula)
        if not (new and self._earlier) or re.search(r"(?i)\b(?:after|under) (?:the interven|do\()", lead):
            return False
        between = self.page.text[self._earlier[0].end : formula.start]
        reason = self.page.reasons.read(f"{lead[-len(between) :]} {trail[:30]}")
        is_apart = re.search(r"(?s)\w.{40}\.\s|\.\s.*\w\.\s", between)  # by a sentence
        follows = refers in ("whole", "side") and not is_apart
        is_compound = not isinstance(new, Probability) and refers != "nth"
        if not (reason.rules or reason.kinds & _OPERATIONS or follows or refers in _PARTS or is_compound):
            return False
        if refers in ("numerator", "denominator"):
            return self._from_ratio(formula, refers, new)
        if refers == "whole" and (named := self._subject(lead)):
            return self._step(None, named, formula)
        last, *others = self._earlier
        roles = [account.of[each] for each in (last, *others[:1])]
        may_be_last = refers != "side" and roles[0] != "not asserted" and roles != ["definition"] * 2
        has_premise = refers == "whole" and re.match(r"(?i)\W*(?:since|because|as|using)\b", lead)
        is_inferred = has_premise and not re.search(r"\band\b", between)
        for earlier in self._earlier:
            old, is_subject = self.read(earlier), earlier is last and may_be_last
            is_subject = is_subject and (follows or account.is_query(earlier))
            if refers == "whole" and account.of[earlier] == "unchecked":
                break  # that may be what is meant
            if not old or not (account.of[earlier] == "side" or is_subject):
                continue
            if is_inferred and not re.search(r"\.\s", self.page.written(earlier.last, formula.first)):
                continue  # "since A = B, this is C"
            terms = [term for term in _parts(old, lead, new) if account.may_become(term, new)]
            is_term = isinstance(old, Probability) and account.outcomes(old) == account.outcomes(new)
            # Only all of a side can keep its sum, whichever factor the rule was for.
            keeps_sum = isinstance(old, Sum) and old.bound & union(binders(new)) & ~used_as_numbers(new)
            is_whole = refers not in ("part", "nth") or keeps_sum
            if is_term or (is_whole and account.may_become(old, new)):
                left, start = earlier, old
            elif len(terms) == 1:
                left, start = None, terms[0]
            else:
                continue
            # "Summing over z gives" has other free values, and is no step.
            if refers != "result" or reason.rules or free(start) == free(new):
                return self._step(left, start, formula)
        return False

    def at_other_state(self, formula: Formula, lead: str) -> bool:
        """As in "likewise for X=0: B", from the last effect that has another state of X."""
        symbols, said = self.account.symbols, stance.repeats(lead)
        if not said or (node := self.page.names.find(said[0])) is None:
            return False
        outcomes = (new := self.read(formula)) and self.account.outcomes(new)
        for side in (f for f in self._earlier if self.account.of[f] == "side"):
            if (
                (old := self.read(side))
                and has_actions(old)
                and outcomes in (None, self.account.outcomes(old))
            ):
                state = symbols.constants(symbols.of(node_set(node), free(old)))
                if is_single(state):
                    start = rename(symbols, old, {state: symbols.constant(node, said[1])})
                    return self._step(None, start, formula)
        return False

    def of_effect(self, formula: Formula, lead: str) -> bool:
        """As in "the effect of X on M is B", which need not be the effect that the text is about."""
        named, new = re.search(r"effect of (\w+) on (\w+)(?!.*effect)", lead), self.read(formula)
        x, y = map(self.page.names.find, named.groups()) if named else (None, None)
        if x is None or y is None or x == y or not new or stance.is_naive(lead):
            return False
        query, effect = self.account.query, Term(unprimed(node_set(y)), unprimed(node_set(x)))
        return effect != query and free(new) == free(effect) and self._step(None, effect, formula)

    def _subject(self, lead: str) -> Expression | None:
        """As in "Q is observed: it equals B"."""
        said = re.match(r"\W*(\S+) is [\w ]+[:,;] (?:so |and )?it\b", lead)
        return said and self.read(self.account.definitions.get(name_of(said[1])))

    def _from_ratio(self, formula: Formula, half: str, new: Expression) -> bool:
        """As in "the denominator is B": the last that has the free values of B, or else the last."""
        sides = filter(None, map(self.read, self._earlier))
        halves = [getattr(part, half) for side in sides for part in factors(side) if isinstance(part, Ratio)]
        alike = [each for each in halves if free(each) == free(new)]
        return bool(halves) and self._step(None, (alike or halves)[0], formula)

    def _step(self, left: Formula | None, start: Expression, formula: Formula) -> bool:
        if start != self.read(formula):
            formula.aside, written = False, Plain(self.account.symbols).expression(start)
            note = f"this formula is read as what {written} comes to"
            self.account.step(Link(left, formula.first, formula), note, start)
        return True


def _parts(side: Expression, lead: str, new: Expression) -> Sequence[Expression]:
    """The summand that is named, as "the first term" of a difference is; or else its terms."""
    named = re.search(r"\b(first|second|last) term\b(?!.*\bterm\b)", lead[-60:])
    if named and isinstance(side, Addition) and side.parts[1:]:
        summand = side.parts[{"first": 0, "second": 1, "last": -1}[named[1]]]
        return (
            factors(summand) if isinstance(summand, Product) and isinstance(new, Probability) else [summand]
        )
    return list(dict.fromkeys(probabilities(side)))
