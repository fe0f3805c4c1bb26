"""Pairs brackets, and so settles whose each is: P(y) is a term, Y(1) a variable and y (1 - z) a product.

A term then goes on as one token, so that a page can be cut into sides without parsing it. Its `parts` are the
terminals that the grammar sees.
"""

import re
from functools import cached_property, reduce

from prover.limits import MAX_NESTING
from prover.reading.notation.names import Names
from prover.reading.notation.spellings import CLOSERS, FUNCTIONS, kinds, unknown, words
from prover.reading.notation.tokens import Name, Token, shown

TOO_DEEP = f"brackets, sums and ratios are nested more than {MAX_NESTING} deep"
_RESTRICTED = "E[Y; A=1] could be E[Y | A=1] or E[Y I(A=1)]; write the one that is meant"
LETTERS = frozenset(["NAME", *FUNCTIONS.values()])
# What a bracket holds: values; values or laws, as a script does; or a formula.
VALUES, _SCRIPT, _FORMULA = "values", "script", "formula"
_HEADS = LETTERS | words("ACCENT INTEGRAL DIFFERENTIAL NUMBER")
_SCRIPTS = words("SUB SUP AT PRIME STAR")
_LAYOUT = words("GAP NEWLINE BREAK TEXT END_TEXT")
_ENDS = frozenset(["$END", *CLOSERS.values()])
_AFTER_A_VALUE = _ENDS | words("_COMMA _BAR EQUALS STOP INDEPENDENT")
_NO_TERMINALS = words("PROSE STOP ARROW RELATION INDEPENDENT UNION AT SUB SUP")
# What a token is called outside any term.
_OUTSIDE = {"_BAR": "BAR", "DOTS": "DOTS", "OVER": "SLASH"} | kinds(
    PROSE="INDEPENDENT PRIME", FAULT="_COMMA SUB SUP AT STAR EMPTY IN DRAWN UNION ACCENT CANCEL"
)
_WHOLES = {"SUM": "SUM", "OPEN_MEAN": "SUM", "OF": "DIFFERENTIAL", "_DIFFERENTIAL": "DIFFERENTIAL"}
_WORDS = kinds(ACCENT="no No not non", _COMMA="and", EMPTY="nothing") | {"all": "", "see": ""}
_CALLS = ("(", "[", r"\{", r"\left", r"\big", r"\Big")
# To look ahead, each token is one character: `n` a node, `w` another word, `f` a function, `?` anything else.
_SHAPES = kinds(w="NAME DO INDICATOR", f="LAW MEAN SUM FRAC FRACTION INTEGRAL", a="ACCENT EMPTY") | kinds(
    **{"0": "NUMBER", "_": "SUB SUP AT", "'": "PRIME STAR", ",": "_COMMA STOP", " ": " ".join(_LAYOUT)},
    **{"=": "EQUALS", "+": "SIGN", "|": "_BAR", "∈": "IN", "(": "PARENTHESIS", ")": "_END_PARENTHESIS"},
    **{"[": "BRACKET", "]": "_END_BRACKET", "{": "BRACE", "}": "_END_BRACE"},
)


def _nested(content: str, depth: int) -> str:
    return reduce(lambda inner, _: rf"[(\[{{](?:{content}|{inner})*+[)\]}}]", range(depth), "(?!)")


_NO_ARITHMETIC = _nested(r"[nw0a_',= ]|(?<=[=(,])\+|(?<==)f", 10)
_AN_EQUALITY = rf"(?={_NO_ARITHMETIC})[(\[{{]{{1,2}}n(?:[nw0_']|{_NO_ARITHMETIC})*+="
_CLOSED = _nested("[^][(){}]", 5)
_APPLIED = r"f[(\[{_]"
_A_NODE_OR_A_BAR = r".(?:\{*a?n|[^f)\]}]*\|)|\[\(+n"  # in a bracket
_A_FUNCTION_INSIDE = r"[^)\]}]*?f"
_ACTIONS_THEN_NODES = r"\[[^|\]]*\]\(n"  # y0's P[x](y)


class Unclosed(Exception):  # noqa: N818
    def __init__(self, stop: int, message: str = "") -> None:
        self.opener, self.stop, self.message = stop - 1, stop, message


class Grouping:
    """Each method that takes a place `at` adds terminals to `out` and returns the place behind them, or 0."""

    def __init__(self, text: str, names: Names, tokens: list[Token]) -> None:
        self.text, self.names, self.size = text, names, len(tokens)
        end = tokens[-1].end if tokens else 0
        self.tokens = tokens + [Token("$END", end, end)] * 3
        self._depth = 0
        self._unclosed: dict[int, int] = {}  # where the search for a bracket's partner stopped
        self._integrals: list[Token] = []  # that a dz may still close
        # The place behind the last integral sign or dz, and the integral if its integrand is still to come.
        self._last_sign: tuple[int, Token | None] = -1, None

    def read(self) -> list[Token]:
        tokens, at, out = self.tokens, 0, list[Token]()
        while at < self.size:
            token, kind, end = tokens[at], tokens[at].type, 0
            if kind == "NAME" and tokens[at + 1].type not in _SCRIPTS:
                out.append(self._word(token, token.value))
            elif (kind in _HEADS or kind == "BRACKET") and (end := self._whole(at, out)):
                pass
            elif kind in LETTERS:  # with a script that is never closed
                out.append(self._word(token, token.value))
            elif token.value != "under":  # emphasis
                out.append(self._outside(at, out) if kind in _OUTSIDE or kind == "STOP" else token)
                self._integrals = [] if kind == "EQUALS" else self._integrals
            at = end or at + 1
        return out

    def _whole(self, at: int, out: list[Token]) -> int:
        """One token for a term, the head of a sum or a name with its scripts."""
        tokens, parts, head = self.tokens, list[Token](), self.tokens[at]
        try:
            end = self._indicator(at, parts, "") if head.type == "BRACKET" else self.piece(at, parts, "")
        except Unclosed as error:
            if not self._sees("a?f", at) and head.type not in ("LAW", "MEAN"):
                return 0
            place = tokens[error.opener].end - 1
            cause = error.message or f"this {shown(self.text[place])} is never closed"
            if self._sees(_CLOSED, error.opener) and self._sees("f", error.stop):
                cause = "a probability or a function, such as a propensity score, cannot be an event"
            elif not error.message and (stop := tokens[error.stop]).type in CLOSERS.values():
                cause += f": {shown(self.text[stop.start : stop.end])} does not match it"
            end = next((n for n in range(error.opener, error.stop) if tokens[n].type in _LAYOUT), error.stop)
            end = max(at + 1, end - (tokens[end - 1].type == "EQUALS"))  # that sign joins two sides
            parts = [Token("FAULT", place, place + 1, cause)]
        kind = next((part.type for part in parts[:2] if part.type != "ACCENT"), "NUMBER")
        if kind == "NUMBER":
            return 0
        token = Token(_WHOLES.get(kind, "TERM"), head.start, tokens[end - 1].end)
        if kind == "NAME":
            spelled = "".join(_text(part) for part in parts if part.type in ("NAME", "NUMBER"))
            token = self._word(token, parts[head.type == "ACCENT"].value._replace(text=spelled))
        elif kind == "SUM" and len(parts) == 1 and self.text[head.start] == "∑":
            self._index_before(token, parts, out)
        token.parts = parts if token.type != "FAULT" else ()
        out.append(token)
        return end

    def _word(self, token: Token, name: Name) -> Token:
        """Outside a term, only a node's name or a letter can be part of a formula."""
        word, start, end = name.text, token.start, token.end
        scripted = end - start > len(word) and self.text[start + 1] in "_^\\}" and self.text[start] != "\\"
        if self.names.knows(word) or (scripted and (word[0].islower() or self.names.knows(word[0]))):
            return Token("NAME", start, end, name)
        command = re.match(r"\\[a-zA-Z]+", self.text[start:end]) if self.text[start] == "\\" else None
        if command and word.lstrip("\\").startswith(command[0][1:].removeprefix("var")):
            return Token("FAULT", start, end, unknown(command[0]))
        applied = self.text.startswith(("(", "["), end)
        if applied and word.isascii() and not re.match("[Rr]ule|[Ee]q|by$", word):
            return Token("FAULT", start, end, f"{shown(self.text[start : end + 1])} is not a probability")
        kind = "NAME" if len(word) == 1 and word.isascii() else "WORD"
        return Token(kind, start, end, name) if word.strip("_") else Token("PROSE", start, end)

    def _outside(self, at: int, out: list[Token]) -> Token:
        token = self.tokens[at]
        start, end = token.start, token.end
        written, gap = self.text[start:end], start - out[-1].end if out and out[-1].type == "TERM" else -1
        if written == "." and gap == self.tokens[at + 1].start - end < 2 and self._sees("f", at + 1):
            return Token("TIMES", start, end)  # P(y | z).P(z)
        if token.type == "STOP" or written in (",", "、") or (written in ("!", "?") and not gap):
            return Token("STOP", start, end, written)
        kind = _OUTSIDE[token.type]
        renamed = Token(kind, start, end, None if kind in ("PROSE", "SLASH") else unknown(written or "^"))
        renamed.parts = [token] if token.type == "OVER" else ()
        return renamed

    def _index_before(self, total: Token, parts: list[Token], out: list[Token]) -> None:
        """Copied from a page that KaTeX has set, a sum is `z,w∑`."""
        index: list[Token] = []
        while out and out[-1].type == "NAME" and out[-1].end == total.start:
            total.start, index[:0] = out[-1].start, out[-1].parts or out[-1:]
            out.pop()
            listed = len(out) > 1 and out[-1].value == "," and out[-2].type == "NAME"
            if listed and out[-2].end + 1 == total.start:
                total.start = out.pop().start
        parts += [total.retyped("SUB"), *index, total.retyped("END")] if index else []

    @cached_property
    def _shape(self) -> str:
        return "".join("n" if self._is_node(token) else _SHAPES.get(token.type, "?") for token in self.tokens)

    def _sees(self, pattern: str, at: int) -> bool:
        return bool(re.compile(pattern).match(self._shape, at, at + 200))

    def _touches(self, at: int) -> bool:
        return self.tokens[at].start == self.tokens[at - 1].end

    def _is_node(self, token: Token) -> bool:
        return token.type in LETTERS and self.names.knows(token.value.text)

    def piece(self, at: int, out: list[Token], within: str) -> int:
        """A letter or a sign, with its accent, its scripts and the bracket that belongs to it."""
        tokens = self.tokens
        if tokens[at].type == "ACCENT":
            out.append(tokens[at])
            if tokens[at := at + 1].type not in LETTERS:
                return at
        head, kind, following = tokens[at], tokens[at].type, tokens[at + 1].type
        if kind == "NAME" and within == _FORMULA and not (head.value.quoted or self._is_node(head)):
            *factors, last = self.names.joined(head.value.text) or [head.value.text]  # the AY of E[AY]
            out += [head.named(Name(factor)) for factor in factors]
            head = head.named(Name(last))
        if kind == "NAME" and following in _AFTER_A_VALUE and head.value.text != "nothing":
            out.append(head)
            return at + 1
        if end := self._function(at, out, within) or (self._phrase(at, out) if within else 0):
            return end
        first = len(out)
        out.append(head.retyped("NAME"))
        end = self._scripts(at + 1, out, head, within)
        if kind in ("LAW", "MEAN") and (after := self._law(at, end, out, first, within)):
            return after
        while within and tokens[end].type in CLOSERS:
            lone = self._is_node(head) and self._sees(r"\([0n]'?\)", end)  # Y (1) is no product
            if not (lone or self.text.startswith(_CALLS, tokens[end - 1].end)):
                break
            if within == _FORMULA and not self._sees(_NO_ARITHMETIC, end):
                break
            end = self._scripts(self._bracket(end, out, VALUES, "OF", "END"), out, head, within)  # Y(1)
        return end

    def _function(self, at: int, out: list[Token], within: str) -> int:
        """All but P and E, whose scripts come first."""
        head, kind, following = self.tokens[at], self.tokens[at].type, self.tokens[at + 1].type
        if kind in ("NUMBER", "INDICATOR") and (end := self._indicator(at, out, within)):
            return end
        if kind == "NUMBER":
            out.append(head)
            sign = at - 2 if self.tokens[at - 1].type == "SIGN" else at - 1
            if within and following in LETTERS and self._touches(at + 1) and self._sees("=[+]?0n(?!=)", sign):
                cause = "a state runs on into a name; put a comma between them, or the state in double quotes"
                out.append(Token("FAULT", head.start, head.end, cause))
            return at + 1
        if (kind == "DO" and within and following in CLOSERS) or (kind == "FRAC" and self._sees(r"f\(", at)):
            out.append(head if kind == "DO" else head.retyped("FRACTION"))
            return self._bracket(at + 1, out, VALUES if kind == "DO" else _FORMULA, "_OPEN", "_SHUT")
        if kind in ("INTEGRAL", "DIFFERENTIAL"):
            return self._integral(at, out)
        if kind == "SUM" and within == VALUES and self._sees(_APPLIED, at):
            raise Unclosed(at)
        return self._sum(at, out) if kind == "SUM" and within in ("", _FORMULA) else 0

    def _law(self, letter: int, at: int, out: list[Token], first: int, within: str) -> int:
        """The bracket of P or E, whose letter and scripts are `out[first:]`."""
        tokens, head, opener = self.tokens, self.tokens[letter], self.tokens[at]
        macro, mean, is_node = head.value.text[0] == "\\", head.type == "MEAN", within and self._is_node(head)
        # As in SymPy's P{\left(y\right)}.
        wrapped = self.text[opener.start : opener.end] == "{" and tokens[at + 1].type == "PARENTHESIS"
        if opener.type not in CLOSERS or (self.text[opener.start] == "{" and not (macro or wrapped)):
            if mean and at > letter + 1 and opener.type in ("LAW", "MEAN", "SUM", "FRACTION") and not is_node:
                out[first] = head.retyped("OPEN_MEAN")
                return at
            return 0
        if is_node and (within == VALUES or self._sees(rf"(?=\(){_NO_ARITHMETIC}" if mean else r"\(0", at)):
            return 0  # E(1), for a node E
        if within == VALUES:
            raise Unclosed(letter)
        doubtful = head.value.text in ("f", "pr") or (not macro and self.text.startswith(" ", head.end))
        if doubtful and not (self._sees(_A_NODE_OR_A_BAR, at) or (mean and self._sees("f", at + 1))):
            return 0  # prose, some other function, or the value p times a bracket
        if opener.type == "BRACKET" and not mean and self._sees(_ACTIONS_THEN_NODES, at):
            at = self._bracket(at, out, VALUES, "SUB", "END")
        end = self._bracket(at + wrapped, out, _FORMULA if mean else VALUES, "_OPEN", "_SHUT") + wrapped
        if wrapped and tokens[end - 1].type != "_END_BRACE":
            raise Unclosed(at + 1)
        out[first] = Token(head.type, head.start, tokens[end - 1].end, head.value)
        return end

    def _indicator(self, at: int, out: list[Token], within: str) -> int:
        """I(A=a), 1\\{A=a\\}, 1_{A=a} or [y = y']."""
        tokens, head = self.tokens, self.tokens[at]
        opener = at if head.type in CLOSERS else at + 1 + (tokens[at + 1].type == "SUB")
        possible = within in ("", _FORMULA) and (head.type != "NUMBER" or head.value == "1")
        if not (possible and tokens[opener].type in CLOSERS and self._sees(_AN_EQUALITY, opener)):
            return 0
        if not within and opener == at and self.text[tokens[at + 1].start].isupper():
            return 0  # a remark such as [X=1]
        if head.type == "INDICATOR" and self.text[head.start] == "I" and self._is_node(head):
            if opener > at + 1:
                return 0
            cause = "`I(...)` could be an indicator or the node I in a world; write 1{...} or I_{...}"
            out.append(Token("FAULT", head.start, head.end, cause))
        out.append(head.retyped("INDICATOR"))
        return self._bracket(opener, out, VALUES, "_OPEN", "_SHUT")

    def _phrase(self, at: int, out: list[Token]) -> int:
        """Words that are no separate names: `blood pressure`, `no rain`, `X = very high`, `x and y`."""
        tokens, find, word = self.tokens, self.names.find, self.tokens[at].value.text
        if tokens[at + 1].type not in LETTERS | {"NUMBER"} and word not in _WORDS:
            return 0
        run = re.compile(r"(?:[nw0]|f(?![(\[{_])){1,8}").match(self._shape, at)
        texts = [_text(token) for token in tokens[at : run.end() if run else at]]
        shape, state = run[0] if run else "", out[-1].type == "_IS"
        label = state and ("n" not in shape or word in ("no", "not"))
        ends = range(len(texts), 1, -1) if shape.strip("n") else ()
        size = next((n for n in ends if label or find(" ".join(texts[:n])) is not None), 0)
        if size:
            name = Name(" ".join(texts[:size]))
            out.append(Token("NAME", tokens[at].start, tokens[at + size - 1].end, name))
            return self._scripts(at + size, out, tokens[at], VALUES)
        placed = len(shape) > 1 or word in ("nothing", "see")
        if state or word not in _WORDS or find(word) is not None or not placed:
            return 0
        if _WORDS[word] and (word != "and" or out[-1].type != "_COMMA"):
            out.append(Token(_WORDS[word], tokens[at].start, tokens[at].end, "not"))
        return at + 1 + (word == "nothing" and tokens[at + 1].type == "ACCENT")  # "nothing!"

    def _scripts(
        self, at: int, out: list[Token], head: Token, within: str, only: frozenset[str] = _SCRIPTS
    ) -> int:
        tokens = self.tokens
        while (sign := tokens[at]).type in only or sign.type == "TIMES":
            argument, touches = tokens[at + 1], self._touches(at)
            kind = "SUP" if sign.type == "SUP" else "SUB"
            if sign.type == "TIMES":  # P*(y), P(x*) and Σx* P(x*), but not a*b
                ends = within and argument.type in _AFTER_A_VALUE
                ends = argument.type in (*CLOSERS, "SUB") if head.type == "LAW" else ends
                ends = ends or (head.type == "index" and argument.start > sign.end)
                if not (touches and ends and self.text[sign.end - 1] in "*∗"):
                    break
                sign = sign.retyped("STAR")
            if not within and (sign.type == "AT" or (sign.type == "PRIME" and not touches)):
                break
            if sign.type in ("PRIME", "STAR"):
                out.append(sign)
                at += 1
            elif argument.type in ("BRACE", "PARENTHESIS"):
                first, at = len(out), self._bracket(at + 1, out, _SCRIPT, kind, "END")
                out[first].value = "@" * (sign.type == "AT")
            elif argument.type in LETTERS or argument.type in ("NUMBER", "ACCENT", "EMPTY"):
                out.append(Token(kind, sign.start, sign.end, "bare"))
                at = self._argument(at + 1, out, head.type != "NAME" or not head.value.text[:1].islower())
                out.append(tokens[at - 1].retyped("END"))
            else:
                break
        return at

    def _argument(self, at: int, out: list[Token], primed: bool) -> int:
        """A script with no braces. If `primed`, a prime behind it is its own, as in Y_x'."""
        tokens, first = self.tokens, self.tokens[at]
        if first.type == "ACCENT":  # G_ĀC̄, G_\overline{A, C}
            while tokens[at] is first or (tokens[at].type == "ACCENT" and self._touches(at)):
                out.append(tokens[at])
                if tokens[at := at + 1].type in CLOSERS:
                    at = self._bracket(at, out, VALUES)
                elif tokens[at].type in LETTERS:
                    at = self._name(at, out, words("SUB" * (tokens[at + 1].start == tokens[at + 1].end)))
            return at
        if first.type == "DO" and tokens[at + 1].type == "PARENTHESIS":
            return self.piece(at, out, VALUES)
        if first.type in LETTERS:
            return self._name(at, out, words("PRIME" * (primed and self._is_node(first))))
        out.append(first)
        unit = self.text[first.end : tokens[at + 1].end] == "i"  # Y_1i
        out += tokens[at + 1 : at + 1 + unit]
        return at + 1 + unit

    def _name(self, at: int, out: list[Token], scripts: frozenset[str]) -> int:
        """A letter that can be no function here."""
        out.append(self.tokens[at].retyped("NAME"))
        return self._scripts(at + 1, out, self.tokens[at].retyped("index" * ("STAR" in scripts)), "", scripts)

    def _sum(self, at: int, out: list[Token]) -> int:
        """The sign of a sum with its index."""
        tokens, head = self.tokens, self.tokens[at]
        joint = self.text[head.end : tokens[at + 1].end]  # Markdown turns two underscores into stars
        marked = tokens[at + 1].type == "SUB" or joint in ("*", " over")
        first, sign = tokens[start := at + 1 + marked], Token("SUM", head.start, head.end)
        bracketed, touches = first.type in CLOSERS, first.start == head.end
        if self._is_node(head) and not (marked or (bracketed and touches)):
            return 0
        out.append(sign)
        if bracketed and (marked or first.start == first.end or not self._sees(_A_FUNCTION_INSIDE, start)):
            end = self._bracket(start, out, _SCRIPT, "SUB", "END")
            sign.value = "limited" * (first.type == "BRACKET" and tokens[end].type == "PARENTHESIS")  # y0's
        elif self._sees("a?[nwf]" if marked else "a?[nw]" if touches else "a?n", start):
            end, sign.value = self._bare_index(start, out, "SUB"), "" if marked else "bare"
            end += joint == " over" and tokens[end].value == Name("of")
        elif head.value.text[0] in "\\∑" or self._sees(r"\(?" + _APPLIED, at + 1):
            return at + 1
        else:
            out.pop()
            return 0
        return self._scripts(end, out, sign, _SCRIPT, words("SUP"))

    def _bare_index(self, at: int, out: list[Token], opening: str) -> int:
        """`z`, `x',z` or `z∈Z`."""
        tokens = self.tokens
        out.append(tokens[at].retyped(opening))
        while True:
            if self._sees("a[nwf]", at):
                out.append(tokens[at])
                at += 1
            at = self._name(at, out, _SCRIPTS - {"SUP"}) if tokens[at].type in LETTERS else at
            listed = tokens[at].type == "_COMMA" and opening == "SUB" and self._touches(at)
            listed = listed and (self._touches(at + 1) or not self._sees(",w", at))  # sum over z, then
            if not ((listed or tokens[at].type == "IN") and self._sees(rf".(?!{_APPLIED})[nwf]", at)):
                out.append(tokens[at - 1].retyped("END"))
                return at
            out.append(tokens[at])
            at += 1

    def _integral(self, at: int, out: list[Token]) -> int:
        """The sign, or a dz: that closes the innermost open integral, unless it stands right behind it."""
        tokens, head, integrals = self.tokens, self.tokens[at], self._integrals
        place, leading = self._last_sign
        follows = place == at - (tokens[at - 1].type == "GAP")
        if head.type == "INTEGRAL":
            integrals.append(leading := Token("SUM", head.start, head.end, "integral"))
            out.append(leading)
        elif follows and leading:
            del integrals[len(integrals) - (leading in integrals[-1:]) :]
        elif integrals:
            integrals.pop().type, leading = "INTEGRAL", None
            out.append(head.retyped("_DIFFERENTIAL"))
        elif not follows:
            out.append(Token("FAULT", head.start, head.end, "this differential belongs to no integral"))
        if head.type == "INTEGRAL":
            end = self._scripts(at + 1, out, head, _SCRIPT, words("SUB SUP"))
        elif tokens[at + 1].type in CLOSERS:
            end = self._bracket(at + 1, out, VALUES, "OF", "END")
        elif self._sees(_APPLIED, at + 1):  # dP(z)
            out.append(head.retyped("OF"))
            end = self.piece(at + 1, out, _SCRIPT)
            out.append(tokens[end - 1].retyped("END"))
        else:
            end = self._bare_index(at + 1, out, "OF")
        self._last_sign = end, leading
        return end

    def _bracket(self, at: int, out: list[Token], within: str, opening: str = "", closing: str = "") -> int:
        """A bracket with all that it holds. Layout means nothing there, and every word is a name."""
        tokens, opener, closer, bar = self.tokens, at, CLOSERS[self.tokens[at].type], ""
        out.append(tokens[at].retyped(opening) if opening else tokens[at])
        self._depth, at = self._depth + 1, at + 1
        try:
            if opener in self._unclosed or self._depth > MAX_NESTING:
                raise Unclosed(self._unclosed.get(opener, at), TOO_DEEP * (self._depth > MAX_NESTING))
            while (kind := (token := tokens[at]).type) != closer:
                if kind in _HEADS:
                    at = self.piece(at, out, within)
                elif kind in CLOSERS:
                    end = self._indicator(at, out, within) if kind != "BRACE" else 0
                    at = end or self._bracket(at, out, within)
                elif kind == "_BAR" or token.value in (";", ":"):  # f(y; do(x) | z)
                    # In a script `;` parts a list, and `:` is "such that".
                    listed = bar in (";", ":") or (token.value and bar)
                    listed = listed or (token.value == ";" and within == _SCRIPT)
                    out.append(token.retyped("_COMMA" if listed else "_BAR"))
                    if token.value == ";" and within == _FORMULA and tokens[at + 1].type != "DO":
                        out.append(Token("FAULT", token.start, token.end, _RESTRICTED))
                    within = VALUES if within == _FORMULA else within
                    bar, at = bar or token.value or "|", at + 1
                else:
                    out += [token] if kind == "_COMMA" else self._sign(at, out[-1], within)
                    at += 1
        except Unclosed as error:
            self._unclosed[opener], error.opener = error.stop, opener
            raise
        finally:
            self._depth -= 1
        out.append(token.retyped(closing) if closing else token)
        return at + 1

    def _sign(self, at: int, last: Token, within: str) -> list[Token]:
        """The terminal, if any, for a sign inside a bracket."""
        token, following = self.tokens[at], self.tokens[at + 1]
        kind, written = token.type, self.text[token.start : token.end]
        if kind == "EQUALS" and within == _FORMULA and self._sees(r"=[nw0]'*[|)\]]", at):
            return [Token("FAULT", token.start, token.end, "an event has a probability, and no expectation")]
        parted = kind in _ENDS or kind == "TAG" or (kind == "NEWLINE" and token.value)
        if parted or (kind == "MATH" and token.value != "`") or (kind == "EQUALS" and within == _FORMULA):
            raise Unclosed(at)
        if kind == "EQUALS" or written in ("<-", "←", r"\leftarrow", r"\gets"):
            return [token.retyped("_IS")]
        between_values = within == VALUES and last.type in ("NAME", "NUMBER") and following.type in LETTERS
        if written == "&" and between_values:
            return [token.retyped("_COMMA")]
        if kind == "TIMES" and last.type == "_OPEN" and within == VALUES:  # z ∼ P(· | x)
            return [token.retyped("DOT")]
        limit = kind == "SIGN" and within == _SCRIPT and following.value == Name("∞")
        if limit or kind in _LAYOUT or kind == "MATH" or written in ("∀", r"\forall"):
            return []
        return [Token("FAULT", token.start, token.end, unknown(written)) if kind in _NO_TERMINALS else token]


def _text(token: Token) -> str:
    """Of a name or a number."""
    return str(token.value.text if token.type in LETTERS else token.value)
