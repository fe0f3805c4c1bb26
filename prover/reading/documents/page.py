"""The tokens of a text's blocks as a page: its rows and their cells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from prover.reading.documents.arithmetic import with_whole_numbers
from prover.reading.documents.blocks import Block, Mode
from prover.reading.documents.patterns import ACCENTED
from prover.reading.notation.justifications import JustificationReader
from prover.reading.notation.lexer import Lexer
from prover.reading.notation.spellings import CLOSERS, words
from prover.reading.notation.tokens import Token, shown

STRONG = frozenset(["TERM", "SUM"])  # these make something a probability expression
OPERATORS = frozenset(["SIGN", "TIMES", "SLASH"])
ENDINGS = frozenset(CLOSERS.values())
FORMULA = (
    STRONG
    | OPERATORS
    | ENDINGS
    | {*CLOSERS, "FRACTION", "DIFFERENTIAL", "NAME", "NUMBER", "FAULT", "DOTS", "BAR", "INVERSE"}
)
SIGNS = frozenset(["EQUALS", "ARROW", "RELATION"])
PROSE = frozenset(["WORD", "PROSE", "TEXT", "END_TEXT", "REMARK", "END_REMARK"])
LINKING_WORDS = words(
    """and or nor so then thus hence therefore but if iff when where while with for by from to into in on of
    at as is are be not since because via that the let now also we get gets give gives giving have has yield
    yields become becomes imply implies equals using see cf next note recall similarly finally
    however moreover
    resp et ou donc par car avec und oder"""
)
NO_FACTORS = words(
    """holds follows here too again instead also always trivial obvious true false wrong correct ok done qed
    assumption definition hypothesis given show prove claim check answer result goal want suppose assume
    which whenever whereas unless provided under everywhere solution proof"""
)
GIVES_A_REASON = words("by from using via rule since because")
_ALIGNED_ROW = re.compile(r"[^\S\n]*[^&\s][^&\n]*&\s*=")
_APPLIED = re.compile(
    rf"(?:{ACCENTED}|\\(?:text[a-z]*|mathrm|operatorname)\{{\w\w+\}}|\\(?!do|left|big)[a-z]+|[A-Za-zα-ω]+"
    r'|"\w+")'
    r"(?:_\w ?|_\{\w+\} ?)?"
    r"(?:\\left)?\((?P<arguments>(?:[\w,'\s]|\\(?:mathbf|bm|boldsymbol)\{\w\}){1,30})(?:\\right)?\)"
)
_NO_FORMULA = re.compile(r"\\(?:begin|end)\s*\{\w*(?:cases|matrix)|#[a-z]")  # the last is Typst's code
ROW_ENDS = ("NEWLINE", "BREAK")
_WIDEST_MARGIN = 200  # tokens in front of the first thing on a row


class Page:
    """A MATH token stands at each edge of a block of mathematics, with the block's mode as its value."""

    def __init__(self, lexer: Lexer, blocks: Sequence[Block], reasons: JustificationReader) -> None:
        self.text, self.names, self.knows, self.reasons = lexer.text, lexer.names, lexer.names.knows, reasons
        self.braced, self.find = lexer.braced, lexer.find
        self.tokens: list[Token] = []
        self.rows: list[int] = []  # in mathematics a row ends at \\, not with the line
        self.cells: list[int] = []  # how many alignment marks stand before it on its row
        self.blocks: list[Block] = []
        self.table_rows: set[int] = set()
        self.defined: dict[str, int] = {}  # the names of quantities, and where each is first defined
        self._row = self._cell = 0
        # Two blanks in front and behind spare every look at a neighbour its bounds check.
        last = Block("text", 0, 0, blocks[0].paragraph if blocks else 0)
        self._add(last, Token("BREAK", 0, 0), Token("BREAK", 0, 0))
        for block in blocks:
            if block.paragraph != last.paragraph:
                self._add(block._replace(mode="text"), Token("NEWLINE", last.end, block.start, True))
            last = block
            if block.mode == "prose":
                for line in re.compile(r"\S.*").finditer(self.text, block.start, block.end):
                    self._add(block, Token("PROSE", *line.span()), Token("NEWLINE", line.end(), line.end()))
            elif block.mode == "text":
                tokens = list(map(self._in_text, self._joined(lexer.read(block.start, block.end))))
                # The braces of \emph{$...$} belong to no formula.
                opens = bool(tokens) and tokens[-1].type == "TEXT"
                closes = bool(tokens) and tokens[0].type == "_END_BRACE"
                self._add(block, *tokens[closes : len(tokens) - opens])
            else:
                edges = [Token("MATH", at, at, block.mode) for at in (block.start, block.end)]
                self._add(
                    block, edges[0], *self._in_mathematics(lexer.read(block.start, block.end)), edges[1]
                )
        self._add(last._replace(mode="text"), *(Token("BREAK", last.end, last.end) for _ in range(2)))

    def mode(self, index: int) -> Mode:
        return self.blocks[index].mode

    def next(self, index: int, skipping: frozenset[str] = frozenset(["GAP"])) -> int:
        index += 1
        while self.tokens[index].type in skipping and index < len(self.tokens) - 1:
            index += 1
        return index

    def previous(self, index: int, skipping: frozenset[str] = frozenset(["GAP"])) -> int:
        index -= 1
        while self.tokens[index].type in skipping and index > 0:
            index -= 1
        return index

    def begins_row(self, index: int) -> bool:
        """Whether it is the first thing on its line, its row or in its display."""
        for before in range(index - 1, index - _WIDEST_MARGIN, -1):
            token = self.tokens[before]
            if token.type in ROW_ENDS or (token.type == "MATH" and token.value == "display"):
                return True
            if token.type not in ("GAP", "TAG", "MATH", "BULLET"):
                break
        return False

    def column(self, index: int) -> int:
        start = self.tokens[index].start
        before = self.text[max(0, start - 400) : start]
        return len(before.rpartition("\n")[2].expandtabs())

    def written(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last].end]

    def merge(self, spans: Mapping[tuple[int, int], Token]) -> None:
        """Put one token in the place of each first and last, and all between."""
        dropped = {index for first, last in spans for index in range(first + 1, last + 1)}
        for (first, _), token in spans.items():
            self.tokens[first] = token
        columns: list[list[Any]] = [self.tokens, self.rows, self.cells, self.blocks]
        for column in columns if dropped else ():
            column[:] = [each for index, each in enumerate(column) if index not in dropped]

    def undefined(self, start: int, end: int) -> Token:
        """For a name, which means nothing until a definition is put in."""
        return Token(
            "FAULT", start, end, f"{shown(self.text[start:end])} is no probability, and is not defined"
        )

    def spoil(self, token: Token, whole: str = "") -> None:
        token.type = "FAULT"
        token.value = f"{shown(whole or self.text[token.start : token.end])} has no meaning in a formula"

    def _add(self, block: Block, *tokens: Token) -> None:
        for token in tokens:
            ends_row = token.type in ROW_ENDS
            self._row += ends_row
            self._cell = 0 if ends_row or token.type == "MATH" else self._cell + (token.value == "&")
            self.tokens.append(token)
            self.cells.append(self._cell)
            self.rows.append(self._row)
            self.blocks.append(block)

    def _joined(self, tokens: list[Token]) -> Iterator[Token]:
        r"""One token for \mu(1, x) or \text{CATE}(x)."""
        end = 0
        for token in with_whole_numbers(self.text, tokens):
            if token.start < end:
                continue
            unknown = token.type in ("FAULT", "TEXT", "WORD", "PROSE") or (
                token.type == "NAME" and not self.knows(token.value.text[0])
            )
            found = _APPLIED.match(self.text, token.start, tokens[-1].end) if unknown else None
            if found and (token.type != "WORD" or self.knows(found["arguments"].split(",")[-1].strip())):
                end = found.end()
                token = self.undefined(token.start, end)
            yield token

    def _in_text(self, token: Token) -> Token:
        """Emphasis and backticks are no edges, and nor is a $ that nothing closes."""
        if token.type == "MATH":
            token.type, token.value = "BREAK" if token.value in (r"\begin", r"\end") else "GAP", "edge"
        elif token.type == "WORD" and _is_letter(token.value.text):
            token.type = "NAME"
        return token

    def _in_mathematics(self, tokens: list[Token]) -> Iterator[Token]:
        """White space says nothing here, unless each line has its own `&=` and the \\\\ was forgotten."""
        aligned = quoted = False
        for token in map(self._in_text, self._joined(tokens)):
            written = self.text[token.start : token.end]
            if token.type == "NEWLINE" and aligned and _ALIGNED_ROW.match(self.text, token.end):
                token.type = "BREAK"
            elif written == '"':  # words, in Typst
                token.type, quoted = "END_TEXT" if quoted else "TEXT", not quoted
            elif token.type in ("BREAK", "PROSE") and _NO_FORMULA.match(self.text, token.start):
                self.spoil(token)
            elif written == "{":
                token.value = "unseen"
            aligned = token.type != "BREAK" and (aligned or token.value == "&")
            if token.type != "NEWLINE" and (token.type != "GAP" or token.value):
                yield token


def _is_letter(word: str) -> bool:
    """Such as α or ½, which no sentence has for a word."""
    return len(word) == 1 and (
        not word.isalpha() or "\u0370" <= word < "\u0400" or "\u2100" <= word < "\u2200"
    )
