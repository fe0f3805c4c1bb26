r"""What the label of a brace says that its part equals, as in \underbrace{P(z | do(x))}_{= P(z)}."""

import re
from bisect import bisect_left

from prover.equations.decide import decide
from prover.errors import InputError
from prover.kernel.expression import Expression, probabilities
from prover.kernel.proof import Equation, Theorem
from prover.reading.documents import stance
from prover.reading.documents.account import Account
from prover.reading.documents.blocks import Stretch
from prover.reading.documents.clauses import qualifies
from prover.reading.documents.patterns import PROBABILITY
from prover.reading.documents.quantity_names import name_of
from prover.reading.documents.written import Finding, Occurrence
from prover.reading.notation.independences import plain
from prover.reading.notation.lexer import Lexer
from prover.syntax.printer import Plain
from prover.verification.derivation import Span, equation_of

_LABEL = re.compile(
    r"(?:\s|\\[,;: ]|\\substack\{)*+(?P<sign>=)?(?P<side>.+?)"
    r"(?P<words>(?:[\s,]|\\[,;: \\]|\\q?quad){0,9}"
    r'(?:\\text[a-z]*\{|")\s*(?:\(|by\b|if\b|under\b|when\b|since\b|because\b).*)?',
    re.DOTALL,
)
_SAYS_A_VALUE = re.compile(r"(?:^|[ {]=|≡|\\equiv) *0[ }]*$")


def check_braces(account: Account) -> list[Occurrence]:
    """Where the label is a formula that can be read, the two are held against each other."""
    text, braced, found = account.text, account.page.braced, list[Occurrence]()
    glossary = account.links.glossary
    sides = [formula for formula, role in account.of.items() if role == "side" and braced]
    written = {re.sub(r"\s", "", account.page.written(i, i)) for side in sides for i in side.indices}
    withheld = sorted((f.start, f.end) for f, role in account.of.items() if role in ("rule", "not asserted"))
    for label, part in sorted(braced.items()):
        if (index := bisect_left(withheld, (part[0],))) and withheld[index - 1][1] >= part[1]:
            continue
        if text.startswith("=:", label[0]):
            continue  # it only gives a name
        said, is_formula = _LABEL.fullmatch(text, *label), PROBABILITY.search(text, *label)
        span, name = account.source.span(*label), name_of(text[slice(*label)])
        is_effect = name in glossary.effects and name not in account.definitions
        if is_effect and not isinstance(held := _held(account, part), InputError):
            for meaning in account.usual_meanings(name, part[0], held)[:1]:
                account.findings += filter(None, [_judged(account, (held, meaning), part, "", span)])
        if not (is_effect or is_formula or (said and said["sign"])):
            _check_name(account, label, part)
        if not (said and (said["sign"] or is_formula or _SAYS_A_VALUE.search(text[slice(*label)]))):
            continue
        is_claim = said["sign"] or is_formula
        claim = (
            equation_of(_held(account, part), account.read_at(said["side"], part[0])) if is_claim else None
        )
        if finding := _judged(account, claim, part, plain(said["words"] or ""), span):
            account.findings.append(finding)
            found += [Occurrence("side", span)] * bool(is_formula)
        elif not is_formula:
            account.leave(span, "what this brace says that its part equals is not checked")
        elif all(
            re.sub(r"\s", "", said[0][term.start : term.end]) in written  # a later line has it, and is judged
            for term in Lexer(said[0], account.page.names).read()
            if term.type == "TERM"
        ):
            found.append(Occurrence("reason", span))
        else:
            found.append(Occurrence("unchecked", span))
            message = "the equation on this brace is not checked: write it as a step"
            account.findings.append(Finding("unreadable", message, span))
    return found


def _check_name(account: Account, label: Stretch, part: Stretch) -> None:
    """A label in words may be loose, and a letter may be used anew, so a false one is only doubted."""
    written = account.text[slice(*label)]
    name = re.sub(r".*\((A[A-Z]+)\)$", r"\1", name_of(written))
    is_named = any(each in name for each in account.definitions)
    if not (is_named or account.links.glossary.effect(name, or_naive=False)):
        return
    held, span = _held(account, part), account.source.span(*label)
    meanings = [] if isinstance(held, InputError) else account.usual_meanings(name, part[0], held)
    sides = equation_of(held, meanings[0] if meanings else account.read_at(written, part[0]))
    finding = sides and probabilities(sides[1]) and _judged(account, sides, part, "", span)
    if finding and finding.verdict == "invalid":
        account.doubt(span, f"if its label is meant as usual, {finding.message}")


def _judged(
    account: Account, sides: Equation | None, part: Stretch, words: str, span: Span
) -> Finding | None:
    if not sides or not probabilities(sides[0]):
        return None
    outcome = decide(account.symbols, *sides)
    equation = " = ".join(map(Plain(account.symbols).expression, sides))
    if isinstance(outcome, Theorem):
        return Finding("valid", equation, span)
    end = account.source.offset(span.end)
    if outcome and not (qualifies(words) or "under" in words or stance.condition(account.text, part[0], end)):
        return Finding("invalid", f"this brace says that {equation}, which is false", span)
    return None


def _held(account: Account, part: Stretch) -> Expression | InputError:
    return account.read_at(account.text[slice(*part)].strip(" \n+"), part[0])
