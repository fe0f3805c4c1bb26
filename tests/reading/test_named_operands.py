"""A verdict does not change with what a quantity is called, where it is defined, or where it stands."""

import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import prover

GRAPH = "D -> Y; D <-> Y; D [exposure]"
SIMPLE, BIAS = "E[Y | D=1] - E[Y | D=0]", "E[Y(0) | D=1] - E[Y(0) | D=0]"
EFFECTS = {
    "ATT": "valid",
    "E[Y(1) | D=1] - E[Y(0) | D=1]": "valid",
    "ATE": "invalid",
    "E[Y(1)] - E[Y(0)]": "invalid",
}
TYPED = ["B", "SB", "Bias", "bias", "b", "β", "B_0", "selection bias", "sel_bias"]
TYPESET = [
    "B",
    r"\text{B}",
    "SB",
    r"\beta",
    r"\text{SB}",
    r"\text{Selection bias}",
    r"\mathrm{bias}",
    r"\Delta_{sel}",
]
EQUATIONS = [
    "{simple} = {effect} + {name}",
    "{simple} = {name} + {effect}",
    "{simple} - {name} = {effect}",
    "{effect} = {simple} - {name}",
    "{effect} + {name} = {simple}",
    "{simple} - ({effect}) - {name} = 0",
    "0 = {name} + {effect} - ({simple})",
]
DEFINING = ["{name} = {simple} - ({effect})", "{simple} - ({effect}) = {name}"]
typed = st.tuples(
    st.sampled_from(TYPED), st.sampled_from(["#", "So #.", "- #", "Then # holds."]), st.just("#")
)
typeset = st.tuples(st.sampled_from(TYPESET), st.sampled_from(["$#$", "$$#$$", "So $#$."]), st.just("$#$"))
effects = st.sampled_from(list(EFFECTS))


def written(layout, equation, name, effect):
    return layout.replace("#", equation.format(simple=SIMPLE, name=name, effect=effect))


@given(typed | typeset, st.sampled_from(EQUATIONS + DEFINING), effects, st.integers(0, 3))
def test_a_defined_name_is_put_in(style, equation, effect, place):
    name, layout, inline = style
    claim, definition = written(layout, equation, name, effect), inline.replace("#", f"{name} = {BIAS}")
    braced = rf"$${SIMPLE} = ATT + \underbrace{{{BIAS}}}_{{{name}}}$$"
    texts = [
        [definition, claim],
        [f"Let {definition}.", claim],
        [claim, f"where {definition}."],
        [braced, claim],
    ]
    report = prover.verify("\n\n".join(texts[place]), GRAPH)
    assert (report.status, sum(report.left.values())) == (EFFECTS[effect], 0)


@given(typed | typeset, st.sampled_from(EQUATIONS), effects)
def test_a_name_that_is_not_defined_is_never_passed_over(style, equation, effect):
    name, layout, _ = style
    assert (
        prover.verify("P(y) = P(y)\n\n" + written(layout, equation, name, effect), GRAPH).status
        == "unreadable"
    )


def test_arithmetic_on_unknown_names_defines_nothing():
    assert prover.verify(f"P(y) = P(y)\n\n2 SB = 2 ({SIMPLE}) - 2 ATE", GRAPH).status == "unreadable"
    assert prover.verify(f"P(y) = P(y)\n\n$\\alpha + \\beta = {BIAS}$", GRAPH).left["equation"]


def test_a_brace_may_say_that_it_defines():
    text = rf"$${SIMPLE} = ATT + \underbrace{{{BIAS}}}_{{=: SB}}$$ So ${SIMPLE} - SB = ATE$."
    report = prover.verify(text, GRAPH)
    assert ([step.verdict for step in report.steps], sum(report.left.values())) == (["valid", "invalid"], 0)


def test_a_later_claim_about_an_effect_is_not_its_definition():
    report = prover.verify(f"{SIMPLE} = ATT + {BIAS}\n\nSo ATT = {SIMPLE}", GRAPH)
    assert [step.verdict for step in report.steps] == ["valid", "invalid"]


def test_a_function_that_words_define_may_be_an_operand():
    text = "Consider the propensity score $e(x)$. Then $1 - e(x) = P(T=1 | x)$."
    assert prover.verify(text, "X -> T -> Y; X -> Y; T [exposure]").status == "invalid"


def test_a_regression_is_no_step():
    text = r"Let $\tau = E[Y(1)] - E[Y(0)]$, so $\tau = ATE$. We fit $$Y_i = \alpha + \tau D_i + \epsilon_i$$"
    assert prover.verify(text, GRAPH).status == "valid"


@given(
    st.sampled_from(["e", "p", "ps", "π", r"\pi_1"]),
    st.sampled_from(["m_#(@)", "mu(#, @)", "μ(#, @)", r"\mu_#(@)", r"\bar{Q}(#, @)", "f(#, @)"]),
    st.sampled_from(
        [
            "E[Y(1)] = E[<own X>]",
            "<own x> = E[Y(1) | X=x]",
            "<e>(x) <own x> = E[T Y | X=x]",
            "<own x> - <other x> = E[Y(1) - Y(0) | X=x]",
            "E[Y | x] = <e>(x) <own x> + (1 - <e>(x)) <other x>",
        ]
    ),
    st.sampled_from(["Let {definitions}. So ${claim}$.", "$${claim}$$\nwhere {definitions}."]),
    st.booleans(),
)
def test_a_function_is_put_in_wherever_it_stands(score, mean, claim, layout, is_true):
    assume(not (claim.startswith("<own x> =") and mean[0] == "f" and "where" in layout))  # reads as a density
    for word, arm in (("own", is_true), ("other", not is_true)):
        claim = re.sub(
            f"<{word} (.)>", lambda at, arm=arm: mean.replace("#", f"{arm:d}").replace("@", at[1]), claim
        )
    definitions = (
        f"${score}(x) = P(T=1 | x)$ and ${mean.replace('#', 't').replace('@', 'x')} = E[Y | T=t, x]$"
    )
    text = layout.format(definitions=definitions, claim=claim.replace("<e>", score))
    assert prover.verify(text, "X -> T -> Y; X -> Y; T [exposure]").status == (
        "valid" if is_true else "invalid"
    )


KNOWN = f"Let S = {SIMPLE}.\nLet bias = {BIAS}.\nE[Y | D=1] = E[Y(1) | D=1]\n\n"


@given(
    st.sampled_from(
        ["Clearly", "By symmetry", "We conclude", "In this graph", "As before", "After rearranging"]
    ),
    st.sampled_from(["S = {} + bias", "bias = S - ({})", "{} = S - bias"]),
    effects,
)
def test_the_words_in_front_of_a_name_are_no_part_of_it(lead, equation, effect):
    assert prover.verify(f"{KNOWN}{lead} {equation.format(effect)}.", GRAPH).status == EFFECTS[effect]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $\pi = P(D=1)$. $$\text{ATE} = \pi\,\text{ATT} + (1 - \pi)\,\text{ATU}$$",
        r"Let $\pi = P(D=1)$. $$\text{ATE} = \pi \text{ATT} + (1 - \pi) \text{ATU}$$",
        f"S = E[Y(1) | D=1] - E[Y(0) | D=0]\n  = ATT\n     + bias\n  = {SIMPLE}",
        "\\begin{align*} S &= \\text{ATT} + \\\\ &\\quad \\text{bias} \\end{align*}",
        "Selection bias - E[Y | D=0] = E[Y(0) | D=0]",
        "Let weight = P(D=1). E[Y | D=0] = E[Y(0) | D=0] - weight each stratum by its size",
        "Let A = E[Y].\nE[Y | D=0] = E[Y(0) | D=0]   (A)",
        "The first term of the ATT is E[Y(1) | D=1] = E[Y | D=1].",
        "The gap between the ATT and the ATE is $ATT - ATE = P(D=0) (ATT - ATU)$",
        "The naive ATE = S.",
        "The apparent ATE = S.",
        "S\n= ATT\n+ bias",
        "ATT\n= S - bias",
        "- **Controls** - E[Y(0) | D=0] = E[Y | D=0]",
        "In arm 0 E[Y(0) | D=0] = E[Y | D=0]",
        "The final form of the ATT is S - bias + E[Y] - E[Y].",
        "If there is no selection bias, then S = ATT.",
        "With p = P(D=1) this is also bias = S - ATT.",
        "Let R0 = E[Y(0) | D=0].\nLet R1 = E[Y(1) | D=1].\nR1 = E[Y | D=1]",
        "(I) = E[Y(0) | D=0]\n(II) = E[Y(1) | D=1]\nNow (I) = E[Y | D=0]",
        r"$$S = \underbrace{E[Y | D=1]}_{(I)} - E[Y | D=0]$$ Consistency gives $(I) = E[Y(1) | D=1]$.",
        f"{SIMPLE} = ATE + P(D=1) bias + (1 - P(D=1)) (E[Y(1) | D=1] - E[Y(1) | D=0])",
    ],
)
def test_a_right_text_with_names(text):
    assert prover.verify(KNOWN + text, GRAPH).status == "valid"


@pytest.mark.parametrize(
    "text",
    [
        "S = ATT\n    + bias\n    + (1 - P(D=1)) (ATT - ATU)",
        f"ATE = Q. Here Q := {SIMPLE}.",
        f"ATE =: τ. So τ = {SIMPLE}.",
        f"{SIMPLE} = the ATE.",
        f"{SIMPLE} = average treatment effect",
        "ATT bias = S - bias",
        "Therefore bias = 0.",
        f"__ATE__ = {SIMPLE}",
        f"The adjusted ATE = {SIMPLE}.",
        f"This leaves bias = {SIMPLE}.",
        f"If D is observed, then ATE = {SIMPLE}.",
        f"If 0 < P(D=1) < 1, then ATE = {SIMPLE}.",
        f"If positivity and consistency hold, then ATE = {SIMPLE}.",
    ],
)
def test_a_false_text_with_names(text):
    assert prover.verify(KNOWN + text, GRAPH).status == "invalid"


@given(
    st.sampled_from([("(I)", "(II)"), ("(a)", "(b)"), ("(1)", "(2)"), ("(*)", "(**)"), ("term1", "term2")]),
    st.sampled_from(
        [
            r"$$P(y | do(x)) = \sum_z \underbrace{P(z | do(x))}_{<1>} \underbrace{P(y | do(x), z)}_{<2>}$$",
            "Let $<1> = P(z | do(x))$ and $<2> = P(y | do(x), z)$.",
        ]
    ),
    st.sampled_from(["", "Now ", "By the rules of do-calculus "]),
    st.sampled_from([("P(z)", "valid"), ("P(z | x)", "invalid")]),
)
def test_a_label_names_its_term(labels, definitions, lead, case):
    text = f"{definitions}\n\n{lead}$<1> = {case[0]}$.\n\n$$<2> = P(y | x, z)$$"
    report = prover.verify(text.replace("<1>", labels[0]).replace("<2>", labels[1]), "Z -> X -> Y; Z -> Y")
    assert [step.verdict for step in report.steps[-2:]] == [case[1], "valid"]


def test_typst_quotes_its_names():
    text = f'Let $"selection bias" = {BIAS}$. $ {SIMPLE} = "ATT" + "selection bias" = "ATE" $'
    report = prover.verify(text.encode(), GRAPH, source="a.typ")
    assert [step.verdict for step in report.steps] == ["valid", "invalid"]
    text = 'Let $"CATE"(d) = E[Y(1) - Y(0) | D=d]$. $ "ATE" = sum_d "CATE"(d) P(d) $'
    assert prover.verify(text.encode(), GRAPH, source="a.typ").status == "valid"


@pytest.mark.parametrize(
    ("text", "status", "left"),
    [
        ("If bias = 0, then S = ATT.", "valid", 1),
        (f"If bias = 0, then {SIMPLE} = ATT.", "valid", 1),
        ("If S = ATT + bias, then S = ATE + bias.", "invalid", 0),
        ("If D is not an ancestor of Y, then P(y | do(d)) = P(y).", "valid", 1),
        ("If Y is not an ancestor of D, then P(d | do(y)) = P(d | y).", "invalid", 0),
        ("If the coin is fair, then S = ATT.", "unreadable", 0),
        ("If the coin is fair, then S = ATT + bias.", "valid", 0),
        ("Within each stratum, ATE = ATT.", "valid", 1),
        ("Within each stratum, P(y | do(d)) = P(y | d).", "invalid", 0),
    ],
)
def test_an_equation_is_quoted_only_under_a_condition_that_fails(text, status, left):
    report = prover.verify(KNOWN + text, GRAPH)
    assert report.status == status
    assert sum("condition that the graph does not meet" in message for message, _ in report.notes) == left


@pytest.mark.parametrize(
    ("reason", "verdict"),
    [
        ("Y(1) ⊥ T | X", "valid"),
        ("Y(t) ⊥ T | X", "valid"),
        ("Y(0) ⊥ T | X", "misjustified"),
        ("Y(0) ⊥ T | X, and similarly for Y(1)", "valid"),
        ("Y(1, w) ⊥ W", "misjustified"),
    ],
)
def test_an_independence_is_a_reason_for_its_own_potential_outcome(reason, verdict):
    text = f"E[Y(1) | X] = E[Y(1) | T=1, X]   [since {reason}]"
    assert prover.verify(text, "X -> T -> Y; X -> Y; W -> Y").status == verdict


def test_every_treatment_that_is_used_as_a_number_is_binary():
    text = "E[Y] = E[D M Y(1,1) + (1-D) M Y(0,1) + D (1-M) Y(1,0) + (1-D) (1-M) Y(0,0)]"
    assert prover.verify(text, "D -> M -> Y; D -> Y; D <-> Y; D [exposure]; M [exposure]").status == "valid"
