"""Where each formula on a page starts and ends, over however many rows."""

import re
from dataclasses import dataclass
from itertools import groupby

from prover.reading.documents.page import (
    ENDINGS,
    FORMULA,
    GIVES_A_REASON,
    LINKING_WORDS,
    NO_FACTORS,
    OPERATORS,
    PROSE,
    SIGNS,
    STRONG,
    Page,
)
from prover.reading.notation.spellings import CLOSERS, words
from prover.reading.notation.tokens import BLANKS

_NUMBERED = words(
    """rule règle regle regel regla step eq eqn equation line lemma theorem corollary proposition definition
    assumption axiom property problem exercise question part case model example attempt answer figure
    section claim graph formula table arm group stratum level"""
)
_TAKE_A_VALUE = words("over on of for out given in all any each every some fixed")


@dataclass(eq=False, slots=True)
class Formula:
    page: Page
    indices: list[int]  # of its tokens
    strong: bool  # it holds a probability
    depth: int  # brackets left open
    aside: bool = False  # it stands in the reason given for another formula

    @property
    def first(self) -> int:
        return self.indices[0]

    @property
    def last(self) -> int:
        return self.indices[-1]

    @property
    def start(self) -> int:
        """In the text."""
        return self.page.tokens[self.first].start

    @property
    def end(self) -> int:
        return self.page.tokens[self.last].end

    @property
    def written(self) -> str:
        return self.page.text[self.start : self.end]


def find_formulas(page: Page) -> list[Formula]:
    found: list[Formula] = []
    main: Formula | None = None  # the last one with a probability, outside any reason
    hanging = False  # whether the chain's first side stands left of the alignment mark
    remark_end = 0
    for formula in _stretches(page):
        previous = found[-1] if found else None
        target = previous if previous and _blank_between(page, previous.last, formula.first) else main
        if target and _continues(page, target, formula, hanging):
            target.indices += formula.indices
            target.strong |= formula.strong
            target.depth += formula.depth
            continue
        found.append(formula)
        if main:
            start = max(main.last, previous.last if previous else 0)
            same_row = page.rows[main.last] == page.rows[formula.first] and not page.begins_row(formula.first)
            for token in page.tokens[start : formula.first]:
                if token.type == "REMARK":
                    remark_end = max(remark_end, token.value)
            # A reason ends with its bracket, or where the chain goes on: A = B  by rule 2 = C.
            carried = bool(previous and previous.aside and previous.last > remark_end)
            carried = carried and bool((previous and previous.strong) or not follows_sign(page, formula))
            formula.aside = formula.first < remark_end or (
                same_row and _is_reason(page, main, max(start, remark_end), formula.first, carried)
            )
        if formula.strong and not formula.aside:
            main = formula
            if not follows_sign(page, formula):
                hanging = page.tokens[formula.first - 1].value != "&"
    return found


def follows_sign(page: Page, formula: Formula) -> bool:
    return page.tokens[page.previous(formula.first, BLANKS)].type in SIGNS


def _blank_between(page: Page, last: int, first: int) -> bool:
    return page.next(last, BLANKS) == first


def _is_reason(page: Page, main: Formula, start: int, end: int, carried: bool) -> bool:
    """Whether what stands on a side's row, behind it, is said in its support."""
    between = page.tokens[start + 1 : end]
    if page.tokens[page.next(main.last, frozenset(["MATH", "TAG"]))].value == ".":
        return False  # its sentence has ended
    if page.begins_row(page.previous(end)) and page.tokens[page.previous(end)].type in SIGNS:
        return False
    stops = any(token.type == "STOP" and token.value == "." for token in between)
    if carried:
        return not stops
    if not follows_sign(page, main) or any(token.type in SIGNS for token in between):
        return False
    words = {token.value.text.lower() for token in between if token.type == "WORD"}
    if stops or "and" in words:
        return False
    set_off = any(token.type in ("TEXT", "PROSE", "GAP") for token in between)
    return set_off or bool(words & {"since", "because", "as", "using", "where"})


def _stretches(page: Page) -> list[Formula]:
    """Unbroken runs of what can be in a formula, without the ends that belong to the prose beside them."""
    tokens = page.tokens
    found = []
    for inside, run in groupby(range(len(tokens)), lambda index: tokens[index].type in FORMULA):
        if inside:
            indices = list(run)
            strong = [index for index in indices if tokens[index].type in STRONG]
            if not strong and indices[1:] and _start(page, indices[0]) > indices[-1]:
                continue  # a label and its dash
            if strong:
                indices = list(range(_start(page, indices[0]), _end(page, strong[-1], indices[-1]) + 1))
            depth = sum(
                (tokens[index].type in CLOSERS) - (tokens[index].type in ENDINGS) for index in indices
            )
            found.append(Formula(page, indices, bool(strong), depth))
    return found


def _start(page: Page, first: int) -> int:
    """In "by rule 2 P(y | x) = ..." the formula does not start at the 2. In "so 1 - P(x)" it has the 1."""
    tokens, kind = page.tokens, page.tokens[first].type
    is_headed = tokens[first - 1].value == "edge" and tokens[first - 2].type == "WORD"  # **Controls** - A = B
    if (
        is_headed
        and kind == "SIGN"
        and tokens[first].value < 0
        and tokens[first].end < tokens[first + 1].start
    ):
        return first + 1
    if tokens[first - 1].type != "WORD" or not (
        kind == "NUMBER" or (kind, page.mode(first)) == ("NAME", "text")
    ):
        return first
    after = tokens[first + 1]
    is_dash = after.type == "SIGN" and after.value < 0
    if (after.type in OPERATORS and not is_dash) or not is_label(page, first, is_dash=is_dash):
        return first
    return first + 1 + is_dash


def is_label(page: Page, index: int, *, is_dash: bool = False) -> bool:
    """Whether a number or a letter belongs to the word in front of it."""
    earlier, before, word, own = (page.written(i, i) for i in range(index - 3, index + 1))
    is_numbered = word.lower().removesuffix("s") in _NUMBERED
    if page.tokens[index].type == "NAME":
        takes_it = page.knows(own) and (not own.islower() or word in _TAKE_A_VALUE)
        return is_numbered or takes_it or own in ("a", "I")
    if word.lower() in LINKING_WORDS or word.endswith("ly"):
        return word == "and" and before.isdigit() and earlier.lower().removesuffix("s") in _NUMBERED
    if is_dash and own == "1":  # "by rule 1 - A = B", unlike "by the complement rule 1 - A = B"
        is_cited = (before.lower() in GIVES_A_REASON or before.endswith("ing")) and word != "definition"
        return is_numbered and (is_cited or word.istitle())
    return is_numbered or is_dash or word.istitle()


def _end(page: Page, strong: int, last: int) -> int:
    """In "... = P(y | x) Z blocks the path" the formula does not end with the Z."""
    tokens, end = page.tokens, strong
    while end < last and tokens[end + 1].type in ENDINGS | {"DIFFERENTIAL", "INVERSE"}:
        end += 1
    after, tail = tokens[last + 1], tokens[end + 1]
    if end == last or after.type not in ("WORD", "PROSE", "ARROW"):
        return last
    ends_sentence = page.written(last + 1, last + 1).lower() in NO_FACTORS | {"—", "--", "#", "//"}
    if any(token.type in OPERATORS | {"DOTS"} for token in tokens[end + 1 : last + 1]):
        return last
    if ends_sentence and not page.written(last, last).isupper():
        return last
    if tail.type == "NAME" and tail.value.text.islower() and after.type == "WORD":
        is_subject = after.value.text == "is" or (after.value.text, tokens[last + 2].type) == ("and", "NAME")
        return last if after.value.text in LINKING_WORDS and not is_subject else end
    if tail.type == "FAULT":
        return end if page.text[tail.start : tail.end] in ("do", "G") else last
    counts = tail.type == "NUMBER" and after.type == "WORD" and after.value.text not in LINKING_WORDS
    return end if tail.type == "NAME" or counts else last


def _continues(page: Page, before: Formula, formula: Formula, hanging: bool) -> bool:
    """Whether `formula` is the rest of `before`, after a gap or on the next row."""
    tokens, first, is_side = page.tokens, formula.first, follows_sign(page, before)
    clean = _blank_between(page, before.last, first)
    next_row = page.begins_row(first) and page.rows[first] <= page.rows[before.last] + 1
    if not (clean or (next_row and is_side)):
        return _surrounds_remark(page, before, formula)
    between = tokens[before.last + 1 : first]
    broken = page.rows[first] != page.rows[before.last]
    celled = any(token.value == "&" for token in between)
    indented = any(token.value == "indent" for token in between)
    head, foot, following = tokens[first].type, tokens[before.last].type, tokens[page.next(formula.last)]
    one_block = page.blocks[first] is page.blocks[before.last]
    if one_block and is_side and 0 < page.cells[first] < page.cells[before.first] - 1:
        return False  # it stands under an equation further left
    if head in OPERATORS or (head in ENDINGS and (one_block or before.depth > 0)) or head == "DIFFERENTIAL":
        plus = head == "SIGN" and tokens[first].value > 0
        is_reasoned = broken and following.type == "WORD" and following.value.text in GIVES_A_REASON
        if (
            not (formula.strong or plus or is_reasoned)
            and following.type in PROSE
            and page.mode(first) == "text"
        ):
            return False  # a dash or a bracket of the prose
        starts_equation = head == "SIGN" and not plus and following.type in SIGNS
        is_lead = not one_block and tokens[before.first - 1].type == "WORD"  # by rule 2 $-A = -B$
        return (before.strong or is_side or not (broken or is_lead)) and not (
            starts_equation and broken and not indented
        )
    if foot in OPERATORS and (one_block or page.mode(before.last) == "text" or page.mode(first) == "display"):
        is_dash = not before.indices[1:] and tokens[before.first - 1].type in PROSE  # Answer - $A = B$
        return before.strong or is_side or (clean and not (broken or is_dash))
    if not (one_block and clean):
        return False
    if foot in ("SUM", "FRACTION") or before.depth > 0 > formula.depth:
        return True
    if not formula.strong:  # what is neither words nor a condition, as in `P(y | x) \quad g(x)`
        alone = following.type in BLANKS or following.value == "."
        set_in = indented and page.mode(first) != "text" if broken else not celled
        return before.strong and alone and set_in and not re.search(r"\\in\b|∈|dots|⋮", formula.written)
    if not before.strong:
        numbered = before.written.isdigit() and not is_side
        starts_equation = is_side and following.type in SIGNS
        return not (broken or celled or numbered or starts_equation) and (
            is_side or page.mode(first) != "text"
        )
    word = tokens[formula.last + 1]
    if word.type == "WORD" and is_side and word.value.text.lower() not in GIVES_A_REASON:
        return False  # the subject of a sentence
    if not broken:
        return page.rows[first] not in page.table_rows and not (
            is_side and (celled or following.type in SIGNS)
        )
    if following.type in SIGNS or not (is_side or page.begins_row(before.first)):
        return False
    # A row with no sign of its own is the rest of the last only if it is set in.
    if any(token.type == "BREAK" for token in between):
        return indented or (hanging and is_side and celled)
    return page.column(first) > page.column(page.previous(before.first) if is_side else before.first)


def _surrounds_remark(page: Page, before: Formula, formula: Formula) -> bool:
    """As in `P(y | x, z) (rule 2) P(z)`, with a reason behind each factor."""
    tokens, wrappers = page.tokens, frozenset(["TEXT", "END_TEXT"])
    remark = tokens[page.next(before.last, wrappers)]
    if remark.type != "REMARK" or page.next(remark.value, wrappers) != formula.first:
        return False
    return before.strong and formula.strong and tokens[page.next(formula.last)].type not in SIGNS | {"WORD"}
