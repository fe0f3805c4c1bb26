r"""An equation's number in the place of a left side, as in `(1) = B` and `\eqref{a} = B`."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from prover.reading.documents import stance
from prover.reading.documents.extents import Formula
from prover.reading.documents.page import Page

_REFERENCE = re.compile(
    r"(?P<operator>[-+/]\s*)?(?:\(?\\(?:eq)?ref\{(?P<label>[^{}]*)\}\)?"
    r"|(?<![\w)\]}])\((?P<tag>\w{1,4}|\\?\*+)\))[\s&]*\Z"
)
_RIGHT_SIDE = re.compile(
    r"(?P<operator>)(?:[Rr]ight.hand side|RHS) of (?:\w+\.?[ ~])?"
    r"(?:(?:\(?\\(?:eq)?ref\{|@)(?P<label>[\w:-]+)\}?\)?|\((?P<tag>\w{1,4})\))"
)


class References:
    def __init__(self, page: Page, formulas: Sequence[Formula]) -> None:
        self._page, self._sides = page, [f for f in formulas if f.strong and not f.aside]
        self._tags: dict[str, list[int]] = {}  # their tokens; a number that starts a row may only count rows
        for index, token in enumerate(page.tokens):
            if token.type == "TAG" and (page.text[token.start] not in "([" or not page.begins_row(index)):
                self._tags.setdefault(page.text[slice(*token.value)].strip(), []).append(index)

    def before(self, sign: int) -> re.Match[str] | None:
        """The reference in front of a sign, if no formula stands before it on its row."""
        page, start = self._page, self._page.tokens[sign].start
        found = _REFERENCE.search(page.text, max(0, start - 80), start)
        if not found or "\n" in found[0] or self._last_on(sign, sign):
            return None
        if re.search(
            r"(?i)\b(?:by|using|of|in|from|rule)[ }~]*$", page.text[max(0, found.start() - 9) : found.start()]
        ):
            return None
        return found if found["label"] or self._given(found) else None

    def subject(self, formula: Formula) -> Formula | None:
        """The side that is said to equal it, in "the right-hand side of (1) equals B"."""
        text, start = self._page.text, formula.start
        found = _RIGHT_SIDE.search(text, max(0, start - 120), start) if self._tags else None
        if not (found and stance.is_sign(text[found.end() : start])):
            return None
        return self.side(found) if stance.opens(stance.lead(text, found.start())) else None

    def side(self, reference: re.Match[str]) -> Formula | None:
        """The last on the row that has the number, if the reference is all of the left side."""
        tags = self._given(reference)
        return self._last_on(tags[-1], len(self._page.tokens)) if tags and not reference["operator"] else None

    def _given(self, reference: re.Match[str]) -> list[int]:
        tags = self._tags.get(reference["label"] or reference["tag"], [])
        return tags[: bisect_left(tags, reference.start(), key=lambda index: self._page.tokens[index].end)]

    def _last_on(self, index: int, limit: int) -> Formula | None:
        """The last side before `limit` on the row of a token, in the same block."""
        page, row = self._page, self._page.rows[index]
        end = bisect_left(self._sides, (row, limit), key=lambda side: (page.rows[side.last], side.last))
        near = reversed(self._sides[max(0, end - 20) : end])
        return next(
            (f for f in near if page.rows[f.last] == row and page.blocks[f.last] is page.blocks[index]), None
        )
