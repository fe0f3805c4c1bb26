"""Each name in an equation such as `ATE = ATT + bias` becomes a term, before it can pass for prose."""

from collections.abc import Iterator

from prover.reading.documents import stance
from prover.reading.documents.defined_names import IN_NAMES, DefinedNames, Piece
from prover.reading.documents.extents import is_label
from prover.reading.documents.page import ENDINGS, LINKING_WORDS, NO_FACTORS, OPERATORS, STRONG, Page
from prover.reading.documents.quantity_names import family_of
from prover.reading.notation.spellings import CLOSERS
from prover.reading.notation.tokens import BLANKS, Token, shown

_BRACKETS = ENDINGS | {*CLOSERS}
_BESIDE_A_FORMULA = (LINKING_WORDS | NO_FACTORS) - {"the", "is", "are", "has"}  # words that take no name


def mark_names(names: DefinedNames) -> None:
    page = names.page
    if not page.defined:
        return
    for index, token in enumerate(page.tokens):
        if token.type == "WORD" and token.value.text in ("is", "equals", "coincides"):
            _equate(names, index)
        elif token.type == "BULLET" and _is_summand(names, index):
            token.type = "SIGN"
    signs = (index for index, token in enumerate(page.tokens) if token.type in ("EQUALS", "RELATION"))
    page.merge({piece[:2]: token for sign in signs for piece, token in _operands(names, sign)})


def _equate(names: DefinedNames, verb: int) -> None:
    """In "the ATE equals the ATT", the words between the names become a sign."""
    page, tokens, last, left = names.page, names.tokens, verb, list(names.side(verb, -1))
    if not (left and left[0].is_name) or stance.is_object(
        stance.lead(page.text, tokens[left[-1].first].start)
    ):
        return
    while not next(names.side(last, 1), Piece(0, 0)).is_name:
        if tokens[last := last + 1].type != "WORD" or last > verb + 6:
            return
    if stance.is_sign(page.written(verb, last).removesuffix(" the")):
        for token in tokens[verb + 1 : last + 1]:
            token.type = "GAP"
        tokens[verb].type, tokens[verb].value = "EQUALS", None


def _is_summand(names: DefinedNames, bullet: int) -> bool:
    """As is an indented `+ bias` under a side, unlike a list that explains the names."""
    page, sign = names.page, names.page.written(bullet, bullet)
    is_under = page.rows[page.previous(bullet, BLANKS)] == page.rows[bullet] - 1
    is_signed = sign == "+" or (sign == "-" and page.column(bullet))
    pieces = list(names.side(bullet, 1)) if is_signed and is_under else []
    if not any(piece.is_name for piece in pieces):
        return False
    last, after = (page.tokens[pieces[-1].last + offset].type for offset in (0, 1))
    ends = after in BLANKS or (sign == "+" and (last in CLOSERS or after == "STOP"))
    return ends and names.has_quantity(bullet, -1)


def _operands(names: DefinedNames, sign: int) -> Iterator[tuple[Piece, Token]]:
    page, tokens = names.page, names.tokens
    sides = [_trimmed(page, list(names.side(sign, step)), step) for step in (-1, 1)]
    others = [piece.first for side in sides for piece in side if not piece.is_name]
    has_term = any(tokens[index].type in STRONG for index in others)
    letters = (page.written(index, index).partition("_")[0] for index in others)
    is_random = not has_term and any(each.isupper() and page.knows(each) for each in letters)
    is_of_names = not has_term and all(any(piece.is_name for piece in side) for side in sides)
    if (
        is_random
        or not (all(sides) or page.begins_row(sign))
        or not (is_of_names or tokens[sign].type == "EQUALS")
    ):
        return
    for side, other in (sides, sides[::-1]):
        is_compound = sum(tokens[piece.first].type not in _BRACKETS for piece in side) > 1
        # An effect's name may mean a difference of means or of probabilities: the other side tells which.
        tells = tokens[sign].type == "EQUALS" and any(piece.is_name for piece in other[1:])
        faces_term = has_term or bool(tells and side and names.name(side[0]) in names.effects)
        for piece in (piece for piece in side if piece.is_name and not _is_label(page, piece)):
            start, end = tokens[piece.first].start, tokens[piece.last].end
            message = f"{shown(page.text[start:end])} has no definition that can be put in here"
            term, fault = Token("TERM", start, end), Token("FAULT", start, end, message)
            term.parts = [fault]
            if is_compound or piece != side[0] or _is_used(names, piece, sign, has_term=faces_term):
                yield piece, term
            elif sign < piece.first < piece.last:
                yield piece, fault


def _is_used(names: DefinedNames, piece: Piece, sign: int, *, has_term: bool) -> bool:
    """Of a name that is a whole side. One that faces a probability stays a name: the sign may define it."""
    page, place = names.page, names.tokens[sign].start
    name, lead = names.name(piece), stance.lead(page.text, place)
    if names.is_instance(name, place) and "where" not in lead:
        return True
    is_known = not has_term and page.defined[family_of(name)] < page.tokens[piece.first - 1].start
    return is_known and not (piece.last < sign and stance.is_of_an_arm(lead))


def _is_label(page: Page, piece: Piece) -> bool:
    """As in `A - B (ATT)` and `(I) A = B`."""
    tokens, opener, closer = page.tokens, page.previous(piece.first), page.next(piece.last)
    if tokens[opener].type not in CLOSERS.keys() - {"BRACE"} or tokens[closer].type not in ENDINGS:
        return False
    before, after = tokens[page.previous(opener)].type, tokens[page.next(closer)].type
    if page.begins_row(opener):
        return after in STRONG
    return before in STRONG | ENDINGS | IN_NAMES


def _trimmed(page: Page, side: list[Piece], step: int) -> list[Piece]:
    """Without an end that is part of the prose."""
    if not side[1:] or page.mode(side[-1].first) != "text":
        return side
    tokens, (inner, outer) = page.tokens, side[-2:]
    beyond = outer.last + 1 if step > 0 else outer.first - 1
    word, kind = page.written(beyond, beyond), tokens[inner.first].type
    if tokens[beyond].type != "WORD" or word.lower() in _BESIDE_A_FORMULA:
        return side
    if not outer.is_name:  # Step 2 Q = A
        is_number = step < 0 and tokens[outer.first].type == "NUMBER"
        return side[:-1] if is_number and is_label(page, outer.first) else side
    is_heading = word.istitle() and page.begins_row(beyond) and not word.endswith(("ly", "ing", "The"))
    if kind == "SIGN" and tokens[inner.first].value < 0 and (step > 0 or is_heading):
        return side[:-2]  # Part B - A = C - bias comes later
    return side if inner.is_name or kind in OPERATORS | {"NUMBER", "SUM"} else side[:-1]  # the ATE A = B
