"""Markup, and the scars of copying and pasting, taken out of a text so that the lexer need not know them."""

import html
import re
from functools import partial

from prover.errors import InputError
from prover.limits import MAX_DOCUMENT, MAX_NESTING
from prover.reading.documents.document import blanked
from prover.reading.documents.patterns import BRACED
from prover.reading.documents.rewritten import Rewritten
from prover.reading.documents.stacked import unstack
from prover.reading.documents.wrapping import unwrap
from prover.reading.notation.spellings import GREEK, STRING

_COMMAND = r"(?:sum|mid|frac|begin|text|math[a-z]+)(?![a-z])"
_NO_LETTER = r"(?:\\[a-zA-Z]+|[^a-zA-Z\d\n])"
_BRACKETED = r"\((?:[^()]|\([^()]*\))*\)"
_DISPLAY = r"(?s)\\\[.*?(?:\\\]|\Z)|\$\$.*?(?:\$\$|\Z)|\\begin\{(?:align|equation|gather).*?(?:\\end\{|\Z)"
_REACH = 20_000  # characters
LET = (
    r"^#let (?P<name>[a-zA-Z]\w+)(?:\((?P<parameters>[\w, ]+)\))? *= *"
    r'(?:\$(?P<formula>[^$\n]{1,200})\$|(?:math\.)?(?:op|upright)\((?P<operator>"\w+")\)) *$'
)
_TYPST = {"divides": "|", "bar.v": "|", "dot.op": "·", "dot.c": "·", "eq.not": "≠", "approx": "≈"}
_TYPST |= {"integral": "∫", "d o": "do", "\\ ": r"\\"}
_TYPST |= {"plus": "+", "minus": "-", "div": "/", "slash": "/", "ast": "*", "eq": "=", "wide": "quad"}
_TYPST |= {"dot": "·", "times": "×"}
_TYPST |= dict.fromkeys(["thin", "med", "thick", "space"], " ")


def tidy(page: Rewritten, *, typst: bool) -> None:
    unstack(page)
    _terminal_and_markdown(page)
    if any(re.search(sign, page.text) for sign in ("<", r"&[\w#]+;", "//", r"\]\(")):
        _html(page)
    if typst:
        _typst(page)
    if not page.text.isascii():
        page.sub(rf"({STRING})|[\xa0\u2000-\u200a\u202f\u205f\u3000]", lambda found: found[1] or " ")
        page.sub(r"█\((.{0,2000})\)", lambda array: array[1].replace("@", "\n"))  # from Word
    # Copied from a PDF, the index has a line of its own, and TeX's large sigma is an X.
    index = r" ?\n([a-z]['′]?(?:, ?[a-z]['′]?){0,5}) ?\n"
    if re.search(f"[∑X]{index}", page.text):
        page.sub(rf"(?:(?<=\)) ?\n)?[∑X](?<!\wX){index}(?=[Pp]r? ?\(|[∑X] ?\n)", r" ∑_\1 ")
    if "\\" in page.text:
        _latex(page)
    if "∣" in page.text and re.search(r"\b([PpE][(\[]\w{1,20})∣[^\s\\]{0,500}?\1 ?(?:\\mid|\|)", page.text):
        _rendered_copies(page)
    unwrap(page)


def _terminal_and_markdown(page: Rewritten) -> None:
    page.sub(r"\x1b\[[\d;]*m", "")
    page.sub(r"#(?<![^\n]#)(?=#+ )", "\n")  # a heading starts a paragraph,
    page.sub(r"(#(?<![^\n]#)#* [^\n=(\[$]*\n)(?=[^\n=])", "\\1\n")  # and one of words alone ends it
    prefix = r"(?:#+|//|>+)(?=\s|$)(?: \*\*(?=\d))?|([-=*_])\1{2,}+[ \t]*$|\*\*(?=\d)"
    prefix += r"|:::++(?:[^(\[\n]*$| *\{[^{}\n]*\})?"  # a fence, but no formula behind it
    page.sub(rf"(?m)^[ \t]*+(?:{prefix})", _blank)
    page.sub("---", " — ")
    page.sub(r"P(?<![^\n*_]P)roof[*_]*\.(?=[*_]* \w)|\\begin\{proof\}(?= \w)", "Proof:")
    page.sub(r"(?m) (?<=\. ) *(?:[∎□■]|\\qed)$", "")
    page.sub(r"\*(?<![^\n]\*)(\(?[a-z\d]{1,3}\))\*", r"\1")  # the label of a part
    page.sub(r"(?:_(?<![\w\\}]_)_?|\*{3})([A-Z]{2,5})(?:_{1,2}|\*{3})(?!\w)", r"\1")  # the ATE, with emphasis
    page.sub(r"([*_])(?<![\w)\]*\\].)(P\([^*\n]{1,500}\))\1(?![\w(*]| ?P\()", r"\2")
    page.sub(r"\*(?<!\S\*)([^\W\d_]{2}[^*\n]{0,300}[.?:])\*(?!\S)", r"\1")  # a sentence in italics
    page.sub(r"\*(?<!\S\*)([^\W\d_]{2}[\w .,:'-]{0,200})(?<! )\*(?!\*)", r"\1")
    if re.search(r"\*(?<![^\s=]\*)P\*\(", page.text):  # letter by letter in italics
        page.sub(r"\*(\w{1,2}'?)\*", r"\1")
    if re.search(r"(?m)^\s{0,20}(?:graph|flowchart) [TLBR][DRBTL]", page.text):  # Mermaid
        page.sub(r'(?<!\w)\w+[(\[]"|"[)\]]', "\n")
        page.sub(r"(?<=-->)\|([^|\n]*)\|", r"(\1)")


def _html(page: Rewritten) -> None:
    drawn = r'<span class="katex-mathml">.{0,20000}?<annotation[^<>]*>([^<>]*)</annotation>'
    page.sub(rf"{drawn}(?:</?(?:span|semantics|math)\b[^<>]*>|[^<\n]{{1,80}}(?=</span>))*+", r" $\1$ ")
    tags = r"img|a|div(?=\s)|fig[a-z]+|iframe|font|mark|table|tbody|thead|th|hr|u|details|summary|blockquote"
    addresses = r"<?\bhttps?://[^\s<>()${}]*>?|(?<=\])\([.#/][^\s()]*\)"
    no_formula = r"""(?![^<>"']{0,2000}[(\[])"""  # as in "0 <a and P(y) > 0"
    page.sub(
        rf"</?(?:{tags}){no_formula}" + r"(?:\s(?:\{\{<[^<>]*>\}\}|[^<>]){0,2000}+)?/?>|" + addresses, _blank
    )
    fonts = rf"(?i:</?(?:span|b|i|em|strong|code){no_formula}(?:\s[^<>]{{0,200}})?>)"
    entities = r"&(?:[a-zA-Z]{2,8}|#x?[\da-fA-F]{2,5});"
    page.sub(rf"({STRING})|({entities})|{fonts}", lambda found: found[1] or html.unescape(found[2] or ""))
    page.sub(r"<sub>([^<>]{0,200})</sub>", r"_{\1}")
    page.sub(r"<sup>([^<>]{0,200})</sup>", r"^{\1}")


def _latex(page: Rewritten) -> None:
    page.sub(r"\\\\\s*&\s*\\q?quad\b(?!\s*=)", _within_brackets)
    page.sub(r"(\+|-(?<!--)|\\cdot|\\times)\s*\\\\[\s&]*\1(?![a-z])", r"\1")  # repeated at a row's break
    # Beamer's overlays. What stays to the last slide is read.
    page.sub(r"\\only<[\d+,.-]*\d>", r"\\unread{\\only}", within=_DISPLAY)
    page.sub(r"\\(?:only|uncover|visible|onslide)(?:<[\d+,.-]*>|(?=\{))", r"\\alert ")
    page.sub(r"(\\[a-z]+)<[\d+,.-]+>", r"\1")
    page.sub(r"\\resizebox\*?\{[^{}]*\}\{[^{}]*\}", r"\\fbox")
    page.sub(rf"\\splitd?frac({BRACED})\s*(?=\{{)", r"\\fbox\1\\fbox")
    page.sub(rf"\\replaced(?:\[[^]]{{0,99}}\])?({BRACED}){BRACED}", r"\\added\1")
    page.sub(r"\\\\(?![a-z])", _in_multline, within=r"(?s)\\begin\{multline.*?(?:\\end\{multline|\Z)")
    page.sub(rf"\\(?:short)?intertext\{{((?:[^{{}}]|{BRACED})*+)\}}", _between_displays)
    page.sub(rf"\\footnote(?<=[.!?]\\footnote)\{{((?:[^{{}}]|{BRACED})*+)\}}", _as_sentences)
    page.sub(r"(\\tag\{[^{}]*\})((?:\s*\\right[)\]])+)", r"\2\1")
    page.sub(r" (?<=[\w}] )([_^]) \{", r"\1{")  # as a scanner spaces it
    page.sub(r"\{ d o \}", "{do}")
    page.sub(r"\\_(?<=sum\\_)\\\{([^{}\n]{1,2000})\\\}", r"_{\1}")  # escaped as text
    # Markdown has its backslashes doubled.
    if re.search(rf"\\\\{_COMMAND}", page.text) and not re.search(rf"(?<!\\)\\{_COMMAND}", page.text):
        page.sub(r"\\\\", r"\\")
    page.sub(r"\\(?<!\\\\)(?=\\[,;!|_])", "")
    for pair in ("()", "[]", "{}"):
        if "\\\\" + pair[0] in page.text and "\\\\" + pair[1] in page.text:
            page.sub(rf"(?<!\\)\\(?=\\[{re.escape(pair)}](?![-\d.]+ ?[a-z]{{2}}\]))", "")


def _as_sentences(footnote: re.Match[str]) -> str:
    """One behind a full stop is no part of the sentences on either side."""
    return f" {footnote[1]}" + "." * (not footnote[1].rstrip().endswith((".", "!", "?")))


def _between_displays(words: re.Match[str]) -> str:
    before = words.string[max(0, words.start() - _REACH) : words.start()]
    opened = re.findall(r"\\begin(\{\w*(?:align(?:at)?|gather)\*?\})", before)
    return rf"\end{opened[-1]} {words[1]} \begin{opened[-1]}" if opened else words[0]


def _in_multline(row_break: re.Match[str]) -> str:
    """It only breaks one long formula, unless a stop, a reason or a sign stands beside it."""
    text, start, end = row_break.string, *row_break.span()
    ends = re.search(r"(?:(?<!\\right)(?<!\\)[,.;]|\\text\{[^{}]*\})\s*\Z", text[max(0, start - 200) : start])
    return row_break[0] if ends or re.match(r"\s*(?:=|\\text)", text[end : end + 80]) else _blank(row_break)


def _within_brackets(row_break: re.Match[str]) -> str:
    """A term or a reason that is too long for its row goes on in the next."""
    row = row_break.string[max(0, row_break.start() - _REACH) : row_break.start()].rpartition("&=")[2]
    row = re.sub(r"\\[\[\]()]", "", row.rpartition(r"\begin")[2])
    is_open = row.count("(") + row.count("[") > row.count(")") + row.count("]")
    return _blank(row_break) if is_open else row_break[0]


def _typst(page: Rewritten) -> None:
    """A heading starts with `=`, a label stands in <>, a cell in []. In a formula, signs have names."""
    formula = r"(?P<formula>(?<!\\)\$(?:\\(?s:.)|[^$\\])*+\$)"
    styled = rf"#(?:text|box|highlight)(?:{_BRACKETED})?\[\$([^$]*)\$\]|#box\(\$([^$]*)\$\)"
    page.sub(styled, _restyled)
    page.sub(r"#footnote(?<=[.!?]#footnote)\[((?:[^][]|\[[^][]*\])*+)\]", _as_sentences)
    definitions = list(re.finditer(LET, page.text, re.MULTILINE))[:MAX_NESTING]
    page.sub(r"(?m)^#let .*", "")
    for definition in reversed(definitions):  # each may use those before it
        arguments = rf"\(((?:[^()]|{_BRACKETED})*)\)" if definition["parameters"] else ""
        page.sub(rf'(?<![\w"])#?{definition["name"]}\b{arguments}', partial(_let, definition), within=formula)
        if len(page.text) > MAX_DOCUMENT:
            raise InputError(f"definitions expand to more than {MAX_DOCUMENT:,} characters")
    heading = r"(?<![^\n])[ \t]*=+ (?P<title>[^\n$]*\w[^\n$]*$)"  # a paragraph of its own
    page.sub(rf"(?m){formula}|{heading}", lambda m: m["formula"] or f"\n{m['title']}\n")
    page.sub(rf"{formula}|(?<![^\n])[ \t]*=+ (?=[^\n]*\w)|<[\w:.-]+>", lambda m: m["formula"] or _blank(m))
    page.sub(rf"{formula}|(?<![^\s(])\[|\](?=[,)]),?", lambda cell: cell["formula"] or "|")
    signs = "|".join(rf"(?<![\w.]){re.escape(sign)}(?![a-z]|\.[a-z])" for sign in _TYPST if sign[0].isalpha())
    in_formulas = partial(page.sub, within=formula)
    in_formulas(r"\\(?=[()\[\],])", "")
    in_formulas(rf'"[^"]*"|{signs}|\\ ', lambda sign: _TYPST.get(sign[0], sign[0]))
    in_formulas(
        rf'"[^"]*"|(?<![\w\\])({"|".join(sorted(GREEK))})(?![a-z])', lambda m: "\\" * bool(m[1]) + m[0]
    )
    in_formulas(rf"#[hv]{_BRACKETED}", " quad ")
    in_formulas(rf"#(?:text|highlight)(?:{_BRACKETED})?\[([^][$]*)\]", r'"\1"')
    in_formulas(r'(?<==[_^])("[^"]*")', r"{\1}")
    in_formulas(r'(?:upright|bold|italic)\(("[^"]*")\)', r" \1 ")
    in_formulas(rf"(?<==[_^])\(((?:[^()]|{_BRACKETED})*)\)", r"{\1}")
    in_formulas(
        rf"\bunderbrace\(((?:[^(),]|{_BRACKETED})+),((?:[^()]|{_BRACKETED})*)\)", r"\\underbrace{\1}_{\2}"
    )


def _restyled(found: re.Match[str]) -> str:
    """Inside a formula it is a part of that, and in prose a formula of its own."""
    paragraph = found.string[max(0, found.start() - _REACH) : found.start()].rpartition("\n\n")[2]
    formula = found[1] or found[2] or ""
    return f" {formula} " if paragraph.count("$") % 2 else f"${formula}$"


def _let(definition: re.Match[str], use: re.Match[str]) -> str:
    body = definition["formula"] or re.sub('"(Pr?|E)"', r"\1", definition["operator"])
    if not definition["parameters"]:
        return body
    parameters, arguments = re.findall(r"\w+", definition["parameters"]), re.split(r",(?![^()]*\))", use[1])
    if len(parameters) != len(arguments):
        return use[0]
    values = dict(zip(parameters, arguments, strict=True))
    return re.sub(
        r"#?(\w+)", lambda word: values.get(word[1], word[0]) if len(word[0]) > 1 else word[0], body
    )


def _rendered_copies(page: Rewritten) -> None:
    """A formula copied from a web page comes as it looks, then as TeX, and perhaps as it looks again."""

    def once(line: re.Match[str]) -> str:
        text, done = line[0], ""
        while run := re.search(r"(?:\b(?:Pr?|[pE])[(\[]|∑)[^\s\\]{2,500}", text):
            for cut in range(run.end(), run.start() + 3, -1):
                letters = re.findall(r"[a-zA-Z\d]", text[run.start() : cut])
                pattern = "".join(f"{_NO_LETTER}*+{letter}" for letter in letters)
                tex = text[cut - 1] in ")]0123456789" and re.match(
                    rf"{pattern}(?:\\right|[ ')\]}}])*(?<! )", text[cut:]
                )
                if tex:
                    rest = text[cut + tex.end() :]
                    third = re.match(r"\S*[)\]\d]\u200b?", rest)
                    again = third and sorted(re.findall(r"[a-zA-Z\d]", third[0])) == sorted(letters)
                    done, text = (
                        f"{done}{text[: run.start()]} ${tex[0]}$ ",
                        rest[len(third[0]) if third and again else 0 :],
                    )
                    break
            else:
                done, text = done + text[: run.end()], text[run.end() :]
        return done + text

    page.sub(r"(?m)^.{1,5000}$", once)


def _blank(found: re.Match[str]) -> str:
    return blanked(found[0])
