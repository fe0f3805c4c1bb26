"""What each pair of joined formulas is: a step, a definition, numbers, or something not asserted."""

import re

from prover.kernel.expression import Expression, Probability
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.conditions import role_under
from prover.reading.documents.equalities import Link
from prover.reading.documents.numbers import Numbers
from prover.reading.documents.page import SIGNS
from prover.reading.documents.quantities import Quantities
from prover.reading.documents.written import Role
from prover.reading.notation.tokens import BLANKS, shown

_UNEQUAL = re.compile(r"!=|=/=|≠|\\neq?\b|\\not\s*=")
_ROUGHLY = re.compile(r"≈|\\approx|\\simeq")


class Roles:
    def __init__(self, account: Account) -> None:
        self.account, self.page, self.tokens, self.text = account, account.page, account.tokens, account.text
        self._quantities, self.numbers = Quantities(account), Numbers(account)
        # A text that only asks wants an answer.
        self._asserts = not all(map(self._is_asked, account.links.links))

    def take(self, link: Link, before: Link | None, after: Link | None, first: Expression | None) -> None:
        """`before` and `after` are its neighbours in its chain, which starts from `first`."""
        account = self.account
        left, sign, right, name = link
        self.numbers.catch_up(self.tokens[sign].start)
        token, written = self.tokens[sign], self.page.written(sign, sign)
        lead, trail = account.around(left or sign, right or sign)
        role = self._withheld(link, before, after, lead, trail)
        numeric = [side for side in (left, right) if side and account.links.sides.is_numeric(side)]
        roughly = bool(_ROUGHLY.match(written))
        is_equation = token.type not in ("RELATION", "ARROW") or roughly
        if any(map(self.numbers.runs_on, numeric)):
            account.give(
                link, "numbers", "a number here goes on, as 1,250 or 3 out of 10, so this is not checked"
            )
            return
        if len(numeric) == 2 and left and right:
            if not role and is_equation:
                self.numbers.check_arithmetic(left, sign, right, roughly=roughly)
        elif (
            stance.contradicts(lead, trail)
            and not (before or after)
            and account.holds(account.sides(left, right))
        ):
            self._relation(link, "≠", stance.is_general(lead, trail))
        elif role:
            account.withhold(link, role)
        elif left and right and stance.differs(self.text[left.end : token.start][:80]):
            self._relation(link, "≠", stance.is_general(lead, trail))
        elif right and re.match(r"\$[A-Z]", self.text[right.end : right.end + 2]):
            account.unchecked(link, "this side goes on past its `$`, so it is not checked")
        elif token.type == "RELATION" and not (numeric or name):
            self._relation(link, written, stance.is_general(lead, trail))
        elif token.type == "RELATION" and (name or not roughly):
            self._bound(link, written, stance.is_general(lead, trail))
        elif token.type == "ARROW":
            self._arrow(link, f"{lead} {trail[:40]}")
        elif name:
            self._quantities.take(link, lead)
        elif self._quantities.defines_function(link):
            pass
        elif roughly or self.numbers.are_put_in(link, numeric, before):
            self.numbers.check_substitution(link, is_data=not before, roughly=roughly)
        elif self.numbers.come_first(link):
            account.unchecked(link, "numbers are put in before the formula is stated, so this is not checked")
        else:
            account.step(link)
            if first and (formula := account.expression(right)):
                self.numbers.stated.identify(first, formula)
        if right and right in numeric and first and is_equation and not after:
            self.numbers.state(first, right, asserted=not role)

    def _withheld(
        self, link: Link, before: Link | None, after: Link | None, lead: str, trail: str
    ) -> Role | None:
        """The role of an equation that its writer does not assert."""
        if self._is_asked(link) and self._asserts:
            return "not asserted"
        follows_a_denial = link.left and self.account.of.get(link.left) == "not asserted"
        if before and follows_a_denial and not self._is_asked(before):
            return "not asserted" if self.page.blocks[before.sign] is self.page.blocks[link.sign] else None
        if stance.denies("" if before else lead, "" if after else trail) or stance.asks(lead, trail):
            return "not asserted"
        if before or after or not (link.left and link.right):
            return None  # a chain is no rule
        return role_under(self.account, link, lead, *map(self.account.read, (link.left, link.right)))

    def _is_asked(self, link: Link) -> bool:
        sign = self.page.written(link.sign, link.sign)
        return self.tokens[link.sign].type in SIGNS and ("?" in sign or "≟" in sign)

    def _relation(self, link: Link, written: str, general: bool) -> None:
        account = self.account
        if not _UNEQUAL.match(written):
            account.unchecked(link, f"{shown(written)} is not an equality, so this claim is not checked")
        elif general:
            is_false = account.holds(account.sides(link.left, link.right))
            account.give(
                link, "not asserted", "this `≠` is said in general, so it is not checked" * (not is_false)
            )
            if is_false:
                account.doubt(
                    account.sign(link.sign), "this `≠` is said in general, but is false of this graph"
                )
        elif account.sides(link.left, link.right):
            account.inequations.append(link)
            account.give(link, "side", "")
        else:
            account.unchecked(link, "a side of this `≠` cannot be read, so it is not checked")

    def _bound(self, link: Link, written: str, general: bool) -> None:
        """By a name or a number. That a lone term is positive is an assumption."""
        account = self.account
        is_compound = any(side and side.strong and side.indices[1:] for side in (link.left, link.right))
        if link.name or not is_compound:
            account.give(link, "mention" if link.name else "numbers", "")
        elif _UNEQUAL.match(written):
            self._relation(link, written, general)
        else:
            account.give(link, "numbers", f"{shown(written)} is not an equality, so this is not checked")

    def _arrow(self, link: Link, sentence: str) -> None:
        """In a sentence it may only set two things side by side."""
        account = self.account
        left, sign, right, _ = link
        assert left and right
        if left.aside or right.aside:
            account.give(link, "reason", "")
        elif self._rewrites_a_factor(link):
            return  # as if it said "gives"
        elif (
            self.page.begins_row(sign)
            or self.tokens[sign].value
            or re.search(stance.RULE, sentence)
            or self.page.begins_row(left.first)
            or account.of.get(left) == "side"
        ):
            account.step(link, "an arrow between two expressions is read as `=`")
        else:
            account.unchecked(link, "this arrow is not checked; write `=` if it is a step")

    def _rewrites_a_factor(self, link: Link) -> bool:
        """As in "second factor: rule 3 -> P(z)", which does not go on from the side above."""
        sides, before = self.account.sides(link.left, link.right), self.page.previous(link.sign, BLANKS)
        if not (sides and link.left and isinstance(sides[1], Probability)) or before == link.left.last:
            return False
        return not (self.page.begins_row(link.sign) or self.account.may_become(*sides))
