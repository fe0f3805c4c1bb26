"""Every spelling that is read, by what it means."""

import re
import unicodedata

from prover.reading.notation.tokens import shown


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def kinds(**spellings: str) -> dict[str, str]:
    return {spelling: kind for kind, listed in spellings.items() for spelling in listed.split()}


ACCENTS = kinds(
    hat=r"\hat \widehat \check" + " \u0302",
    tilde=r"\tilde \widetilde" + " \u0303",
    under=r"\underline \ubar \thickubar \underbar \ul" + " \u0331 \u0332",
    **{"not": r"\neg \lnot ¬ ! \bar \overline \thickbar \widebar \overbar \ol" + " \u0304 \u0305"},
)
KINDS = dict.fromkeys(ACCENTS, "ACCENT") | kinds(
    SPACE=r"""\, \; \: \! \> \/ \space \thinspace \enspace \medspace \thickspace \negthinspace \allowbreak
        \left \right \middle \big \Big \bigg \Bigg \bigl \Bigl \biggl \Biggl \bigr \Bigr \biggr \Biggr
        \bigm \Bigm \mleft \mright \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag
        \small \footnotesize \large \Large \noindent \displaybreak \strut \mathstrut \relax \xspace
        \tiny \scriptsize \normalsize \pause \MoveEqLeft \IEEEnonumber \IEEEyesnumber \nobreak
        \begingroup \endgroup \Huge \huge \LARGE \scriptscriptstyle \centering \negmedspace \negthickspace
        \qty \footnotemark \DIFaddbegin \DIFaddend \rm \bf \it \sf \tt \cal ~ ▒"""
    + " \u200b \u200c \u200d \u200e \u2060 \u2061 \u2062 \u2063 \ufeff \xad",
    FONT=r"""\mathrm \mathit \mathbf \mathsf \mathtt \mathcal \mathbb \mathscr \mathfrak \mathds \Bbb \bm
        \boldsymbol \pmb \bold \vec \+ \operatorname \mathop \mathbin \mathrel \mathord \mathnormal \boxed
        \ensuremath \lefteqn \shoveleft \shoveright \mathclap \smash \substack \Aboxed \hl \red \blue
        \mathbbm \mathopen \mathclose \alert \structure \symbf \symbb \mathbold \highlight \fbox
        \mathrlap \mathllap \rlap \llap \smashoperator \added \DIFadd \bbox""",
    TEXT=r"""\text \textrm \textit \textbf \textsf \texttt \textnormal \textup \textsc \emph \mbox \hbox
        \intertext \shortintertext \qq""",
    COLOUR=r"\color \textcolor \colorbox \cancelto \mathcolor \scalebox \raisebox \tikzmarknode \class",
    UNREAD=r"\unread",  # stands for a command whose meaning is not known
    CANCEL=r"\cancel \bcancel \xcancel",
    BLANK=r"\hspace \phantom \hphantom \vphantom \vspace \mspace \require",
    GAP=r"& \quad \qquad \hfill \eqno",
    _BAR=r"| \mid \vert \| \Vert \lvert \rvert \given \cond \textbar ∣ │ ｜ ǀ ¦ mid(|)",
    _COMMA=r", \cap \land \wedge ∩ ∧ 、",
    SUB=r"_ \_",
    SUP="^",
    AT="@",
    EMPTY=r"\emptyset \varnothing ∅",
    IN=r"\in ∈",
    DRAWN=r"\sim ∼",
    UNION=r"\cup ∪",
    EQUALS=r"= == := =: ≔ \coloneqq \equiv ≡ \triangleq ≜ ≝ \doteq ≟ =? ?=",
    ARROW=r"""-> --> => ==> <=> → ⇒ ⟹ ⟶ ⇔ ⟺ ↦ ↓ ⇓ \to \rightarrow \longrightarrow \Rightarrow \Longrightarrow
        \implies \iff \Leftrightarrow \Longleftrightarrow \mapsto \leadsto \rightsquigarrow
        \downarrow \Downarrow""",
    RELATION=r"""!= =/= <= >= < > ≠ ≈ ∝ ≤ ≥ ⩽ ⩾ \neq \ne \not \approx \propto \le \ge \leq \geq \leqslant
        \geqslant \simeq \lt \gt""",
    INTEGRAL=r"\int \iint \iiint ∫ ∬ ∭",
    FRACTION=r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac",
    OVER=r"\over",
    SIGN="+ - − –",
    TIMES=r"* \* \cdot \times \ast \bullet · ⋅ × ∙ ∗ •",
    SLASH=r"/ \div ÷ ∕ ⁄",
    PARENTHESIS=r"( \lparen ₍",
    BRACKET=r"[ \lbrack",
    BRACE=r"{ \{ \lbrace 〖",
    _END_PARENTHESIS=r") \rparen ₎",
    _END_BRACKET=r"] \rbrack",
    _END_BRACE=r"} \} \rbrace 〗",
    DOTS=r"... … ⋯ ⋮ ? \dots \ldots \cdots \vdots \dotsb",
    STOP=". ; : 。",
    BREAK=r"\\ \newline \cr \item \par",
    MATH=r"$ $$ \( \) \[ \] ` \beq \eeq \be \ee \bea \eea",
    ENVIRONMENT=r"\begin \end",
    TAG=r"\tag \label",
    STACKED=r"\overset \stackrel \underset \xlongequal \xrightarrow \xRightarrow",
    LABELLED=r"\underbrace \overbrace \underbracket \overbracket",
    INDEPENDENT=r"""\perp \bot \Perp \ind \indep \indept \independent \ci \CI \dsep \dperp \upmodels \Vbar
        \coprod \amalg ⊥ ⟂ ⫫ ╨ ∐ ⨿ _||_ _\|\|_""",
    PROSE=r"""\because \therefore ∵ ∴ <- <-> ← ↔ ⇐ \leftarrow \gets \Leftarrow \leftrightarrow # // -- — %
        \ref \eqref \cref \checkmark ✓ ✔ ✗ ∎ □ ■ \square \blacksquare \Box \qed \qedhere \hline
        \triangleright \forall ∀ \cite \citep \footnote ✅ ❌ " “ ”""",
)
KINDS["\\ "] = "SPACE"

CLOSERS = {"PARENTHESIS": "_END_PARENTHESIS", "BRACKET": "_END_BRACKET", "BRACE": "_END_BRACE"}
# Each is a plain name unless a bracket or an index follows it.
FUNCTIONS = kinds(
    LAW=r"P p f Pr pr PR Prob prob PP Pm \P \p \Pr \pr \Prob \prob \PP",
    MEAN=r"E EE \E \EE",
    DO=r"do Do DO \do \Do \doop \doOp \DO",
    SUM=r"sum Sum SUM sigma Sigma \sum \Sum \Sigma Σ ∑ ⅀",
    INDICATOR=r"I \I \one \indicator \Ind",
    FRAC="frac",
)
# Typst writes these with round brackets.
TYPST = kinds(
    FONT="lr bb cal op upright bold italic", hat="hat", tilde="tilde", under="underline ubar"
) | dict.fromkeys(["overline", "bar", "macron"], "not")
GREEK = words(
    """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
    phi chi psi omega ell"""
)

LAW_AHEAD = r"(?:Pr|[PpEf])(?:_?[a-z]|_\w*|_\{[^{}]*\}|\*)?(?:[(\[]|\\left|\\[bB]ig)"
STRING = r'"(?:\\.|[^"\\\n]){0,1000}+"'
PRIME = r"['′’ʹ´″]|\\prime(?![a-zA-Z])"
_STAR = r"(?:\\?\*|∗|\\ast\b|\\star\b)"
_BARS = r"mid\(\|\)|_\\?\|\\?\|_"  # which start like words
LEXEME = re.compile(
    rf"[^\S\n]*+(?:(?!{_BARS})(?P<WORD>[^\W\dʹ](?:[^\Wʹ]|[\u0300-\u036f]){{0,500}}+)"
    r"|(?P<NUMBER>[0-9]+(?:\.[0-9]+)?|(?<![\w)\]}.])\.[0-9]+)"
    rf"|(?P<PRIME>(?:\^\s*)?(?:{PRIME})|\^\{{\s*(?:(?:{PRIME})\s*)+\}})"
    rf"|(?P<STAR>\^(?:{_STAR}|\{{\s*{_STAR}\s*\}}))"
    r"|(?P<NEWLINE>\n(?:[^\S\n]*\n)*(?:[^\S\n]*(?:>[^\S\n])+)?)"
    r"|(?P<SYMBOL>\\[a-zA-Z]+|\\.|<?[-=]{1,2}>|=/=|[:=!<>?]=|=:|=\?(?=\s*[^\s$])|<-|--|//|\$\$|\.\.\."
    rf"|{_BARS}|.))",
    re.DOTALL,
)
# A token's value, by its spelling or else by its kind.
VALUES: dict[str, object] = {"+": 1, "SIGN": -1, "&": "&", "GAP": "indent", "_COMMA": ","}
VALUES |= {lexeme: lexeme for lexeme, kind in KINDS.items() if kind in ("STOP", "MATH")}
VALUES |= kinds(**{r"\begin": r"\beq \be \bea", r"\end": r"\eeq \ee \eea"})
# What a lexeme may be the start of: the pattern, its kind if it gives a token, and its value or a group.
LONGER: dict[str, list[tuple[str, str, str | None]]] = {
    "<": [
        (r"(?i:</?(?:p|br|div|li|ol|ul|pre|td|tr|center|h\d)(?:\s[^<>]{0,200}|/)?>)", "BREAK", None),
        ("</?math>", "MATH", "$"),
    ],
    "*": [(r"\*\*(?!\d)", "MATH", "`")],
    "[": [(r"\[/?(?:math|(?:la)?tex)\]", "MATH", "$")],
    **{skip: [(r"\\[a-z]+\s*-?[\d.]+ ?[a-z]{2}", "", None)] for skip in words(r"\kern \mkern \hskip \mskip")},
    "$": [(r"\$latex\b", "MATH", "$")],
    "{": [(r"\{#([\w:-]+)\}", "TAG", None)],
    r"\\": [(r"\\\\(?:\\\\|\\(?=[\s&]|$))*\*?(?:\[[-\d.]+ ?[a-z]{2}\])?", "BREAK", None)],
    r"\not": [(r"\\not\s*=", "RELATION", None), (r"\\not\s*\\(?:exists|in\b)", "PROSE", None)],
    **{end: [(r"\\", "BREAK", None)] for end in ("\\\n", "\\\r")},
    **{size: [(r"\\[a-z]+\.", "", None)] for size in (r"\left", r"\right")},
}
DISPLAYS = "align|IEEE|eqn|equation|split|gather|multline|array|flalign|displaymath|dmath"
SOME_STATES = "a sum over some of a variable's states is not read"


def letter(lexeme: str) -> str:
    """The name that a command such as \\theta stands for, if any."""
    name = lexeme[1:].removeprefix("var")
    return (
        name if name.lower() in GREEK - {"ell"} else {r"\ell": "l", r"\infty": "∞", "∞": "∞"}.get(lexeme, "")
    )


def without_accents(word: str) -> tuple[str, set[str]]:
    """The word, and what its accents mean."""
    letters = unicodedata.normalize("NFD", word)
    return "".join(c for c in letters if c not in ACCENTS), {ACCENTS[c] for c in letters if c in ACCENTS}


def unknown(lexeme: str) -> str:
    if lexeme in (r"\prod", "∏", "Π"):
        return f"an indexed product ({shown(lexeme)}) is not read; write its factors out"
    if lexeme in (r"\setminus", r"\backslash"):
        return SOME_STATES
    if lexeme in ("<", ">", "<=", ">=", "≤", "≥"):
        return f"{shown(lexeme)} has no meaning here; for a threshold, add a node that is 1 past it"
    if lexeme == "^":
        return "a power is not read; write its factors out"
    if KINDS.get(lexeme) == "DOTS" and lexeme != "?":
        return f"an ellipsis ({shown(lexeme)}) is not read; write out what it stands for"
    if letter(lexeme).isalpha():
        return f"{shown(lexeme)} is not defined; say what it is, as in `{lexeme} = P(...)`"
    if lexeme[:1] == "\\" and lexeme[1:].isalpha() and lexeme not in KINDS and lexeme not in FUNCTIONS:
        return f"{shown(lexeme)} is not known; if it is a macro, define it with \\newcommand"
    return f"{shown(lexeme)} has no meaning here"
