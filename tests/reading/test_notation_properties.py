import re
from contextlib import suppress
from fractions import Fraction
from unicodedata import is_normalized, normalize

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import prover
from prover.api.graph import as_diagram
from prover.errors import InputError
from prover.graphs.diagram import CausalDiagram
from prover.kernel.events import Event, Variable
from prover.kernel.expression import (
    Addition,
    Number,
    Product,
    Ratio,
    Sum,
    Term,
    Value,
    probabilities,
    probability,
    product,
    validate,
)
from prover.kernel.sets import union
from prover.kernel.symbols import Symbols
from prover.reading.notation.expressions import read_expression, read_query
from prover.reading.notation.justifications import JustificationReader
from prover.reading.notation.lexer import Lexer
from prover.reading.notation.names import Names
from prover.reading.notation.plain_queries import plain_sides
from prover.reading.notation.sides import Query
from prover.reading.notation.spellings import FUNCTIONS, KINDS, words
from prover.render.latex import latex
from prover.render.latex_math import Latex, MarkdownLatex
from prover.render.markdown import markdown
from prover.render.trace import trace
from prover.rewriting.terms import terms
from prover.syntax.printer import Plain
from tests.problems import problems
from tests.reading.test_counterfactual_notation import GRAPH as WORLDS_GRAPH
from tests.reading.test_counterfactual_notation import SPELLINGS as WORLDS
from tests.reading.test_expressions import GRAPH as WIDER_GRAPH
from tests.reading.test_expressions import SPELLINGS, cases
from tests.reading.texts import read_derivation

AWKWARD = sorted(
    words(
        """P E p e f d o m x X Pr Pm sum sum_x Sum sigma do dose undo no not and nothing times log see x_1 X1
    V12 V_12 v1 R2 U_xy Größe Σ θ theta ẑ 年龄 _a a_ a__b P_x dx Age AGE X' a.b a-b 1 2nd quad i"""
    )
)
names = st.one_of(
    st.sampled_from([*AWKWARD, "blood pressure", 'say "hi"', "back\\slash", "50% {#$&~^<|>}", "P(y) = 1"]),
    st.text(st.characters(categories=["L", "M", "N", "P", "S"]) | st.just(" "), min_size=1, max_size=4),
)
labels = st.sampled_from(["0", "1", "-1", "0.5", "on", "a b", "x_1", "high"]) | names.filter(
    lambda name: is_normalized("NFKC", name)
)


ZERO, *NUMBERS = (Number(Fraction(amount)) for amount in ("0", "1", "2", "1/4", "1/3", "22/7"))


def look(name):
    """A graph refuses two names that look alike."""
    return normalize("NFC", name).strip()


@st.composite
def expressions(draw, worlds=False):
    symbols = Symbols(
        CausalDiagram.from_edges(nodes=draw(st.lists(names, min_size=1, max_size=5, unique_by=look)))
    )
    nodes, primes = st.integers(0, symbols.width - 1), st.sampled_from([0, 0, 0, 1, 2])

    def variable():
        return symbols.variable(draw(nodes), draw(primes))

    def value(node):
        chosen = draw(primes | st.sampled_from(["0", "1", "on"]))
        return (symbols.constant if isinstance(chosen, str) else symbols.variable)(node, chosen)

    def in_world(node, depth=2):
        held = draw(st.lists(nodes, max_size=2, unique=True))
        nested = [each for each in held if depth and draw(st.integers(0, 3)) == 0]
        do = union(value(each) for each in held if each not in nested)
        return Variable(node, do, frozenset(in_world(each, depth - 1) for each in nested))

    def events(least):
        chosen = draw(st.lists(nodes, min_size=least, max_size=2))
        return frozenset(Event(in_world(node), value(node)) for node in chosen)

    def term():
        if worlds and draw(st.booleans()):
            return probability(symbols, events(1), events(0))
        parts = [0, 0, 0]
        for number, node in enumerate(draw(st.lists(nodes, min_size=1, max_size=4, unique=True))):
            value = draw(primes | labels)
            make = symbols.constant if isinstance(value, str) else symbols.variable
            parts[number and draw(st.integers(0, 2))] |= make(node, value)
        return Term(*parts)

    def tree(depth):
        kind = draw(st.sampled_from([Term, Value, Number, "mean", *[Product, Ratio, Sum, Addition] * depth]))
        if kind in (Term, Value, Number):
            return (
                term()
                if kind is Term
                else Value(variable())
                if kind is Value
                else draw(st.sampled_from([ZERO, *NUMBERS]))
            )
        if kind == "mean":
            y, (_, do, given) = variable(), plain if type(plain := term()) is Term else Term(0)
            others = ~symbols.of(symbols.nodes(y), do | given)
            return Sum(y, Product((Value(y), Term(y, do & others, given & others))))
        if kind is Sum:
            return Sum(variable() | variable(), tree(depth - 1))
        first, second = tree(depth - 1), tree(depth - 1)
        if kind is Ratio:  # a ratio of numbers is a number
            return Ratio(first, term() if second == ZERO or type(first) is Number else second)
        if kind is Product:
            return product([first, second])
        signs = draw(st.sampled_from([(-1,), (1, 1), (1, -1), (-1, 1)]))
        return Addition((first, second)[: len(signs)], signs)

    return symbols, tree(3)


@pytest.mark.parametrize("printer", [Plain, Latex])
@given(expressions())
def test_print_then_parse_is_the_identity(printer, drawn):
    symbols, expression = drawn
    assert read_expression(symbols, printer(symbols).expression(expression)) == expression


@pytest.mark.parametrize("printer", [Plain, Latex, MarkdownLatex])
@given(expressions(worlds=True), st.sampled_from(["subscript", "superscript", "parentheses"]))
def test_counterfactuals_read_back_in_each_spelling(printer, drawn, spelling):
    symbols, expression = drawn
    text = printer(symbols, spelling).expression(expression)
    assume(text.count("sum_") == Plain(symbols).expression(expression).count("sum_"))  # a wide sum is split
    assume(FUNCTIONS.keys().isdisjoint(symbols.graph.names) or spelling != "parentheses")  # as in do(x)=do
    assert read_expression(symbols, text) == expression


@given(expressions())
def test_the_quick_way_gives_the_same_tree(drawn):
    symbols, expression = drawn
    for part in (expression, *terms(expression)):
        text = Plain(symbols).expression(part)
        assert read_expression(symbols, text) == read_expression(symbols, f"${text}$")


PLAIN_VALUE = st.sampled_from(sorted(words("x X y Y z v1 V1 age X=1 x=01 Y=0 do q")))
PLAIN_VALUES = st.lists(PLAIN_VALUE, min_size=1, max_size=3).map(", ".join)
PLAIN_FACTORS = st.builds(
    str.format,
    st.sampled_from(
        ["P({})", "P({} | {})", "P({}|do({}), {})", "E[{}]", "E[{} | do({})]", "sum_{{{}}}", "-", "="]
    ),
    *[PLAIN_VALUES] * 3,
)


@settings(max_examples=3 * settings().max_examples)
@given(st.lists(PLAIN_FACTORS, min_size=1, max_size=5).map(" ".join))
def test_the_quick_way_reads_nothing_otherwise_than_the_grammar(text):
    symbols, notes = Symbols(as_diagram("Z -> X -> Y; V1; Age; do")), []
    if sides := plain_sides(symbols, text, 2):
        assert (Query(symbols, text, None, notes).equation(2), notes) == (sides, [])


STRAYS = sorted(words(r"bias ½ α π(z) \log \text{logit} \operatorname{Var} q(x) ² ? # \perp ) } ] ( ["))


@given(st.sampled_from(cases(SPELLINGS | WORLDS)), st.sampled_from(STRAYS), st.data())
def test_a_stray_token_is_never_passed_over(case, stray, data):
    written = case[0].strip()

    def meaning(text):
        symbols = Symbols(as_diagram(f"{WIDER_GRAPH}; {WORLDS_GRAPH}"))
        with suppress(InputError):
            return Plain(symbols, "").expression(read_expression(symbols, text))

    tokens = Lexer(written, Names(as_diagram(WIDER_GRAPH))).terminals()
    place = data.draw(st.sampled_from([token.start for token in tokens]))
    assume(
        meaning(written) and not re.search(r"\^\{?(?:do|.mathfrak|}|1})|nothing|int_|in ", written)
    )  # these take any name
    assert meaning(f"{written[:place]} {stray} {written[place:]}") != meaning(written)


def lines(theorem):
    return [[chain.start, *(step.result for step in chain.steps)] for chain in theorem.chains]


def sides(derivation):
    return [[side.expression for side in chain.sides] for chain in derivation.chains]


@pytest.mark.parametrize("size", [6, 12, 20])
def test_printed_proofs_read_back_line_for_line(size):
    for problem in problems(size, 5, seed=5, kinds=("deep",)):
        result = prover.prove(problem.graph, problem.query)
        for text in (str(result), result.to_text(50, colour=True), result.to_latex(), result.to_markdown()):
            derivation = read_derivation(result.theorem.symbols, text)
            assert sides(derivation) == lines(result.theorem)
            assert not derivation.notes


@given(st.lists(names, min_size=3, max_size=3, unique_by=look))
@settings(max_examples=settings().max_examples // 2)
def test_printed_proofs_read_back_whatever_the_names(chosen):
    x, m, y = chosen
    graph = CausalDiagram.from_edges([(x, m), (m, y)], [(x, y)])
    symbols = Symbols(graph)
    query = Plain(symbols).term(Term(graph.mask([y]), graph.mask([x])))
    theorem = prover.prove(graph, query).theorem
    for text in (trace(theorem), latex(theorem), markdown(theorem)):
        assert sides(read_derivation(theorem.symbols, text)) == lines(theorem)


COMMON = words(
    r"""P(y|x) P(y|do(x)) P( P_ P_m( E[ do( x y z Z m x_1 X= =1 0.5 no by rule R2 dz dP( _ ^ _{ ^{ & ~ @ \
    \over \newcommand \def \let \a #1 [1] {align} <sub> </sub> <br> ** (1) \text{ \frac{ \sum_ \sum_{z} ₍ ̂
    ₁ 规则 E_z z_i \sum_i Y(1) Y^x Y_{ I( G_{ ⊥ ⊥"""
)
SPACES = ["\n", "\n\n", " ", " = ", "    ", "\r", "\0"]
FRAGMENTS = [*KINDS, *FUNCTIONS, *sorted(COMMON) * 6, *SPACES * 8]
soup = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=25).map("".join)
SAMPLE = r"""By rule 2, $$\begin{aligned} P(y \mid \text{do}(x))
&= \sum_{z} \frac{P(y, X=x, z)}{P_m(x|z)} && \text{(R2)} \\
&= \int E[Y | x, z] p(z) dz \tag{1} \end{aligned}$$
P(z|x̂) = Σx' P(z|x') [P(x') - 0.5]   (since P(z) = P(z))"""


@st.composite
def damaged(draw):
    start = draw(st.integers(0, len(SAMPLE)))
    return SAMPLE[:start] + draw(soup)[:12] + SAMPLE[start + draw(st.integers(0, 300) | st.integers(0, 3)) :]


@settings(max_examples=5 * settings().max_examples)
@given(soup | damaged())
def test_any_text_gives_a_result_or_an_input_error(text):
    symbols = Symbols(as_diagram("Z -> X -> Y; M"))
    try:
        for side in filter(None, read_query(symbols, text)):
            validate(symbols, side)
    except InputError as error:
        assert error.line
    JustificationReader(symbols).read(text)
    try:
        derivation = read_derivation(symbols, text)
    except InputError as error:
        assert "macro" in error.message or "not text" in error.message
        return
    for side in (side for chain in derivation.chains for side in chain.sides):
        assert 0 <= side.span.start <= side.span.end <= len(text)
        if not isinstance(side.expression, InputError):
            validate(symbols, side.expression)
            is_written = text[side.span.start : side.span.end] != "="  # else a name stands for it
            assert [term for term, _ in side.terms] == probabilities(side.expression) * is_written
