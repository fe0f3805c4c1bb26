"""The sentences that speak of the graph, and what each claims in the light of those around it."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from prover.kernel.symbols import Symbols
from prover.reading.documents import stance
from prover.reading.documents.blocks import Block
from prover.reading.documents.clauses import ARROW, Clauses, qualifies
from prover.reading.documents.patterns import INDEPENDENCE_SIGNS, INDEPENDENT, PROBABILITY
from prover.reading.documents.source import Source
from prover.reading.notation.independences import plain
from prover.reading.notation.justifications import JustificationReader
from prover.reading.notation.names import Names
from prover.verification.derivation import Span
from prover.verification.graph_claims import GraphClaim
from prover.verification.reasons_given import Reasons

_REACH = 600  # characters
_SHARED = 12  # letters
_EFFECT = (
    r"A(?<!\wA)T[ETU] (?:(?:is|equals) (?:\w+ ){0,4}(?:difference|zero|positive|negative|\w+er than)"
    r"|\w+ (?:is|equals) (?:\w+ ){0,3}AT[ETU]|and (?:the )?AT[ETU] (?:are|coincide))"
    r"|term (?:is|equals) (?:\w+ ){0,2}AT[ETU]\b"
)
_NO_SET = r"[Nn]o (?:[\w-]+ ){0,2}set"
_TOPIC = re.compile(
    rf"{INDEPENDENCE_SIGNS}|dependen|depends? on|d.conn|eparate[sd]\b|d.sep|back.?door|front.?door"
    r"|dmissible|gnorable|xchangeable|screens?\b|indep\b|associated given|no information|nothing about"
    r"|djust|ontrolling|n instrument|valid instrument|onfound|ollider|descendant|ancestor"
    r"|identifi(?:ab|ed)|no formula for|no (?:causal )?effect|affect|direct effect|[Mm]ediat"
    r"|c(?<!\wc)(?:ause|hild of|hildren)|b(?<!\wb)lock|[Pp](?<!\w.)(?:ath|arents?\b)"
    rf"|[Vv]alid set|[-<↔⟷→⟶←⟵\\](?<=(?={ARROW}[ $]*[A-Z]\w*[ $]*{ARROW}).)|{_EFFECT}"
)
_SENTENCE_END = re.compile(
    r"(?=[.!?\\$#=\n])(?:(?<!\bi\.e)(?<!\be\.g)(?<!w\.r\.t)[.!?](?=[\s$*}]|\Z)|\\\\|\$\$|\\[][]|\\item\b"
    r"|\\(?:begin|end|(?:sub)*section|paragraph)\b\*?(?:\{[^{}]*\})?|(?m:^(?:#+|=+(?= [A-Z]\w\w)) [^\n$]*$)"
    r"|\n(?=\s*(?:\n|&?\s*=|[-*•|#]|\d+[.)]|[A-Z][a-z]*,? [a-z\d]|[PE][(\[]))|(?<![,a-z])\n(?=[A-Z]))"
)
_WORD = re.compile(r"[^\W\d]\w*")
_NEEDS_NO_NAME = re.compile(
    rf'identifi|no formula|empty ?set|{_NO_SET}|gnorable|xchangeable|∅|\{{\\?\}}|"|_|\.|{_EFFECT}'
)
_PRINTED = re.compile(r"Premises used:|Graph:|\\ifcsname")  # in our own proofs
_VERB = re.compile(
    r"\b(?:(?:is|are|has|have|does)(?:n['’]t)?|be|can(?:not|['’]t)?|blocks?|satisfies|causes|affects|depends|separates"
    r"|go(?:es)?|intercepts|mediates|closes|opens|screens?|makes|renders|indep|tells|carries"
    r"|remains?|stays?|becomes?|suffices)\b|\bsets?:"
)
_SURGERY = re.compile(
    r"(?i)\b(?:cut|remov|delet|mutilat|modifi|manipul|surg|interven|randomi|rule|R[123]\b)|G\}?_"
)
_UNCUT = re.compile(r"(?i)\b(?:in|at) the (?:original|unmodified) (?:graph|dag)\b(?!.*\b(?:cut|remov|delet))")
_INFERS = re.compile(r"(?i)\W*(?:so|hence|thus|therefore|by)|(?!\.\s*\n\s*\n)\W*(?:[PE][(\[]|&?=)")
_LABEL = re.compile(rf"(?i)(?:=|rule|independence)(?:(?!arrow|edge).)*(?:{INDEPENDENT})")
_UNASSERTED = rf"\?$|{stance.IMPLIES}(?!.*do\W*\()"  # a question, or what an independence means
_HEADS_PATHS = re.compile(r"(?i)given|condition|adjust|control|(?<![\w}])\{")  # in a list or a table
_CONDITIONS = re.compile(r"\bblocks\b|screens|[Cc]ondition(?:ing)? on|djust(?:ing)? for")


def sentences_on_graphs(source: Source) -> Iterator[Block]:
    text, end = source.text, 0
    while found := _TOPIC.search(text, end):
        start, edge = max(end, found.start() - _REACH), None
        for each in _SENTENCE_END.finditer(text, start, found.end() + _REACH):
            if each.end() > found.start():
                edge = each
                break
            start = each.end()
        if edge and edge.start() < found.end():  # the word stands in a heading
            end = max(edge.end(), found.end())
            continue
        end = edge.start() + (edge[0] == "?") if edge else min(len(text), found.end() + _REACH)
        if not _PRINTED.search(text, start, end):
            yield Block("prose", end - len(text[start:end].lstrip(" \t\n.")), end, 0)


class ClaimReader:
    def __init__(self, symbols: Symbols, source: Source, reasons: Reasons) -> None:
        self._source, self._names, self._reasons = source, Names(symbols.graph), JustificationReader(symbols)
        labels = (each for chain in reasons.conventions for convention in chain for each in convention.cited)
        self._cited = sorted(
            {(c.span, c.reason.text) for c in (*labels, *reasons.remarks) if c.proximity != "nearby"}
        )

    def read(self, sentence: Block) -> list[GraphClaim]:
        """A claim of no kind is one that is not understood. A step's condition is left to its step."""
        written = self._source.text[sentence.start : sentence.end]
        if not (any(map(self._names.knows, _WORD.findall(written))) or _NEEDS_NO_NAME.search(written)):
            return []
        span = self._source.span(sentence.start, sentence.end)
        reasons = " ".join(self._reasons_in(span, written))
        is_read = reasons and len(re.findall(INDEPENDENT, reasons)) >= len(
            re.findall(INDEPENDENT, plain(written))
        )
        if is_read and _LABEL.search(written) and not _VERB.search(written):
            return []
        claims = self._claims(sentence, GraphClaim(span, bool(reasons)))
        return [claim for claim in claims if not (is_read and claim.is_condition)]

    def _reasons_in(self, sentence: Span, written: str) -> Iterator[str]:
        """A reason's place is its row, which other sentences may share."""
        own = ""
        for index in reversed(range(bisect_left(self._cited, ((sentence.end,),)))):
            span, text = self._cited[index]
            if span.end <= sentence.start:
                break
            own = own or _letters(plain(written))
            if (letters := _letters(text)) in own or own[-_SHARED:] in letters:
                yield text

    def _claims(self, sentence: Block, blank: GraphClaim) -> list[GraphClaim]:
        text, (_, start, end, _) = self._source.text, sentence
        written = text[start:end]
        clauses = Clauses(self._names, plain(re.sub(r"\\(?=[{}])", "", written)), blank)
        is_formula = bool(re.search(INDEPENDENT, written))
        claims = clauses.claims + (self._formulas(written, blank) if is_formula else [])
        claimed = {c.claim for c in claims}
        drawn = [blank._replace(claim=path) for path in clauses.paths if path not in claimed]
        is_displayed = text.startswith(("$", "\\"), end)  # and so a part of the sentence around it
        if (
            not claims
            or clauses.qualified
            or re.search(_UNASSERTED, written)
            or (is_displayed and qualifies(f"{stance.lead(text, start)} {stance.trail(text, end)}"))
            or stance.retracts(text[end : end + 80])
            or (clauses.given and (claims[1:] or is_formula))
        ):
            said = re.search(rf"{_NO_SET}|s (?:not )?(?:ignor|exchange)able|{_EFFECT}", written) or (
                clauses.names_nodes and (is_formula or _VERB.search(written))
            )
            is_claim = bool(said or claims or (clauses.paths and clauses.passed_over))
            return [blank._replace(is_formula=is_formula)] * is_claim + drawn
        paragraph = text[max(0, start - _REACH) : start].rpartition("\n\n")[2] + written
        is_whole = bool(_UNCUT.search(written))
        is_cut = not is_whole and bool(_SURGERY.search(paragraph))
        in_step = not is_whole and (
            is_cut
            or re.search(rf"{PROBABILITY.pattern}|do\W?\(", written)
            or _INFERS.match(text, end, end + 20)
        )
        cuts = (clauses.into, clauses.out_of) if (clauses.into or clauses.out_of) and not claims[1:] else None
        found = [c._replace(z=c.z | clauses.given, cuts=cuts, in_step=bool(in_step)) for c in claims]
        # "M blocks the path, so X and Y are independent" leaves "given M" unsaid.
        unsaid = bool(_CONDITIONS.search(paragraph[-200:]))
        unsaid |= bool(clauses.paths and _HEADS_PATHS.search(text, max(0, start - _REACH), start))
        drawn += [blank] * clauses.passed_over
        is_loose = re.search("paths? between", written) and re.search(
            "back.?door|direct|causal", paragraph.lower()
        )
        sure = (
            clauses.understood
            and not (is_loose and claims[0].kind == "separation")
            and r"\begin{assum" not in paragraph.rpartition(r"\end{assum")[2]
        )
        return [
            *(_as_meant(c._replace(sure=sure), unsaid=unsaid, is_cut=is_cut) for c in found),
            *drawn,
        ]

    def _formulas(self, written: str, blank: GraphClaim) -> list[GraphClaim]:
        stated, blank = self._reasons.read(written), blank._replace(is_formula=True)
        known = blank._replace(kind="separation")
        return [
            *(known._replace(claim=claim, located=located) for claim, located in stated.statements),
            *(known._replace(claim=claim, located=True) for claim in stated.independences),
            *[blank] * stated.unread,
        ]


def _letters(text: str) -> str:
    return re.sub(r"\\[a-z]+|[\W\d_]", "", text)


def _as_meant(claim: GraphClaim, *, unsaid: bool, is_cut: bool) -> GraphClaim:
    """In the light of the conditions and cuts that the sentences around it may add."""
    if claim.kind in ("open", "blocked by") and (is_cut or (unsaid and not claim.z)):
        return claim._replace(kind=None, claim=None)
    if (is_cut and claim.kind == "parent") or (
        unsaid and claim.kind == "separation" and claim.x and not claim.z
    ):
        return claim._replace(sure=False)
    return claim
