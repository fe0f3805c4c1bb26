"""How the name of a quantity is spelt, and where it starts."""

import re

from prover.reading.documents.page import LINKING_WORDS, Page
from prover.reading.notation.spellings import words
from prover.reading.notation.tokens import BLANKS

_BEFORE_A_NAME = LINKING_WORDS - {"of", "on"} | words("define put write writing setting defining")
_SYMBOL = r"(?:[A-Z]+\d?|[^\W\d]\d?|\\[a-zA-Z]+)(?:[_(].*)?|\(.{1,3}\)"
# Each makes another quantity of the name behind it.
_QUALIFIES = (
    r"o[fn]|(?:un)?(?:conditional|weighted)|unadjusted|local|estimated|observed|sample|na[iï]ve|crude|biased"
)
_SAME = "our|true|causal|overall|adjusted|effect|(?:un)?treated|resulting|leaves|makes|shows|means"
_NO_NAME = re.compile(
    r"\\(?:text[a-z]*|math[a-z]+|operatorname|rm|bm|boldsymbol|alert|boxed|left|right|[bB]igg?[lr]?|[,;! ])"
    r'|[\s{}$*&`"]'
)


def name_of(written: str) -> str:
    """The same for ATE and \\text{ATE}, and for II and (II)."""
    name = written if re.fullmatch(r"\(\*+\)", written) else _NO_NAME.sub("", written)
    return name[1:-1] if name[:1] == "(" and re.fullmatch(r"\([A-Z]+\)", name) else name


def family_of(name: str) -> str:
    r"""The same for \mu_t(x) and \mu_1(X)."""
    return re.sub(r"^([^_^()]+)[^()]*\([^()]*\)$", r"\1(", name)


def start_of_name(page: Page, last: int) -> int:
    """Its first token: it is all of "direct effect", since there may be a total one."""
    first = last
    while (token := page.tokens[first - 1]).type not in BLANKS | {"STOP", "BULLET"} and last - first < 12:
        if token.type == "WORD" and token.value.text.lower() in _BEFORE_A_NAME:
            break
        if token.type == "EQUALS" and page.tokens[first - 2].type != "NAME":  # unlike that of X=1
            break
        if token.type == "REMARK" and token.value > last:
            break
        first -= 1
    return first if first == last else _without_lead(page, first, last)


def _without_lead(page: Page, first: int, last: int) -> int:
    """A symbol is a whole name, and so are known words behind "clearly" or "by symmetry"."""
    lead = page.written(first - 1, first).lower()
    is_led = re.search(r"^(?:by|in|as|from|we) |\b(?:after|\w+ly)$", lead)
    for start in range(first + 1, last + 1):
        name, word = name_of(page.written(start, last)), page.tokens[start - 1]
        if word.end == page.tokens[start].start or word.type not in ("WORD", "NUMBER"):
            continue
        said = page.text[word.start : word.end].lower()
        is_same = re.fullmatch(_SAME, said)
        is_symbol = start == last and re.fullmatch(_SYMBOL, name) and not page.knows(name[0])
        is_known = page.defined.get(name, word.end) < word.end
        if is_symbol or (is_known and (is_led or is_same or not re.fullmatch("[a-z]+", name))):
            # Any adjective may make another quantity of the ATE, which has its meaning from the start.
            is_other = page.defined.get(name) == 0 and lead.startswith("the ") and not is_same
            return first if is_other or re.fullmatch(_QUALIFIES, said) else start
    return first
