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
TYPESET = ["B", "SB", r"\beta", r"\text{SB}", r"\text{Selection bias}", r"\mathrm{bias}", r"\Delta_{sel}"]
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


@pytest.mark.parametrize("text", [f"2 SB = 2 ({SIMPLE}) - 2 ATE", rf"$\alpha + \beta = {BIAS}$"])
def test_arithmetic_on_unknown_names_defines_nothing(text):
    assert prover.verify(f"P(y) = P(y)\n\n{text}", GRAPH).left["equation"]


def test_a_brace_may_say_that_it_defines():
    text = rf"$${SIMPLE} = ATT + \underbrace{{{BIAS}}}_{{=: SB}}$$ So ${SIMPLE} - SB = ATE$."
    report = prover.verify(text, GRAPH)
    assert ([step.verdict for step in report.steps], sum(report.left.values())) == (["valid", "invalid"], 0)


def test_a_later_claim_about_an_effect_is_not_its_definition():
    report = prover.verify(f"{SIMPLE} = ATT + {BIAS}\n\nSo ATT = {SIMPLE}", GRAPH)
    assert [step.verdict for step in report.steps] == ["valid", "invalid"]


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
