"""The roles of formulas that no sign joins to another: the next step, the answer, a mention, or unchecked."""

import re

from prover.equations.decide import decide
from prover.errors import InputError
from prover.kernel.expression import Term, free, probabilities
from prover.kernel.proof import Equation, Theorem
from prover.models.counterexamples import Countermodel
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.antecedents import Antecedents
from prover.reading.documents.equalities import Link
from prover.reading.documents.extents import Formula
from prover.reading.documents.page import SIGNS
from prover.reading.documents.patterns import ROMAN
from prover.reading.documents.unjudged import Parts, note_unjudged
from prover.reading.notation.tokens import BLANKS, Unreadable
from prover.rewriting.terms import has_actions

_A_PART = rf"(?:(?:[Tt]erm|[Ff]actor) \d|{ROMAN}) ?=$"
_AN_EFFECT = r"(?:[A-Z]E|[Ee]ffect|tau|psi|theta|[τψθ]) ?=$"


class Unsigned:
    def __init__(self, account: Account) -> None:
        self.account, self.page, self.tokens, self.read = account, account.page, account.tokens, account.read
        self._earlier = Antecedents(account)
        self._side: Formula | None = None  # the last one outside any reason
        self._parts = Parts(account)

    def settle(self) -> None:
        account = self.account
        formulas = [f for f in account.links.sides.formulas if f.strong or self._is_of_names(f)]
        rights = {link.right for link in account.links.links}
        for formula in formulas:
            if not formula.strong and not self._is_result(formula):
                account.of[formula] = "mention"
            elif formula not in account.of or (formula not in rights and self._is_inferred_number(formula)):
                formula.strong = True
                self._take(formula, is_last=formula is formulas[-1])
            elif account.of[formula] == "definition" and not account.is_query(formula):
                lead, trail = account.around(formula, formula)
                # No definition needs a rule.
                has_rule = self.page.reasons.read(f"{lead[-30:]} {trail[:20]}").rules
                if has_rule or (re.search(_A_PART, lead) and account.is_unused(formula)):
                    self._earlier.carry_on(formula, "part", lead, trail)
                if account.is_unused(formula):
                    self._unused(formula, lead, is_last=formula is formulas[-1])
            self._earlier.add(formula)
            if account.of[formula] in ("side", "unchecked") and not formula.aside:
                self._side = formula
        account.steps.sort(key=lambda link: link.sign)
        note_unjudged(account, self._parts)

    def _unused(self, formula: Formula, lead: str, *, is_last: bool) -> None:
        """As in "so NDE = B": a name that nothing else has may be the writer's for the query."""
        account, sides = self.account, self._against_query(formula)
        if not sides or free(sides[0]) != free(sides[1]) or stance.contrasts(lead, ""):
            return
        is_open = sides[0] not in self._parts.wholes and sides[0] not in account.earlier.values()
        if (is_last and is_open and re.search(_AN_EFFECT, lead)) or account.holds(sides):
            account.conclude(Link(None, formula.first, formula))

    def _is_of_names(self, formula: Formula) -> bool:
        """As are "the answer is N/M" and a weight 1/e(x)."""
        account, page = self.account, self.page
        if not (account.definitions and account.links.sides.is_operated(formula)):
            return False
        beside = page.previous(formula.first, BLANKS), page.next(formula.last, BLANKS)
        if any(self.tokens[index].type in SIGNS for index in beside) or formula in account.of:
            return False
        return bool((read := account.expression(formula)) and probabilities(read))

    def _is_result(self, formula: Formula) -> bool:
        lead, trail = self.account.around(formula, formula)
        return stance.concludes(lead, trail) or stance.refers(lead, trail) in ("whole", "side")

    def _is_inferred_number(self, formula: Formula) -> bool:
        """In "this equals B = 0.75", the numbers do not show that it equals B."""
        if self.account.of[formula] != "numbers" or self.account.is_query(formula):
            return False
        lead, _ = self.account.around(formula, formula)
        return stance.refers(lead, "") in ("whole", "side") or stance.concludes(lead, "")

    def _take(self, formula: Formula, *, is_last: bool) -> None:
        account, link = self.account, Link(None, formula.first, formula)
        lead, trail = account.around(formula, formula)
        is_query = account.is_query(formula)
        is_boxed = self.page.written(formula.first, formula.first).startswith(r"\boxed")
        refers = stance.refers(lead, trail) or ("result" if self._is_labelled(formula, lead) else None)
        is_answer = stance.concludes(lead, trail) or (is_boxed and self._stands_alone(formula))
        concludes = is_answer and not is_query
        refers = None if refers not in ("whole", "side") and stance.contrasts(lead, trail) else refers
        inferred = bool(refers) and not is_query
        is_dropped = self._side is not None and self._is_dropped(formula, self._side)
        ends = is_last and stance.presents(lead)
        if formula.aside and self._side and self._is_wordless(formula, self._side):
            account.of[formula] = "unchecked"
            account.cut_short[self._side] = Unreadable(
                "what follows could be a factor or a reason", formula.start
            )
        elif formula.aside and not (concludes or inferred):
            account.of[formula] = "reason"
        elif stance.denies(lead, trail):
            account.of[formula] = "not asserted"
        elif stance.factorizes(lead):
            self._factorize(link, formula)
        elif (
            (not is_query and self._earlier.at_other_state(formula, lead))
            or (concludes and self._earlier.of_effect(formula, lead))
            or (refers and not concludes and self._earlier.carry_on(formula, refers, lead, trail))
        ):
            pass
        elif concludes or (ends and not (is_query or is_dropped) and self._may_answer(formula)):
            if not account.conclude(link) and self.read(formula) not in self._parts.wholes:
                account.unchecked(link, "it is not clear what this is the answer for, so it is not checked")
        elif is_dropped:
            account.unchecked(link, "no sign joins this formula to the one before it, so it is not checked")
        elif not (
            (stance.contrasts(lead, trail) and not inferred) or self._is_mention(formula, lead, inferred)
        ):
            self._stray(link, formula)
        account.of.setdefault(formula, "mention")

    def _is_labelled(self, formula: Formula, lead: str) -> bool:
        """As an item of a list of steps is: "Condition on Z: B"."""
        if not (lead.endswith(":") and self._stands_alone(formula)):
            return False
        before = self.page.text[max(0, formula.start - 80) : formula.start]
        reason = self.page.reasons.read(before.rstrip("\n $").rpartition("\n")[2])
        return bool(reason.rules) or ("probability" in reason.kinds and bool(formula.indices[1:]))

    def _stray(self, link: Link, formula: Formula) -> None:
        """It is no fault if it answers the query rightly. If not, it may never have been meant to."""
        account, why = self.account, "this formula is no side of an equation, so it is not checked"
        if (sides := self._against_query(formula)) and not has_actions(sides[1]):
            outcome = decide(account.symbols, *sides)
            if isinstance(outcome, Theorem) and account.conclude(link):
                return
            why += "; as an answer to the query it is false" * isinstance(outcome, Countermodel)
        account.unchecked(link, why)

    def _factorize(self, link: Link, formula: Formula) -> None:
        product = self.read(formula)
        joint = product if isinstance(product, InputError) else Term(free(product))
        self.account.step(link, "this formula is read as the joint distribution of its variables", joint)

    def _against_query(self, formula: Formula) -> Equation | None:
        """The query and the formula, if that has the outcomes and the values of an answer."""
        query, expression = self.account.query, self.account.expression(formula)
        if query and expression and self.account.may_become(query, expression):
            return query, expression
        return None

    def _may_answer(self, formula: Formula) -> bool:
        return self._stands_alone(formula) and self._against_query(formula) is not None

    def _is_mention(self, formula: Formula, lead: str, inferred: bool) -> bool:
        """A term or a contrast names a quantity. So do a weight, a part of some side, and what is sought."""
        kinds = [self.tokens[index].type for index in formula.indices]
        if kinds in (["TERM"], ["SUM"], ["TERM", "SIGN", "TERM"]) and not inferred:
            return True
        if stance.weighs(lead) and "SUM" not in kinds:
            return True
        if not (expression := self.account.expression(formula)):
            return False
        sought = expression == self.account.query or (stance.seeks(lead) and self.account.is_query(formula))
        return sought or expression in self._parts

    def _stands_alone(self, formula: Formula) -> bool:
        after = self.tokens[self.page.next(formula.last, frozenset(["GAP", "MATH", "TAG", "STOP"]))]
        return self.page.mode(formula.first) == "display" or after.type in ("NEWLINE", "BREAK", "REMARK")

    def _is_wordless(self, formula: Formula, side: Formula) -> bool:
        """Whether it is all that stands behind a side, on its row of mathematics."""
        page, unseen = self.page, frozenset(["GAP", "TEXT", "END_TEXT", "TAG"])
        before, after = page.previous(formula.first, unseen | {"MATH"}), page.next(formula.last, unseen)
        follows = before == side.last and self.account.of[side] == "side" and page.mode(before) != "text"
        return follows and self.tokens[after].type in BLANKS

    def _is_dropped(self, formula: Formula, side: Formula) -> bool:
        """Whether it stands on its own right behind a side, of which it may be a factor or the next line."""
        page, first, alone = self.page, formula.first, self._stands_alone(formula)
        parted = page.blocks[first].paragraph != page.blocks[side.last].paragraph
        if page.next(side.last, BLANKS) == first:
            headed = parted and self.account.is_query(formula)
            return alone and not (headed or self.tokens[page.previous(first)].type == "TAG")
        under = page.rows[first] == page.rows[side.last] + 1 and page.begins_row(first)
        reasoned = self.tokens[page.previous(first, BLANKS)].type in ("END_REMARK", "END_TEXT", "NUMBER")
        return alone and under and reasoned and not parted
