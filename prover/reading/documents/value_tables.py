"""Tables of values. A number's term and states stand at the heads of its column and row, or in a caption."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from typing import TypeAlias

from prover.kernel.expression import Expression, free, rename
from prover.kernel.sets import Values, union
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.extents import Formula
from prover.reading.documents.quantity_names import name_of

_Cell: TypeAlias = Formula | str
_EDGE = r"[|&\t]"
_TABLE = rf"(?m)(?:^(?=.*(?:{_EDGE}|\\hline|\\[a-z]+rule)).*\n?){{2,}}"
_NUMBER = re.compile(r"(-?\d{0,30}\.?\d{1,30})(\\?%)?")
_CAPTION_REACH = 200  # characters


def tabulated(account: Account) -> Iterator[tuple[int, Expression, str, Formula]]:
    """The place of its table, and then each quantity, its value, and its term as written."""
    page = account.page
    terms = [f for f in account.links.sides.formulas if f.strong and not f.indices[1:]]
    for table in page.find(_TABLE) if page.table_rows and terms else ():
        start, end = table.span()
        first, last = (bisect_left(terms, at, key=lambda term: term.start) for at in (start, end))
        heads, *rows = _grid(page.text, start, end, terms[first:last])
        # The bar of a caption's term makes its line look like the first row.
        near = range(start - _CAPTION_REACH, page.text.find("\n", start) + 1)
        caption = [term for term in terms[max(0, first - 1) : last] if term.end in near][-1:]
        caption = [term for term in caption if stance.captions(*account.around(term, term))]
        for row in (row for row in rows if len(row) == len(heads)):
            yield from ((start, *value) for value in _values(account, heads, row, caption))


def _grid(text: str, start: int, end: int, terms: list[Formula]) -> list[list[_Cell]]:
    table = text[start:end]
    for number, term in reversed([*enumerate(terms)]):  # a term's own bar parts no cells
        table = f"{table[: term.start - start]}#{number}{table[term.end - start :]}"
    lines = re.split(
        r"\n|\\\\", re.sub(r"\\(?:hline|\w+rule)\b|\\(?:begin|end)\{tabular\}(?:\{.*?\})?", "", table)
    )
    cells = (map(name_of, re.split(_EDGE, re.sub(r"^ *\||\| *$", "", line))) for line in lines)
    named = {f"#{number}": term for number, term in enumerate(terms)}
    rows: list[list[_Cell]] = [[named.get(cell, cell) for cell in row] for row in cells]
    return [row for row in rows if row[1:]] or [[]]


def _values(
    account: Account, heads: list[_Cell], row: list[_Cell], caption: list[Formula]
) -> Iterator[tuple[Expression, str, Formula]]:
    of_row: dict[Values, Values] = {}
    for head, cell in zip(heads, row, strict=True):
        is_plain = isinstance(head, str) and isinstance(cell, str)
        of_row |= _state(account, cell) or _state(account, f"{head}={cell}" if is_plain else "")
    for head, cell in zip(heads, row, strict=True):
        found, of_column = isinstance(cell, str) and _NUMBER.fullmatch(cell), _state(account, head)
        others = [row[0], heads[0], *caption] if of_column else []
        named = next((each for each in (head, *others) if isinstance(each, Formula)), None)
        if found and named and (term := account.expression(named)):
            states = {value: state for value, state in (of_row | of_column).items() if value & free(term)}
            if states and (named is head or union(states) == union(of_row | of_column)):
                account.of[named] = "numbers"
                amount = Decimal(found[1]).scaleb(-2 if found[2] else 0)
                yield rename(account.symbols, term, states), f"{amount:f}", named


def _state(account: Account, cell: _Cell) -> dict[Values, Values]:
    """Of a cell such as `Z=1`."""
    found = isinstance(cell, str) and re.fullmatch(r"(\w+)=(\d)", cell)
    if not found or (node := account.page.names.find(found[1])) is None:
        return {}
    return {account.symbols.variable(node): account.symbols.constant(node, found[2])}
