"""Bullets, tags and remarks belong to no formula. A word or a comma in a formula's midst spoils it."""

import re
from itertools import groupby

from prover.limits import MAX_NESTING
from prover.reading.documents.defined_names import DefinedNames
from prover.reading.documents.glossary import Glossary
from prover.reading.documents.named_operands import mark_names
from prover.reading.documents.page import (
    ENDINGS,
    FORMULA,
    GIVES_A_REASON,
    LINKING_WORDS,
    NO_FACTORS,
    OPERATORS,
    PROSE,
    ROW_ENDS,
    SIGNS,
    STRONG,
    Page,
)
from prover.reading.documents.patterns import ROMAN
from prover.reading.notation.spellings import CLOSERS, words
from prover.reading.notation.tokens import BLANKS, shown

_TAG = r"[(\[]\s*(?!0\.)(?:(?:[A-QS-Za-z]\.?)?\d{1,3}(?:\.\d+)*(?:[a-z]|\\?%)?"
_TAG += r"|\\?[*†]+|[ivx]{2,4}|[iv]|[a-h])\s*[)\]]"
_LEADERS = frozenset(["DOTS", "BAR", "TIMES", "SLASH"])
_REASON = re.compile(
    rf" *(?:{_TAG}|(?:\\text[a-z]*\{{|[(\[ ])*(?:(?P<rule>[Rr]ule\b|by |R[123]\b)|[^\W\d_]{{4,}}(?![\w(])))"
)
_OPERATOR_WORDS = frozenset(["plus", "minus", "divided", "over", "times", "multiplied", "squared"])
_APPLIED = words("log ln exp sqrt logit expit")
_FUNCTIONS = _APPLIED | words("odds max min argmax lim prod int sum var cov")
_NEED_AN_OPERAND = frozenset(["FRACTION", "SUM", "TIMES", "SLASH"])
_CONTENT = dict.fromkeys(STRONG, "strong") | dict.fromkeys([*PROSE, *SIGNS], "prose") | {"EQUALS": "sign"}
_SET_AS_TEXT = "TEXT", "END_TEXT"
_OPERANDS = STRONG | {*CLOSERS, "FRACTION"}
_BEFORE_AN_ITEM = (*ROW_ENDS, "BULLET")
_IN_LISTS = frozenset(["BAR", "SIGN", "TIMES", "NUMBER", "NAME", "RELATION", "GAP"])
_ARITHMETIC = re.compile(
    r"\\?[\w.]+(?:(?: ?[+*×·] ?| [-−/] |(?<=[\dA-Z])[-−/]|/(?=\d)| ?\\(?:cdot|times) )\\?[\w.]+)+"
)


def punctuate(page: Page, glossary: Glossary) -> None:
    _mark_lists(page)
    mark_names(DefinedNames(page, glossary))
    _mark_leaders(page)
    _mark_brackets(page)
    _mark_stray_words(page)
    _mark_stray_commas(page)


def _mark_lists(page: Page) -> None:
    """Bullets and numbers of lists, and the rules of tables."""
    tokens, listed = page.tokens, -2  # the row of the last bullet
    for index, token in enumerate(tokens):
        if page.mode(index) != "text" or token.type not in _IN_LISTS:
            continue
        row, after = page.rows[index], tokens[index + 1]
        is_rule = token.type == "BAR" and row in page.table_rows
        first = not (is_rule or token.type == "GAP") and tokens[page.previous(index)].type in _BEFORE_AN_ITEM
        if token.type == "GAP":
            if token.value == "&" and "MATH" in (tokens[index - 1].type, after.type):
                page.table_rows.add(row)
            elif tokens[index - 1].type == "BULLET" and page.text[token.start] == "\t":
                page.table_rows.add(row)  # as pasted from a word processor
        elif is_rule or (first and token.type == "BAR"):
            token.type, token.value = "GAP", "&"
            page.table_rows.add(row)
        elif first and token.type in ("NUMBER", "NAME"):
            if after.start == token.end and page.text[after.start : after.end] in (".", ")", ":"):
                token.type = after.type = "BULLET"
            elif token.type == "NUMBER" and after.type in ("GAP", "BAR"):
                token.type = "BULLET"
        elif first and _is_bullet(page, index, listed == row - 1):
            token.type, listed = "BULLET", row


def _is_bullet(page: Page, index: int, in_list: bool) -> bool:
    """Under a formula, `+ P(z)` is the rest of it."""
    tokens, token = page.tokens, page.tokens[index]
    sign = page.text[token.start : token.end]
    if sign not in ("-", "*", "+", "•", "–") or not page.text[token.end : token.end + 1].isspace():
        return sign == ">"
    end = page.next(index, FORMULA | {"GAP"})
    above = page.previous(index, BLANKS)
    apart = in_list or page.rows[above] < page.rows[index] - 1 or tokens[page.previous(index)].value is True
    if end == page.next(index):  # words follow, or nothing does
        adds = sign == "+" and not apart and tokens[above].type in STRONG and page.mode(above) == "text"
        return not (adds or tokens[end].type in ROW_ENDS)
    if apart:
        return True
    if tokens[end].type in SIGNS:
        return tokens[above].type not in FORMULA or not (sign == "+" or page.column(index))
    described = tokens[end].type == "WORD" and tokens[end - 1].type not in ("GAP", *CLOSERS)
    word = tokens[end].value.text.lower() if described else ""
    is_summand = sign == "+" or any(token.type == "SUM" for token in tokens[index:end])
    goes_on = word in GIVES_A_REASON - {"from"} or (word in ("as", "from") and is_summand)
    return tokens[end].value == ":" or (described and not goes_on)


def _mark_leaders(page: Page) -> None:
    """The signs that lead from a side to its reason or its tag: `... (1)`, `| rule 2`, `/* by Bayes`."""
    tokens = page.tokens
    for index, token in enumerate(tokens):
        if token.type == "BAR" and tokens[index - 1].value == tokens[index - 2].value == "&":
            token.type, token.value = "GAP", "&"
        elif token.type in _LEADERS and (before := tokens[page.previous(index)].type) in STRONG | ENDINGS:
            end = index
            while tokens[end + 1].type in _LEADERS or tokens[end + 1].value == ".":
                end += 1
            reason = _REASON.match(page.text, tokens[end].end)
            loose = token.type in ("DOTS", "BAR") and tokens[end + 1].type != "NAME"
            if reason and (reason["rule"] or loose) and before != "SUM":
                for leader in tokens[index : end + 1]:
                    leader.type = "GAP"


def _mark_brackets(page: Page) -> None:
    """Tell the brackets of a formula from those of a remark or a tag."""
    tokens = page.tokens
    opened: list[int] = []
    held: list[set[str]] = [set()]  # what each open bracket holds so far
    numerator_end = -1
    for index, token in enumerate(tokens):
        kind = token.type
        if kind in _CONTENT:
            held[-1].add(_CONTENT[kind])
        elif kind in CLOSERS and len(opened) <= MAX_NESTING:
            opened.append(index)
            held.append(set())
        elif (kind == "NEWLINE" and token.value) or (kind == "MATH" and token.value == "display"):
            opened, held = [], [set()]
        elif kind in ENDINGS and opened and CLOSERS[tokens[opened[-1]].type] == kind:
            first, content = opened.pop(), held.pop()
            before = page.previous(first)
            needed = tokens[before].type in _NEED_AN_OPERAND or before == numerator_end
            numerator_end = index if tokens[before].type == "FRACTION" else numerator_end
            held[-1] |= _mark_group(page, first, index, content, needed=needed)


def _mark_group(page: Page, first: int, last: int, content: set[str], *, needed: bool) -> set[str]:
    """Returns what the group adds to the content of the one around it."""
    tokens = page.tokens
    opener, closer, before = tokens[first], tokens[last], tokens[page.previous(first)]
    applied = before.type in ("FAULT", "NAME", "NUMBER") and before.end == opener.start  # Q(y), 1(X=x)
    if not (needed or applied or "strong" in content) and _is_tag(page, first, last):
        for token in tokens[first : last + 1]:
            token.type = "GAP"
        opener.type, opener.value, opener.end = "TAG", (opener.end, closer.start), closer.end
        return set()
    if last - first == 2 and re.fullmatch("[a-z]{2,7}", page.written(first + 1, last - 1)):
        # (bias) P(z) is a product, where (rule 3) P(z) and (Bayes) P(z) are not.
        inside = before.type not in PROSE and (before.type not in BLANKS or page.mode(first) != "text")
        needed |= inside and tokens[last + 1].type in _OPERANDS | {"EQUALS"}
    if "prose" in content and last - first < 30:
        needed |= _is_arithmetic(page, first, last) or _is_operand(page, first, last)
    if content >= {"strong", "sign"} and opener.type == "BRACE":  # \eq{A = B}
        before.type = "GAP" if applied else before.type
        opener.type = closer.type = "BREAK"
    elif content >= {"strong", "sign"} and any(token.value == "&" for token in tokens[first:last]):
        pass  # no remark runs from one column into the next
    elif content >= {"strong", "sign"} or (content - {"strong"} and not (needed or applied)):
        opener.type, closer.type, opener.value = "REMARK", "END_REMARK", last
        return content | {"prose"}
    elif content - {"strong"}:
        for token in tokens[first:last]:
            if token.type in PROSE or token.type in SIGNS:
                page.spoil(token, page.written(first + 1, last - 1) * (token.type in ("TEXT", "REMARK")))
        return content & {"strong"}
    return content


def _is_arithmetic(page: Page, first: int, last: int) -> bool:
    """The words of (1 - prop) and (ATT + bias) are no remark, unlike (A1 + A2) and (re-order)."""
    inside = re.sub(r"\\(?:text[a-z]*|mathrm)|[{}]", "", page.written(first + 1, last - 1)).strip()
    labelled = re.search(r"\b[A-Z]\d", inside)
    return bool(_ARITHMETIC.fullmatch(inside)) and not (labelled or page.reasons.read(inside))


def _is_operand(page: Page, first: int, last: int) -> bool:
    """Words that are added to a formula, or have a labelled brace of their own, stand for a quantity."""
    tokens, after, inside = page.tokens, page.next(last), page.written(first + 1, last - 1)
    is_added = tokens[after].type in OPERATORS and tokens[page.next(after)].type in _OPERANDS
    before = tokens[page.previous(first)].type
    follows = before in STRONG | ENDINGS | {"NAME", "NUMBER"}  # as a label does
    may_be_dash = _is_dash(page, after) and before not in ("EQUALS", "MATH")
    is_braced = page.written(first, first).startswith((r"\underbrace", r"\overbrace"))
    is_braced &= not (follows and tokens[first - 1].type == "GAP")
    return (is_braced or (is_added and not (follows or may_be_dash))) and not page.reasons.read(inside).rules


def _is_tag(page: Page, first: int, last: int) -> bool:
    if page.begins_row(first) and re.fullmatch(ROMAN, page.written(first, last)):
        return page.tokens[page.next(last)].type in STRONG
    is_apart = page.tokens[first - 1].type == "GAP" and page.tokens[last + 1].type in ROW_ENDS
    if is_apart and re.fullmatch(r"\([A-Z]\)", page.written(first, last)):
        return page.tokens[first - 2].type in STRONG | ENDINGS
    if last - first > 6 or not re.fullmatch(_TAG, page.written(first, last)):
        return False
    before, after = page.tokens[page.previous(first)].type, page.tokens[page.next(last)].type
    touches = before in ENDINGS and page.tokens[first - 2].type == "NUMBER"
    if (
        touches
        or (before, after) == ("NUMBER", "EQUALS")
        or (before in ("SIGN", "EQUALS") and after not in STRONG)
    ):
        return False
    return after not in OPERATORS and (before not in FORMULA or after not in FORMULA)


def _mark_stray_words(page: Page) -> None:
    """Words that stand where only an operand or an operator could are part of the formula."""
    tokens = page.tokens

    def is_word(index: int) -> bool:
        kind = tokens[index].type
        return kind == "WORD" or (
            kind == "NAME" and (tokens[index - 1].type, tokens[index + 1].type) == _SET_AS_TEXT
        )

    for worded, run in groupby(range(len(tokens)), lambda i: tokens[i].type in _SET_AS_TEXT or is_word(i)):
        indices = list(run) if worded else []
        said = [tokens[index].value.text for index in indices if is_word(index)]
        if said and _is_stray(page, indices[0], indices[-1], said):
            is_times = said in (["times"], ["dot"], ["cdot"], ["multiplied", "by"])
            message = f"{shown(page.written(indices[0], indices[-1]))} has no meaning in a formula"
            for token in tokens[indices[0] : indices[-1] + 1]:
                token.type, token.value = ("GAP", None) if is_times else ("FAULT", message)


def _is_stray(page: Page, first: int, last: int, said: list[str]) -> bool:
    tokens, word = page.tokens, said[-1]
    before, after = tokens[first - 1], tokens[last + 1]
    follows = before.type in STRONG or before.type in ENDINGS
    leads = after.type in _OPERANDS
    if leads and word in _APPLIED:
        return True
    if follows and said[0] in _OPERATOR_WORDS:
        return leads or after.type == "NUMBER" or said[0] not in ("over", "times")
    is_first = tokens[page.previous(first)].type == "EQUALS" and len(said) == 1
    if is_first and after.type in BLANKS and tokens[page.next(last, BLANKS)].type in OPERATORS:
        return page.mode(last) != "text" or not page.reasons.read(word)  # the next row goes on from it
    operated = tokens[last + 2].type in (_OPERANDS | SIGNS | BLANKS if follows else _OPERANDS | {"NUMBER"})
    if after.type in OPERATORS and operated and word not in LINKING_WORDS:
        is_prose = len(said) > 1 or word.lower() in NO_FACTORS | LINKING_WORDS or word.endswith("ly")
        if not (is_prose and page.mode(last) == "text" and _is_dash(page, last + 1)):
            return True
        if tokens[last + 2].start > after.end or page.text[after.start] not in "-−":  # unlike that of so -A
            after.type = "PROSE"
    is_value = (tokens[first - 3].type, tokens[first - 2].type) == ("EQUALS", "NUMBER")
    if before.type in OPERATORS and (is_value or tokens[first - 2].type in STRONG | ENDINGS):
        phrase = len(said) > 1 or after.type in ("NUMBER", "NAME") or not word.islower() or len(word) > 8
        is_symbol = said[0].isupper() or "_" in said[0]
        if (
            page.mode(first) != "text"
            or is_symbol
            or word.lower() in ("error", "term")
            or "bias" in map(str.lower, said[:2])
        ):
            reason = page.reasons.read(page.written(first, last + (after.type == "NUMBER")))
            phrase = phrase and bool(reason.rules or "probability" in reason.kinds)
        if not (phrase and _is_dash(page, first - 1)):
            return True
        before.type = "GAP"
    if len(said) > 1 or word.lower() in LINKING_WORDS or not word.isascii():
        return False
    if leads and (before.type in OPERATORS or before.type == "EQUALS" or word.lower() in _FUNCTIONS):
        return before.type != "EQUALS" or not re.fullmatch("R[123]", word)
    if follows and after.type == "EQUALS" and word.islower() and len(word) < 8:
        return True
    if page.mode(first) == "text" and not re.search(r"\^|\\math|\\operator", page.written(first, last)):
        if leads and follows:
            return not word.endswith(("s", "ing"))
        return (leads or follows) and _is_lone(page, first, last, word, follows=follows)
    if leads:  # \text{Hence } P(y) has a space, \text{logit} P(y) has none
        return follows or (before.type in BLANKS and not re.search(r"\s\}?$", page.written(first, last)))
    return follows and first == last and after.type != "NUMBER" and not re.fullmatch("R[123]", word)


def _is_lone(page: Page, first: int, last: int, word: str, *, follows: bool) -> bool:
    """As in `A = P(z) bias`: it touches a side, and is neither a reason nor a piece of a sentence."""
    tokens, unbroken = page.tokens, frozenset(["GAP", "NEWLINE"])
    if follows:
        sign, outer = page.previous(first, FORMULA), page.next(last, unbroken)
        wrapped = tokens[outer].type == "WORD" and tokens[outer].value.text.islower()
        alone = tokens[last + 1].type in BLANKS or tokens[last + 1].value == "."
    else:
        sign, outer = page.next(last, FORMULA | {"GAP"}), page.previous(first, unbroken)
        wrapped, alone = tokens[outer].type == "WORD", page.begins_row(first) and word.islower()
    wrapped &= page.blocks[outer] is page.blocks[first] and word.isalpha()
    sign = page.previous(sign) if tokens[sign].type == "GAP" else sign
    if wrapped or not alone or first != last or tokens[sign].type != "EQUALS":
        return False
    return not (page.reasons.read(word) or word.lower() in NO_FACTORS or word.endswith("ly"))


def _is_dash(page: Page, index: int) -> bool:
    token = page.tokens[index]
    return token.type == "SIGN" and token.value < 0 and page.text[token.start - 1].isspace()


def _mark_stray_commas(page: Page) -> None:
    """Nor must the comma of `A = P(y | z), P(z)`, which may once have been a `\\,`."""
    tokens = page.tokens
    for index in range(len(tokens) - 2, 0, -1):
        if (
            tokens[index].value in (",", ".")
            and tokens[index - 1].type in STRONG
            and tokens[index + 1].type in STRONG
        ):
            end = index + 1
            while tokens[end].type in FORMULA and tokens[end].type != "FAULT":
                end += 1
            following = tokens[page.next(end - 1)]
            if following.type not in SIGNS and following.type != "WORD" and following.value != ",":
                page.spoil(tokens[index])
