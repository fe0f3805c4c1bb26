"""Which formulas each sign joins. A table's rows and some words join formulas too."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from prover.reading.documents import stance
from prover.reading.documents.extents import Formula, follows_sign
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.page import FORMULA, SIGNS, Page
from prover.reading.documents.quantity_names import name_of
from prover.reading.documents.references import References
from prover.reading.documents.sides import Sides
from prover.reading.notation.spellings import GREEK
from prover.reading.notation.tokens import BLANKS

_ROW_ENDS = re.compile(r"[ $]*(?:\| *(?:\n|\Z)|\\\\)")


class Link(NamedTuple):
    """A side that is missing is None. Where no sign is written, `sign` is the right side's first token."""

    left: Formula | None
    sign: int
    right: Formula | None
    name: str = ""  # of the quantity that stands for the missing side


class Links:
    def __init__(self, page: Page, glossary: Glossary) -> None:
        self.page, self.tokens, self.glossary = page, page.tokens, glossary
        self.sides = Sides(page)
        self._strong = [formula for formula in self.sides.formulas if formula.strong]
        self.between_variables: list[Link] = []  # such as Y = Y(T)
        self._let = {f.first: stance.named(page.text, f.start) for f in self._strong}
        self._references = References(page, self.sides.formulas)
        signed = list(self._signed())
        taken = {side for link in signed for side in (link.left, link.right)}
        self.links = sorted(
            [*signed, *self._in_words(signed), *self._with_values(taken), *self._in_tables(taken)],
            key=lambda link: link.sign,
        )

    def _signed(self) -> Iterator[Link]:
        page, tokens = self.page, self.tokens
        current: Formula | None = None  # what a row that starts with `=` carries on from
        displayed: Formula | None = None  # the same, leaving out formulas in sentences
        mentioned: Formula | None = None
        columns: dict[int, Formula] = {}  # the last side in each, of a display with chains side by side
        for index, token in enumerate(tokens):
            if (formula := self.sides.ending.get(index)) and formula.strong and not formula.aside:
                mentioned = formula
                if self._stands_alone(formula):
                    current = displayed = formula
            if self._let.get(index):
                yield Link(None, index, self.sides.starting[index], name_of(self._let[index]))
            if token.type not in SIGNS:
                continue
            carried = (displayed if page.mode(index) == "display" else None) or current or mentioned
            if carried and mentioned and self._is_fresh(mentioned, carried, index):
                carried = mentioned
            left, name = self.sides.left(index, carried)
            right, repeated = self.sides.right(index)
            if above := self._in_column(columns, index, left, right):
                left, name = above, ""
            if reference := self._references.before(index):
                left, name = self._references.side(reference), ""
            if repeated:
                if left and left.strong and not left.aside:
                    current = displayed = left
                continue
            if right and all(tokens[i].type == "DOTS" for i in right.indices):  # A = ... = B
                self.sides.ending[right.last] = left or right
                current = displayed = left or current
                continue
            if not right and (token.type == "RELATION" or tokens[index - 1].type == "REMARK"):
                continue  # as in "(= in other words)" and Quarto's {=latex}
            numbers = left and right and self.sides.is_numeric(left) and self.sides.is_numeric(right)
            if not any(side and self.sides.is_probability(side) for side in (left, right)):
                if (numbers and right and not right.aside) or tokens[index - 1].value == "&":
                    current = displayed = mentioned = right  # no chain goes on past another equation
                name = left.written if left and not follows_sign(page, left) else name
                if right and token.type == "EQUALS" and self._defines_variable(name_of(name), right):
                    yield Link(None, index, right, name_of(name))
                elif token.type == "EQUALS" and not numbers:
                    self.between_variables.append(Link(left, index, right))
                if not (numbers and left and (follows_sign(page, left) or self.sides.is_operated(left))):
                    continue
            if token.type == "ARROW" and not self._rewrites(left, index, right):
                continue
            if right and not right.aside:
                current = right
                is_inline = page.mode(index) == "inline" or (displayed and self.sides.is_in_remark(index))
                if not is_inline or displayed is left or page.begins_row(index):
                    displayed = right
            yield self._named(Link(left, index, right, name))

    def _in_column(
        self, columns: dict[int, Formula], sign: int, left: Formula | None, right: Formula | None
    ) -> Formula | None:
        """The side above a sign that opens a cell, if it would else go on from another column."""
        page, tokens, cell = self.page, self.tokens, self.page.cells[sign]
        above, is_aligned = columns.get(cell), tokens[sign - 1].value == "&"
        opens_cell = page.begins_row(sign) or (is_aligned and tokens[sign - 2].value == "&")
        goes_on = (
            above
            and opens_cell
            and page.blocks[above.first] is page.blocks[sign]
            and left in columns.values()
        )
        if right and cell and page.mode(sign) == "display" and (goes_on or left is above or is_aligned):
            columns[cell] = right
        return above if goes_on else None

    def _is_fresh(self, formula: Formula, carried: Formula, sign: int) -> bool:
        """Whether it opens the row above a sign, long after the last chain."""
        page = self.page
        is_above = page.rows[formula.last] == page.rows[sign] - 1 and page.begins_row(formula.first)
        return is_above and page.blocks[sign].paragraph - page.blocks[carried.last].paragraph > 3

    def _defines_variable(self, name: str, right: Formula) -> bool:
        r"""As \delta_i = Y_i(1) - Y_i(0) does, for E[\delta_i]."""
        macro = re.match(r"\\(?:var)?([a-zA-Z]+)", name)
        is_node = self.page.knows(re.sub(r"_i(?![a-z])|[_^]obs|\(\w\)$", "", name))
        if (
            is_node
            or (name.isupper() and self.page.names.joined(name))
            or len(right.indices) < 2
            or (macro and macro[1].lower() not in GREEK)
        ):
            return False
        letters = (token.value.text[:1] for i in right.indices if (token := self.tokens[i]).type == "NAME")
        is_name = re.fullmatch(r"\\?[^\W\d][\w^]*(?:\([\w,]+\))?", name)
        return bool(is_name) and any(map(self.page.knows, letters))

    def _rewrites(self, left: Formula | None, sign: int, right: Formula | None) -> bool:
        """Whether an arrow joins two expressions, not two equations."""
        if not (left and right and left.strong and right.strong):
            return False
        after = self.page.next(right.last, frozenset(["GAP", "MATH"]))
        is_subject = self.page.written(after, after) in ("is", "has", "can", "cannot")
        is_subject = is_subject and bool(re.match(stance.IMPLIES, self.page.written(sign, sign)))
        return not is_subject and self.tokens[self.page.next(right.last)].type not in ("EQUALS", "RELATION")

    def _named(self, link: Link) -> Link:
        """With a name in the place of a side that is one: Q, \\tau or \\pi(z)."""
        page, tokens, (left, sign, right, name) = self.page, self.tokens, link
        after = page.next(sign, BLANKS | {"TEXT"})
        if left and self.sides.is_name(left) and not (left.indices[1:] and follows_sign(page, left)):
            name, left = left.written, None
        elif (
            right
            and len(right.indices) == 1
            and self.sides.is_name(right)
            and not self.sides.is_mistyped(right)
        ):
            name, right = right.written, None
        elif not right and tokens[after].type == "WORD" and tokens[after + 1].type not in FORMULA - {"NAME"}:
            word = page.written(after, after)
            name = word if word in page.defined or not page.begins_row(sign) else name
        return Link(left, sign, right, name_of(name))

    def _in_words(self, signed: list[Link]) -> Iterator[Link]:
        """As in "A, which reduces to B", and "the ATE is A" once that name is defined."""
        text = self.page.text
        rights, lefts = {link.right for link in signed}, {link.left for link in signed}
        for formula in self._strong if self.page.defined else ():
            words = stance.subject(text, formula.start, formula.end)
            starts = (at for at in range(len(words))[-3:] if not stance.is_object(" ".join(words[:at])))
            names = (name_of("".join(words[first:])) for first in starts)
            name = next(
                (name for name in names if self.page.defined.get(name, formula.start) < formula.start), ""
            )
            if name and formula not in rights:
                yield Link(None, formula.first, formula, name)
        for formula in (formula for formula in self._strong if formula not in rights):
            if side := self._references.subject(formula):
                rights.add(formula)
                yield Link(side, formula.first, formula)
        for left, right in pairwise(self._strong):
            taken = right in rights or left.aside or (left in rights and right in lefts)
            is_near = right.start - left.end < 80
            if is_near and not taken and stance.equates(text, left.start, left.end, right.start, right.end):
                yield Link(left, right.first, right)

    def _with_values(self, taken: set[Formula | None]) -> Iterator[Link]:
        for left, right in pairwise(self.sides.formulas):
            is_free = left.strong and taken.isdisjoint((left, right)) and right.start - left.end < 80
            if is_free and self.sides.is_numeric(right) and self._is_value(left, right):
                yield Link(left, right.first, right)

    def _is_value(self, left: Formula, number: Formula) -> bool:
        """As in "A is 0.9.", and in a table's row `| A | 0.9 |`."""
        text, after = self.page.text, self.page.text[number.end : number.end + 9]
        if self.page.rows[left.first] not in self.page.table_rows:
            if not re.match(r"\$?(?:\.(?!\d)|\n\n|\s*\Z)", after):
                return False
            is_object = re.search(r"\b(?:for|in)$", stance.lead(text, left.start))
            if is_object or re.search(stance.RULE, text[left.end : number.end]):
                return False
            return stance.equates(text, left.start, left.end, number.start, number.end)
        is_row = re.fullmatch(r"[ $]*[|&][ $]*", text[left.end : number.start]) and _ROW_ENDS.match(after)
        return (
            bool(is_row)
            and not number.written.isdigit()
            and self._is_edge(left.first, -1)
            and not left.indices[1:]
        )

    def _in_tables(self, taken: set[Formula | None]) -> Iterator[Link]:
        """Each row follows from the one above, or else rewrites one cell as the next. A glossary does not."""
        page = self.page
        cells = (
            f for f in self._strong if page.rows[f.first] in page.table_rows and self._is_edge(f.first, -1)
        )
        for _, table in groupby(cells, lambda f: page.blocks[f.first].paragraph):
            rows = [list(row) for _, row in groupby(table, lambda formula: page.rows[formula.first])]
            # A formula with a remark behind it counts where no other fills a cell of its row.
            rows = [[f for f in row if self._is_edge(f.last, 1)] or row[:1] for row in rows]
            start, end = rows[0][0].start, rows[-1][-1].end
            above, across = page.text[max(0, start - 200) : start], all(len(row) > 1 for row in rows)
            if stance.lists_steps(above, page.text[start : end + 80]) or (
                across and stance.lists_results(above)
            ):
                pairs = ((row[0], row[1]) for row in rows) if across else pairwise(row[0] for row in rows)
                yield from (Link(left, right.first, right) for left, right in pairs if right not in taken)

    def _is_edge(self, index: int, step: int) -> bool:
        """Of its cell."""
        beside = (self.page.next if step > 0 else self.page.previous)(index, frozenset(["MATH"]))
        return self.tokens[beside].type in BLANKS

    def _stands_alone(self, formula: Formula) -> bool:
        """On a row of its own, with a reason beside it at most."""
        after = self.tokens[self.page.next(formula.last, frozenset(["MATH"]))]
        return self.page.begins_row(formula.first) and (
            after.type != "WORD" or self.page.mode(formula.last) == "display"
        )
