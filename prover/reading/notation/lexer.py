"""Spellings to tokens, for formulas and the layout and prose around them. Fonts and spacing give none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile

from prover.reading.notation import spellings
from prover.reading.notation.grouping import LETTERS, Grouping
from prover.reading.notation.names import Names
from prover.reading.notation.spellings import ACCENTS, FUNCTIONS, KINDS, LAW_AHEAD, STRING, TYPST, words
from prover.reading.notation.tokens import Name, Token, shown

_COMMANDS = words("FONT COLOUR TEXT ACCENT CANCEL LABELLED FRACTION STACKED BLANK TAG ENVIRONMENT UNREAD")
_SPECIAL = _COMMANDS | words("SPACE EQUALS BRACE _END_BRACE _END_PARENTHESIS INTEGRAL")
_SIMPLE = {
    lexeme: (kind, spellings.VALUES.get(lexeme, spellings.VALUES.get(kind)))
    for lexeme, kind in KINDS.items()
    if kind not in _SPECIAL and lexeme not in ("[", "*", "<", '"', "$", r"\\", r"\not")
}
_OPENS_A_VALUE = words("PARENTHESIS BRACKET BRACE _BAR _COMMA EQUALS")
_ENDS_A_FACTOR = LETTERS | words("NUMBER PRIME STAR _END_PARENTHESIS _END_BRACKET _END_BRACE")
_BARS = "|".join(re.escape(spelling) for spelling, kind in KINDS.items() if kind == "_BAR")
_VALUE_ENDS = rf"'*\s*(?:[,;)\]}}]|{_BARS}|\\right|\\middle|\\[bB]ig)"
_ONE_NAME = r"\s*(?:\\[a-zA-Z]+\s*\{(?:\w|\\_)+\}|\\?[^\W_]+)(?:_\{\w+\}|_\d+|_\w)?'*\s*"
# Braces that only limit a font, or carry a script.
_NO_GROUP = (
    r"\s*\\(?:color|rm|bf|it|cal)\b|\s*(?:=|\\math[a-z]+\s*(?:[PE]|\{[PE]\}))?\s*\}|(?:Pr|[PE])\}[(\[]"
    rf"|(?:{_ONE_NAME}|\\text\{{(?:[^{{}}\\]|\\.|\{{[^{{}}]*\}})*+\}}'*)\}}[_^]"
)
_FORMULA = rf"\s*(?:\\math[a-z]+\{{[PE]\}}[(\[\\]|\\?{LAW_AHEAD}|\\sum|\\[dt]?frac|[Σ∑])"
_DIFFERENTIAL = (
    r"(?:\\(?:mathrm|text|operatorname|textrm)\s*(?:\{\s*d\s*\}|d)|\{\\rm d\}|\\(?:dd?|diff?)(?![a-zA-Z])|d)"
    r"(?:\s|\\[,!])?(?:(?:\\mu|μ|\\lambda|\\nu)\s*(?=\())?"
    r"(?=[({]|\\(?!mid|vert|given|right|[bB]ig)[a-zA-Z]|(?P<word>(?P<letter>\w)(?:d\w)+\b|[^\W\d]\w*))"
)
_SMALL = "[²³¹ʰ-ʸᴬ-ᵪᶜᶠᶻ⁰-ₜⱼ]+"  # raised or lowered letters
_BOLD = r"(?<![a-zA-Z0-9)\]}])\*\*(?=\S)(?:.|\n(?!\n)){1,2000}?(?<!\s)\*\*"


class Lexer:
    """A method that takes a `start` adds tokens and returns where the text goes on, or 0 to decline."""

    def __init__(self, text: str, names: Names, parts: Sequence[tuple[int, int]] = ()) -> None:
        """Notation is sought in the `parts` that bear on one graph. Only the last of them is read."""
        self.text = self.raw = text
        self._parts = *_, (start, end) = parts or [(0, len(text))]
        if not text.isascii():  # 𝑃(𝑦) and Ｐ（ｙ）, letter for letter so that places are kept
            own = re.sub("[\U0001d400-\U0001d7ff\uff01-\uff5eℙℎ]", _plain_letter, text[start:end])
            self.text = text[:start] + own + text[end:]
        self.names = names
        self.notes: list[tuple[str, int, int]] = []  # of what had to be assumed
        self.braced: dict[tuple[int, int], tuple[int, int]] = {}  # by its label, what an \underbrace holds
        self.terms: list[Token] = []  # every term and head of a sum so far

    def read(self, start: int = 0, end: int | None = None) -> list[Token]:
        """The tokens of one stretch, with each term as one."""
        tokens = Grouping(self.text, self.names, self.terminals(start, end)).read()
        self.terms += [token for token in tokens if token.type in ("TERM", "SUM")]
        return tokens

    def terminals(self, start: int = 0, end: int | None = None) -> list[Token]:
        self._first, self._limit = start, len(self.text) if end is None else min(end, len(self.text))
        self._tokens = [Token("BREAK", start, start)]  # so that there is always a last one
        self._braces: dict[int, int] | None = None
        self._closers: dict[int, str] = {}  # by place: FONT, TEXT, LABELLED or UNGROUPED
        self._openers: dict[int, int] = {}  # of the last two, by their ends
        self._font = -1  # where the fonts of the next token start
        self._integrating = False
        self._run(start, self._limit)
        return self._tokens[1:]

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return (found for part in self._parts for found in _compiled(pattern).finditer(self.text, *part))

    def has(self, word: str) -> bool:
        return any(self.text.find(word, *part) >= 0 for part in self._parts)

    def _run(self, position: int, limit: int) -> None:
        text, match = self.text, spellings.LEXEME.match
        while found := match(text, position, limit):
            group = found.lastgroup or ""
            lexeme, (start, end) = found[group], found.span(group)
            if (start - position > 2 or text[position] == "\t") and self._tokens[-1].type != "DO":
                self._tokens.append(Token("GAP", position, start))
            if self._integrating and (position := self._differential(start)):
                continue
            if lexeme[0] in "^⁻*" and (power := self._power(start)):
                position = power
            elif group == "WORD":
                position = self._word(lexeme, start, end)
            elif simple := _SIMPLE.get(lexeme):
                position = self._add(simple[0], start, end, simple[1])
            elif group == "SYMBOL":
                position = self._symbol(lexeme, start, end)
            elif group == "PRIME":
                primes = len(re.findall(spellings.PRIME, lexeme)) + lexeme.count("″")
                position = self._add(group, start, end, primes)
            else:
                position = self._add(group, start, end, "\n" in lexeme[1:] if group == "NEWLINE" else lexeme)

    def _at(self, pattern: str, position: int) -> re.Match[str] | None:
        return _compiled(pattern).match(self.text, position, self._limit)

    def _add(self, kind: str, start: int, end: int, value: object = None) -> int:
        if self._font >= 0:
            start, self._font = self._font, -1
        self._tokens.append(Token(kind, start, end, value))
        return end

    def _name(self, word: str, start: int, end: int) -> int:
        return self._add(FUNCTIONS.get(word, "NAME"), start, end, Name(word))

    def _word(self, word: str, start: int, end: int) -> int:
        """A word that names no node may be several things with no space between them: yP(y), Y_x, Σz, x̂."""
        names, last = self.names, self._tokens[-1]
        if self.text[end : end + 1] in " ,)|\n" and word.isascii() and word.isalpha():
            if word in ("d", "quad", "qquad") and not names.knows(word):
                if action := self._at(r"d o(?= ?(?:\(|\\left))", start):  # from a scanned page
                    return self._name("do", start, action.end())
                if word != "d" and not self._is_state(word, end):  # Typst
                    return self._add("GAP", start, end, "indent")
            return self._name(word, start, end)
        after_a_name = last.end == start and last.type in _ENDS_A_FACTOR
        if after_a_name and (small := self._at(_SMALL, start)):
            letters = unicodedata.normalize("NFKC", small[0])
            self._add("SUB" if "<sub>" in unicodedata.decomposition(word[0]) else "SUP", start, start)
            kind, value = ("NUMBER", letters) if letters.isdecimal() else ("NAME", Name(letters))
            return self._add(kind, start, small.end(), value)
        if word[0] == "_" and (after_a_name or not (word[:2] == "__" or self._is_name(word, end))):
            return self._add("SUB", start, start + 1)
        word = self._whole_word(word, start)
        end = start + len(word)
        if word in FUNCTIONS or names.knows(word) or self._is_state(word, end):
            return self._name(word, start, end)
        if word in TYPST and (inside := self._at(r"\([^()]*(?:\([^()]*\)[^()]*)?\)", end)):
            return self._accent(TYPST[word], start, end + 1, inside.end() - 1)
        word = self._first_part(word, start)
        return self._accented(word, start) or self._name(word, start, start + len(word))

    def _is_name(self, word: str, end: int, place: int = 0) -> bool:
        """For a word with a `_` at this place, which is otherwise the sign of a subscript."""
        node = self.names.find(word)
        return self._is_state(word, end) or (node is not None and self.names.graph.names[node][place] == "_")

    def _whole_word(self, word: str, start: int) -> str:
        """Without the `_` of a subscript, and with the rest of a name such as blood.pressure."""
        end, find = start + len(word), self.names.find
        if re.fullmatch(".+1_?", word) and find(word.rstrip("_")) is None and self._at(r"\\?\{\w+ ?=", end):
            return word.rstrip("_")[:-1]  # Y1_{A=a}
        if word[1:].endswith("_") and (self._at(r' ?[{\\]|[("]', end) or not self._is_name(word, end, -1)):
            return word[:-1]
        rest = self.text[end : min(end + 100, self._limit)] if self._at(r"[^\0-,/-\x7f]", end) else ""
        whole = word + "".join(takewhile(lambda c: c in ".-" or f"a{c}".isidentifier(), rest)).rstrip(".-")
        named = whole in self.names.index or (find(word) is None and find(whole) is not None)
        state = whole.isidentifier() and self._is_state(whole, start + len(whole))
        return whole if named or state else word

    def _is_state(self, word: str, end: int) -> bool:
        """As the x_1 of `X=x_1,` is, but not the Σ_z of `= Σ_z, w`."""
        if self._tokens[-1].type != "EQUALS" or not self._at(_VALUE_ENDS, end):
            return False
        is_sum = word.startswith(("Σ", "sum_")) and self._at("'*,", end)
        return self._tokens[-2].type == "NAME" or not is_sum

    def _first_part(self, word: str, start: int) -> str:
        find, last = self.names.find, self._tokens[-1]
        index = last.type in ("SUB", "SUP", "SUM", "IN", "DIFFERENTIAL") and last.end == start
        word = word[: word.index("Σ") or 1] if "Σ" in word else word
        if index and re.match("[a-z][A-Z]", word) and find(word) is None is not self.names.node_of(word[1:]):
            return word[0]  # D_iY_i
        for cut in range(1, min(len(word), 100)):
            head = word[:cut]
            if head[-1] != "_" and self._at(rf"{LAW_AHEAD}|do ?\(|sum_", start + cut):
                word = head if index or head[-1] > "\u2fff" or find(head) is not None else word
            if len(word) == cut:
                break
        for cut in range(min(len(word), 100) - 1, 0, -1) if find(word) is None else ():
            head = word[:cut]
            if (word[cut] == "_" and not index) or re.match(_SMALL, word[cut]):
                is_node = head in self.names.index or (head[-1] != "_" and find(head) is not None)
                is_node = is_node or (head.isupper() and bool(self.names.joined(head)))
                if is_node or head in FUNCTIONS or re.fullmatch(".[\u0300-\u036f]*", head):
                    return head
        return word

    def _accented(self, word: str, start: int) -> int:
        """A name that holds its own accent: x̂, or the Ā of ĀC̄."""
        if word.isascii() or self.names.knows(word):
            return 0
        for part in (word, re.findall(r"(?s)^.[\u0300-\u036f]*\d*", word)[0]):
            bare, marks = spellings.without_accents(part)
            if len(marks) == 1 and (bare in FUNCTIONS or self.names.knows(bare)):
                self._add("ACCENT", start, start, marks.pop())
                return self._name(bare, start, start + len(part))
        return 0

    def _power(self, start: int) -> int:
        """An inverse, or a power that is written as in Python."""
        last, stars = self._tokens[-1].type, self._at(r"\*\*(?= *\(?[-−]? *\.?\d)", start)
        if stars and start in self._bold:
            return self._add("MATH", start, stars.end(), "`")
        if stars and last not in _ENDS_A_FACTOR:
            return 0
        found = self._at(r"(?:\^|\*\*)\s*(?:\{\s*[-−]\s*1\s*\}|\([-−]1\)|[-−]1(?![\d.]\d|\d))|⁻¹", start)
        if found and last in spellings.CLOSERS.values():
            return self._add("INVERSE", start, found.end())
        return self._add("FAULT", start, stars.end(), spellings.unknown("^")) if stars else 0

    @cached_property
    def _bold(self) -> set[int]:
        """The place of each `**` that opens or closes Markdown's bold."""
        return {at for found in self.find(_BOLD) for at in (found.start(), found.end() - 2)}

    def _differential(self, start: int) -> int:
        """The d of dz."""
        knows, found = self.names.knows, self._at(_DIFFERENTIAL, start)
        word = (found and found["word"]) or ""
        if not found or (word and found[0] == "d" and (f"d{word}" in FUNCTIONS or knows(f"d{word}"))):
            return 0
        named = knows(word) or self.names.stem(word) is not None
        named = named or word[1:] in FUNCTIONS or word[:2] in ("F_", "P_")
        if len(word) > 1 and not (named or found["letter"]):
            return 0
        if self._tokens[-1].type == "TIMES":  # P(z) · dz
            start = self._tokens.pop().start
        end = self._add("DIFFERENTIAL", start, found.end())
        if self._at(r"F(?:_\w|_\{[\w|]+\})?(?:\\left)?\(", end):
            return self._name("P", end, end + 1)
        several = found["letter"] and not named  # dzdw
        return self._add("NAME", end, end + 1, Name(word[0])) if several else end

    def _symbol(self, lexeme: str, start: int, end: int) -> int:
        kind, last = KINDS.get(lexeme, ""), self._tokens[-1]
        if start in self._closers:
            return self._close(start, end)
        for pattern, meaning, value in spellings.LONGER.get(lexeme, ()):
            if found := self._at(pattern, start):
                label = found.span(1) if found.lastindex else value
                return self._add(meaning, start, found.end(), label) if meaning else found.end()
        if kind in _COMMANDS:
            return self._command(kind, lexeme, start, end)
        if lexeme == "~":
            return self._tilde(start, end)
        if kind == "SPACE":  # a sized bracket starts with its size
            return self._decorate(start, end, end) if re.match(r"\\(?:left|right|[bB]ig)", lexeme) else end
        if kind == "EQUALS":
            self._integrating = self._integrating and bool(self._at(rf"\s*[-\w.\\{{^*]+{_VALUE_ENDS}", end))
            if self._at(r"[_^]\{", end):
                first, final, end = self._argument(end + 1)
                return self._add(kind, start, end, (first, final))
        if lexeme == '"' and (string := _compiled(STRING).match(self.raw, start, self._limit)):
            return self._quoted(string[0], start, string.end()) or self._add(kind, start, end)
        if lexeme == "{" and last.type not in ("SUB", "SUP", "ACCENT"):
            first, final, after = self._argument(start)
            fills = last.type in ("PARENTHESIS", "BRACKET") and self._at(
                r"\s*(?:\\right|\\[bB]igg?r?)?[)\]]", after
            )
            if self._at(_NO_GROUP, end) or (
                fills and r"\over" not in self.text[first:final].replace("overline", "")
            ):
                return self._decorate(start, first, final)
        self._integrating |= kind == "INTEGRAL"
        if kind:
            return self._add(kind, start, end, spellings.VALUES.get(lexeme))
        if lexeme in FUNCTIONS:
            return self._name("Σ" if lexeme == r"\Sigma" and "Σ" in self.names.index else lexeme, start, end)
        if letter := spellings.letter(lexeme) or lexeme * (lexeme in self.names.index):
            return self._add("NAME", start, end, Name(letter))
        if lexeme[0] == "\\" and lexeme[1:].isalpha() and len(lexeme) == 2 and self.names.knows(lexeme[1]):
            self.notes.append((f"{shown(lexeme)} is not defined, and is read as {lexeme[1]}", start, end))
            return self._name(lexeme[1], start + 1, end)
        return self._add("FAULT", start, end, spellings.unknown(lexeme))

    def _tilde(self, start: int, end: int) -> int:
        """The ∼ of z ~ P(z), a space in TeX, and "not" elsewhere."""
        last = self._tokens[-1]
        around = self.text[max(self._first, start - 200) : min(end + 200, self._limit)]
        if self._at(rf" ?{LAW_AHEAD}", end):
            drawn = last.type == "NAME" and self._tokens[-2].type in ("BRACE", "PARENTHESIS", "_COMMA")
            return self._add("DRAWN", start, end) if drawn else end
        spaces = re.search(r"\\|\$[^$]*~[^$]*\$|~\|", around) or (
            last.end == start and last.type in _ENDS_A_FACTOR
        )
        if not (word := self._at(r"[^\W\d]\w*", end)):
            return end
        if not spaces:
            return self._add("ACCENT", start, end, "not")
        opens = last.type == "PARENTHESIS" or (last.type in ("_BAR", "_COMMA") and last.end < start)
        if opens and self.names.knows(word[0]):
            self.notes.append(("`~` is read as TeX's space; for a negation, write \\neg", start, end))
        return end

    def _quoted(self, string: str, start: int, end: int) -> int:
        """A name, unless it is a quotation in prose."""
        name = re.sub(r'\\(["\\])', r"\1", string[1:-1])
        if name == "do" and self._at(r"\)?\(", end):  # Typst
            return self._name(name, start, end)
        listed = self._tokens[-1].type in _OPENS_A_VALUE and "(" not in name
        if listed or self.names.knows(name) or self._is_state("", end):
            return self._add("NAME", start, end, Name(name, quoted=True))
        return 0

    def _command(self, kind: str, lexeme: str, start: int, end: int) -> int:
        """One that takes an argument."""
        first, final, after = self._argument(end)
        if kind == "TEXT" or (lexeme == r"\mathit" and self._at(r"\w*\\_", first)):
            return self._text(start, first, final, after)
        if kind == "STACKED":
            return self._stacked(lexeme, start, (first, final), after)
        if kind == "TAG":
            return self._add(kind, start, after, (first, final))
        if kind == "UNREAD":
            cause = (
                "it is shown on some slides only"
                if "only" in self.text[first:final]
                else "use a plain \\newcommand"
            )
            return self._add("FAULT", start, after, f"{shown(self.text[first:final])} is not read: {cause}")
        if kind == "BLANK":
            return self._add("GAP", start, after, "indent")
        if kind == "ENVIRONMENT":
            if lexeme == r"\begin" and self._at("array|aligna|alignedat|tabular|IEEE", first):
                after = self._argument(after)[2]
            elif lexeme == r"\begin" and (position := self._at(r"\[[tbc]\]", after)):
                after = position.end()
            is_math = self._at(spellings.DISPLAYS, first)
            return self._add("MATH" if is_math else "BREAK", start, after, lexeme if is_math else None)
        if kind == "FRACTION":
            self._add(kind, start, end)
            for _ in range(2):  # a digit needs no braces: \frac12
                if digit := self._at(r"\s*([0-9])", end):
                    end = self._add("NUMBER", *digit.span(1), digit[1])
                    number = self._tokens[-1]
                    number.parts = [number.retyped(each) for each in ("BRACE", "NUMBER", "_END_BRACE")]
            return end
        if kind == "LABELLED" and self._at(r"\s*=\s*\}[_^]", first):
            first, final, end = self._argument(after + 1)
            return self._add("EQUALS", start, end, (first, final))
        if kind == "LABELLED" and after > final:
            # The brace of A \underbrace{+ B - B} takes in a sign, so it is no bracket.
            last = next(token for token in reversed(self._tokens) if token.type not in ("GAP", "NEWLINE"))
            joins = last.type in _ENDS_A_FACTOR | {"BREAK"} and self._at(r"\s*[-+−]", first)
            self._closers[final], self._openers[final] = "UNGROUPED" if joins else kind, first
            return first if joins else self._add("BRACE", start, first, "unseen")
        if kind == "COLOUR":
            if lexeme == r"\cancelto":
                self.notes.append((r"what \cancelto says that a part comes to is not checked", start, after))
            first, final, after = self._argument(end := after)
        mark = ACCENTS.get(lexeme, "cancel" * (kind == "CANCEL"))
        if mark and not (mark in ("under", "cancel") and self._at(_FORMULA, first)):
            return self._accent(mark, start, first, final if after > final else first)
        return self._decorate(start, *((first, final) if after > final else (end, end)))

    def _accent(self, mark: str, start: int, first: int, final: int) -> int:
        """Over one name its brackets group nothing, so that a script behind them is the name's."""
        if mark == "FONT":
            return self._decorate(start, first, final)
        self._add("CANCEL" if mark == "cancel" else "ACCENT", start, first - (final > first), mark)
        content = self.text[first : min(final, first + 200)]
        one = re.fullmatch(_ONE_NAME, content) or (content.isidentifier() and self.names.knows(content))
        if one and mark != "cancel":
            return self._decorate(first, first, final)
        return first - (self.text[first - 1] in "{(")

    def _decorate(self, start: int, first: int, final: int) -> int:
        """A font on text[first:final]. Its braces group nothing, unless they are all of a script."""
        self._font = start if self._font < 0 else self._font
        if self.text[first - 1 : first] + self.text[final : final + 1] in ("{}", "()"):
            if self._tokens[-1].type in ("SUB", "SUP"):
                return first - 1
            self._closers[final] = "FONT"
        return first

    def _close(self, start: int, end: int) -> int:
        role = self._closers.pop(start)
        if role == "FONT":
            self._tokens[-1].end = end if self._font < 0 else self._tokens[-1].end
            self._font = -1
            return end
        while role != "TEXT" and (script := self._at(r"\s*\\?[_^](?: ?\\text[a-z]*(?=\{))?", end)):
            first, final, end = self._argument(script.end())
            self.braced[first, final] = self._openers[start], start
        if role == "UNGROUPED":
            self._tokens[-1].end = end
            return end
        return self._add("END_TEXT" if role == "TEXT" else "_END_BRACE", start, end)

    def _text(self, start: int, first: int, final: int, end: int) -> int:
        """Prose, unless it is one name, \\text{Pr} or a whole term."""
        name = unescaped(self.raw[first:final]) if final - first < 2000 else "\n"
        content = self.text[first : min(final, first + 100)].strip()
        if re.fullmatch(STRING, name) and self._quoted(name, start, end):
            return end
        is_node = self.names.knows(name) and (not re.fullmatch("[A-Z]*", name) or self._at("[_^]", end))
        if name.isidentifier() and content not in FUNCTIONS and (is_node or self._is_state("", end)):
            return self._add("NAME", start, end, Name(name))
        symbol = not content or content in FUNCTIONS or KINDS.get(content) in ("TIMES", "SLASH", "EQUALS")
        if symbol or re.match(LAW_AHEAD, content) or self._tokens[-1].type in ("SUB", "SUP"):
            return self._decorate(start, first, final)
        if end > final:
            self._closers[final] = "TEXT"
        return self._add("TEXT", start, first)

    def _stacked(self, lexeme: str, start: int, label: tuple[int, int], end: int) -> int:
        """A label over a sign, or an index under a sum."""
        sign = "=" if lexeme == r"\xlongequal" else "->"
        if lexeme[1] != "x":
            first, final, end = self._argument(end)
            sign = self.text[first:final].strip("{} ")
        if KINDS.get(sign) in ("EQUALS", "ARROW", "RELATION"):
            return self._add(KINDS[sign], start, end, label)
        if FUNCTIONS.get(sign) == "SUM" and label[1] - label[0] < 500:
            self._name(sign, start, label[0])
            self._add("BRACE", label[0], label[0])
            self._run(*label)
            return self._add("_END_BRACE", label[1], end)
        if "=" in sign:  # an \underset inside an \overset
            return self._add("EQUALS", start, end, (start, end))
        return self._add("FAULT", start, end, f"{shown(lexeme)} is read only on an equals sign")

    def _argument(self, position: int) -> tuple[int, int, int]:
        """A TeX argument: where its content starts and ends, and where the text goes on."""
        found = self._at(r"(?s)\s*(?:\*?\s*(?=\{)|\[\w*\](?=\{))?(\\[a-zA-Z]+|.|$)", position)
        assert found
        start, end = found.span(1)
        if found[1] != "{":
            return start, end, end
        if self._braces is None:
            self._braces, opened = {}, []
            for brace in _compiled(r"\\.|[{}]").finditer(self.text, self._first, self._limit):
                if brace[0] == "{":
                    opened.append(brace.start())
                elif brace[0] == "}" and opened:
                    self._braces[opened.pop()] = brace.start()
        close = self._braces.get(start)
        return (end, close, close + 1) if close else (end, end, end)


_compiled = cache(re.compile)


def unescaped(name: str) -> str:
    """A name, from what the printers put inside \\text{...}."""
    escapes = r"\\\(.+?\\\)|\\ensuremath\{\\[a-zA-Z]+\}|\\text[a-z]+\{\}|\\."
    return re.sub(escapes, lambda found: _escapes().get(found[0], found[0]), name) if "\\" in name else name


@cache
def _escapes() -> dict[str, str]:
    from prover.render.latex_math import ESCAPES

    return {spelling: sign for table in ESCAPES for sign, spelling in table.items()}


def _plain_letter(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])[0]
