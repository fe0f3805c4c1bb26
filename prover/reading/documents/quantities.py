"""What the `=` beside a quantity's name does: it defines the name, or claims something of it."""

import re

from prover.errors import InputError
from prover.kernel.expression import Expression, Term, free, probabilities
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.conditions import role_under
from prover.reading.documents.equalities import Link
from prover.reading.documents.extents import Formula, follows_sign
from prover.reading.documents.quantity_names import name_of
from prover.reading.notation.tokens import Unreadable, shown
from prover.rewriting.subexpressions import subexpressions
from prover.rewriting.terms import expectation, has_actions
from prover.syntax.printer import Plain

_DEFINES = re.compile(r":=|≔|≜|≝|\\(?:coloneq|triangleq|doteq)")
_FUNCTION = r"[fpP](?:_\w)?[(\[][\w',]+[)\]]"
_MEAN = r"\\?E[(\[][^]()]*[)\]]$"
# These are used again for something else in the next exercise.
_PASSING_NAMES = re.compile(r"(?i)[lr]hs|numerator|denominator|term|factor|step|side|this|^it$")


class Quantities:
    def __init__(self, account: Account) -> None:
        self.account, self.page, self.tokens, self.text = account, account.page, account.tokens, account.text
        self._functions: set[int] = set()  # by their signs; known ahead of all uses, which may read as terms
        for left, sign, right, _ in account.links.links:
            if left and right and not left.indices[1:] and self._is_function(left, sign, right):
                self._functions.add(sign)
                account.definitions.expect(name_of(left.written), right)
                account.definitions.shadows = True

    def take(self, link: Link, lead: str) -> None:
        account = self.account
        formula, name = link.left or link.right, link.name
        if not formula:
            return
        if link.right and stance.concludes(f"{lead} =", "") and account.conclude(link._replace(name="")):
            return
        first, earlier = account.definitions.get(name), None
        if not first and self._claims_effect(link, formula, lead):
            return
        defines = _DEFINES.match(self.page.written(link.sign, link.sign)) or stance.defines(lead)
        defines = defines and not (first and self._is_explained(first, formula, lead))
        is_passing = bool(_PASSING_NAMES.search(name)) and not self._is_same_part(name, first, formula)
        is_passing |= stance.is_of_an_arm(lead)
        if not (defines or is_passing) or (first and self._is_chained(first, link)):
            earlier = account.read(first) if first else self._instance(name, link.sign)
            earlier = None if isinstance(earlier, InputError) and not first else earlier
        if earlier is not None and self._is_claimed(first, formula):
            said = f"defined at {account.span(first).place}" if first else "defined above"
            self._claim(link, lead, formula, earlier, said)
            account.of |= {first: "side"} if first and first.strong and account.steps[-1:] == [link] else {}
            if isinstance(earlier, InputError):  # it costs one step only
                account.definitions[name] = formula
        elif earlier is not None and first and formula.strong and not first.strong:
            account.unchecked(link, f"{shown(name)} is a random variable above, so this is not checked")
        else:
            self._define(link, lead, formula, first, is_said=bool(defines))

    def _define(
        self, link: Link, lead: str, formula: Formula, first: Formula | None, *, is_said: bool
    ) -> None:
        """Unless the text says that it defines the name, what may be a claim instead is noted."""
        account, name, span = self.account, link.name, self.account.span(formula)
        account.definitions[name] = formula
        if re.match(r"[-\d]|[^(]*\+", name) and link.right and not is_said:
            account.give(link, "definition", "")
            account.leave(account.sign(link.sign), f"{shown(name)} is not defined, so this is not checked")
            return
        sign = "`=`" if self.tokens[link.sign].type == "EQUALS" else "formula"
        note = f"this {sign} is read as the definition of {shown(name)}"
        account.give(link, "definition", note * account.links.sides.is_probability(formula))
        if formula.strong and isinstance(error := account.read(formula), InputError):
            account.leave(span, f"this definition cannot be read: {error.message}")
        if is_said:
            return
        effect = next((each for each in account.links.glossary.effects if name[1:].endswith(each)), "")
        if effect and name[0].isalpha() and name[:3].islower() and not stance.is_naive(lead):
            account.leave(span, f"this is read as another quantity than {shown(effect)}")
        sides = account.sides(first, formula)
        if sides and sides[0] != sides[1] and free(sides[0]) == free(sides[1]):
            account.leave(span, f"this is not checked against the earlier {shown(name)}")

    def _is_explained(self, first: Formula, again: Formula, lead: str) -> bool:
        """As in "A = Q, where Q := B", which says that A is B."""
        is_in_front = self.tokens[self.page.next(first.last)].type == "EQUALS"
        is_in_front &= not follows_sign(self.page, first)
        return again.start - first.end < 200 and ("where" in lead or is_in_front)

    def _is_same_part(self, name: str, first: Formula | None, again: Formula) -> bool:
        """Whether a numbered one, such as `term 1`, still has the outcomes that it had."""
        sides = self.account.sides(first, again)
        return name[-1].isdigit() and (
            not sides or self.account.outcomes(sides[0]) == self.account.outcomes(sides[1])
        )

    def _is_chained(self, first: Formula, link: Link) -> bool:
        """Whether the name stands between two formulas, as in A = RHS = B."""
        start, end = first.end, self.tokens[link.sign].start
        between = name_of(self.text[start:end]) if end - start < 200 else ""
        return bool(re.fullmatch(rf"(?:=\w+)*={re.escape(link.name)}", between))

    def _claim(
        self, link: Link, lead: str, formula: Formula, meaning: Expression | InputError, said: str
    ) -> None:
        """The step from what a name stands for."""
        account = self.account
        if not isinstance(meaning, InputError) and (
            role := role_under(account, link, lead, meaning, account.read(formula))
        ):
            account.withhold(link, role)
        else:
            account.step(link, f"{shown(link.name)} is read as {said}", meaning)

    def _claims_effect(self, link: Link, formula: Formula, lead: str) -> bool:
        """The ATE has its meaning already: a first formula for it is a claim, unless it restates that."""
        account = self.account
        glossary, symbols = account.links.glossary, account.symbols
        if not (side := account.expression(formula)):
            if is_claim := formula.strong and link.name in glossary.effects:
                account.step(link, "", account.read_at(link.name, self.tokens[link.sign].start))
            return is_claim
        if not probabilities(side):
            return False
        is_causal = has_actions(side)
        if glossary.effect(link.name, or_naive=is_causal) is None:
            return False
        if not is_causal and stance.is_naive(lead):
            account.give(link, "not asserted", "this formula is said to be naive, so it is not checked")
            return True
        for meaning in account.usual_meanings(link.name, self.tokens[link.sign].start, side)[:1]:
            is_spelt_out = all(
                name_of(self.page.written(i, i)) not in self.page.defined for i in formula.indices
            )
            if is_causal and is_spelt_out and account.holds((meaning, side)):
                return False
            self._claim(link, lead, formula, meaning, Plain(symbols).expression(meaning))
            return True
        if not is_causal:
            account.unchecked(link, f"say what {shown(link.name)} is, with do(), for this to be checked")
        return not is_causal

    def _instance(self, name: str, sign: int) -> Expression | InputError | None:
        place = self.tokens[sign].start
        try:
            body = self.account.definitions.instance(name, place)
        except Unreadable as error:
            return self.account.source.error(error)
        return self.account.read_at(body, place) if body else None

    def _is_claimed(self, first: Formula | None, again: Formula) -> bool:
        """Whether a name's second formula is said to equal its first. One with no term defines a variable."""
        for formula in filter(None, (first, again)):
            side = self.account.expression(formula)
            if not (formula.strong or (side and probabilities(side))):
                return False
        return not (first and self._is_restated(first, again))

    def _is_restated(self, first: Formula, again: Formula) -> bool:
        """Whether it is the same definition at other constants, or the query of another exercise."""
        account = self.account
        if not (sides := account.sides(first, again)):
            return False
        old, new = sides
        if (
            isinstance(old, Term)
            and isinstance(new, Term)
            and old.do
            and new.do
            and not account.outcomes(old) & account.outcomes(new)
        ):
            return True
        kinds = [[type(part) for _, part in subexpressions(side)] for side in sides]
        alike = kinds[0] == kinds[1] and account.shapes(old) == account.shapes(new)
        return alike and bool(account.symbols.constants(free(old) ^ free(new)))

    def defines_function(self, link: Link) -> bool:
        if not (link.left and link.right and link.sign in self._functions):
            return False
        self.account.definitions[name := name_of(link.left.written)] = link.right
        self.account.give(link, "definition", f"this `=` is read as the definition of {shown(name)}")
        return True

    def _is_function(self, left: Formula, sign: int, right: Formula) -> bool:
        """As in p(x) = P(D=1 | x) and "let f(x) = ...", where the left side is no probability."""
        name = name_of(left.written)
        if not re.fullmatch(_FUNCTION, name) or follows_sign(self.page, left):
            return False
        lead, defines = stance.lead(self.text, left.start), _DEFINES.match(self.page.written(sign, sign))
        is_density = name[0] != "f" or re.match("f[_(]", right.written)
        if not is_density and (
            defines or stance.defines(f"{lead} f") or re.match(_MEAN, name_of(right.written))
        ):
            return True
        is_score = defines or "propensity" in lead.lower() or name[0] == "p" != right.written[0]
        if not (is_score and not right.indices[1:] and (sides := self.account.sides(left, right))):
            return False
        other = expectation(sides[1]) or sides[1]
        return isinstance(other, Term) and sides[0] == Term(other.given) and not other.do
