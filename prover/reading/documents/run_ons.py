"""What touches a side from outside. It is a reason or a new clause; else it is arithmetic, or is not read."""

import re
from bisect import bisect_left

from prover.reading.documents.extents import Formula
from prover.reading.documents.page import LINKING_WORDS, NO_FACTORS, ROW_ENDS, STRONG, Page
from prover.reading.documents.patterns import BRACED
from prover.reading.notation.independences import plain
from prover.reading.notation.spellings import words
from prover.reading.notation.tokens import BLANKS, Token, Unreadable, shown

_WORDS_START = r'\\(?:text[a-z]*|mbox)\{|"'
_THIN = r"[^\S\n]|\\[,;:! ]"
_UNSEEN = rf"(?:{_THIN}|[$}}]|\\[()]|\\q?quad\b|{_WORDS_START}|\\footnote{BRACED}){{0,20}}+"
_OPERAND = r"(?:(?:\\math[a-z]+\{)?(?:Pr|[PE])\}?(?:\\left)?[(\[]|\\(?:sum|frac)|[Σ∑]|[\d.]+ ?(?:[}$\n]|\Z))"
_OPERAND += r"(?![^\n$]{0,200}[)\]}] *(?:[=<>≠]|\\ne))"  # and no other equation
_GOES_ON = re.compile(
    rf"{_UNSEEN}(?:"
    rf"(?P<operator>(?:[,(]{_UNSEEN})?\+|[×·]|\\(?:times|cdot)\b|/(?=\d)|(?<= ): (?=\d+\b(?![.)] )))"
    rf"|[-−—](?={_UNSEEN}{_OPERAND})"
    r")|(?:[$ ]|\\[()]){0,4}(?:\^(?!\[)|\\textsuperscript)|'(?=\s*[$\\])"
    rf"|(?:\$|\\\))(?: |\\linebreak)+(?:\$|\\\()(?={_OPERAND})"
    rf"|(?:{_THIN}){{0,4}}+\\text\{{(?P<word>[A-Za-z][a-z]+)\}}(?=\(|\s*(?:\\\\|\\\]|\$|\\end))"
)
_INFIX = r"plus|minus|times|(?:divid|multipli|scal)ed by"
_ARITHMETIC = (
    r"(?:(?:all|and|then|everything|but) )*"
    rf"(?:{_INFIX}|less(?! than)|(?:halved|doubled|squared|inverted|(?:re)?normali[sz]ed)(?=$| by| to)"
    r"|up to (?:an? )?(?:\w+ )?(?:constant|factor|normali[sz]ation|proportionality)"
    r"|all over|over(?= (?:\d|two)|$)|(?P<summed>summed|averaged|integrated))\b"
)
_A_STATE = r"(?i){0}(?: ?=|[_\d'])|(?:[¬~!]|\\neg ){0}"
_A_TERM = r"(?:[a-z]+ )?(?:bias|error|correction|noise)\b"
_COMES_BEFORE = re.compile(
    rf"(?i)(\b(?:(?<=\S )(?:{_INFIX})|(?:(?<![\w,] )|(?<=\bso )|(?<=ence |thus ))(?:twice|half(?: of)?)"
    r"|(?:square|root|log(?:arithm)?|inverse|reciprocal|complement|negative) of)"
    r"|(?:\d ?[-+/]|\\sum_\S{1,20})(?= ?\$ +\$))[ $]+\Z"
)
# What these open says nothing about the value of the side in front of them.
_NEW_CLAUSE = (LINKING_WORDS | NO_FACTORS | words("i it this he e y")) - words(
    "for in on at of with if when given under provided unless or not"
)
_UNSAID = BLANKS | {"TEXT", "END_TEXT", "BULLET"}
_LONGEST_REST = 40  # tokens


def starts_earlier(page: Page, side: Formula) -> Unreadable | None:
    """Judging the part that can be read would judge what nobody wrote."""
    if side.aside or not (found := _COMES_BEFORE.search(page.text, max(0, side.start - 40), side.start)):
        return None
    return Unreadable(f"it seems to start at {shown(found[1])}; put that into the formula", found.start(1))


def runs_on(page: Page, side: Formula) -> tuple[Unreadable | None, tuple[int, str] | None]:
    """The same for a right side; or else the place of words on its row that may qualify it, and the words."""
    if side.aside:
        return None, None
    first, rest = _rest(page, side)
    if not (found := _by_sign(page, side) or _by_words(page, side, first, rest)):
        return None, _passed_over(page, side, first, rest)
    message = f"it seems to go on with {shown(found[1][:30])}; put that into the formula"
    return Unreadable(message, found[0]), None


def _passed_over(page: Page, side: Formula, first: int, rest: str) -> tuple[int, str] | None:
    opening = re.match(r"\W*([^\W\d_]+)", rest)
    if not opening or page.rows[first] != page.rows[side.last]:
        return None
    token, between = page.tokens[first], page.tokens[side.last + 1 : first]
    if token.type == "REMARK" or any(_sets_apart(page, each) for each in between):
        is_known = not re.match(rf"\W*(?:{_ARITHMETIC}|approx|roughly)", rest)  # where a reason stands
    else:
        is_known = opening[1].lower() in _NEW_CLAUSE or token.type not in ("WORD", "NAME", "NUMBER")
    is_known = is_known or bool(
        re.match(r"for (?:all|any|each|every|the)\b|with \S+ :?= ?$", rest) or page.reasons.read(rest)
    )
    return None if is_known else (token.start, rest)


def _sets_apart(page: Page, token: Token) -> bool:
    """A wide space does, unlike a dash that could be a minus."""
    return token.type == "GAP" and token.value != "edge" and page.text[token.start] not in "-−"


def _by_sign(page: Page, side: Formula) -> tuple[int, str] | None:
    if not (found := _GOES_ON.match(page.text, side.end)):
        return None
    more = re.split(r'[\n&"]|(?<=\})', page.text[found.end() : found.end() + 40])[0]
    rest = found[0] + more * (not found["word"])
    if found.lastgroup and (page.reasons.read(rest) or (found["word"] or "").lower() in LINKING_WORDS):
        return None
    return found.end() - 1, plain(rest)


def _by_words(page: Page, side: Formula, first: int, rest: str) -> tuple[int, str] | None:
    start = page.tokens[first].start
    if not (found := re.match(_ARITHMETIC, rest)):
        is_subtracted = page.text[side.end : start].strip(" ") in ("-", "−") and re.match(_A_TERM, rest)
        return (start, f"- {rest}") if is_subtracted else None
    if found["summed"]:  # it may describe a sum that the side has
        sums = "".join(page.written(i, i) for i in side.indices if page.tokens[i].type == "SUM")
        over = re.match(r" (?:over|across) (?:all )?(\w+)", rest[found.end() :])
        name = over[1] if over and page.knows(over[1]) else ""
        is_written_out = "+" in side.written and (not name or re.search(_A_STATE.format(name), side.written))
        return None if is_written_out or (sums and name.lower() in sums.lower()) else (start, rest)
    return None if page.reasons.read(rest).rules else (start, rest)


def _rest(page: Page, side: Formula) -> tuple[int, str]:
    """The first token behind it, and the words from there to the next probability, stop or row."""
    tokens = page.tokens
    first = page.next(side.last, _UNSAID)
    first = page.next(first, _UNSAID) if tokens[first].value == "," else first
    shown_from = re.compile(_UNSEEN).match(page.text, side.end)  # past a footnote or a quotation mark
    end = first = bisect_left(
        tokens, shown_from.end() if shown_from else 0, first, len(tokens) - 1, key=lambda t: t.start
    )
    if tokens[first].type == "EQUALS":
        return first, ""
    while end < first + _LONGEST_REST and tokens[end].type not in (*STRONG, *ROW_ENDS):
        if tokens[end].value in (",", ".", "。", ";"):
            break
        end += 1
    return first, " ".join(re.split(r"[\s}]+", plain(page.text[tokens[first].start : tokens[end].start])))
