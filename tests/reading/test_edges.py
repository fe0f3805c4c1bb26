"""Where a side ends: nothing that belongs to it is dropped, and nothing beside it is glued on."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import prover
from tests.reading.test_roles import GRAPH, verified

RARE = "P(Z=1) = 0.5, P(Y=1 | X=1, Z=1) = 0.008, P(Y=1 | X=1, Z=0) = 0.004."
TABLE = "| $P(Z=1)$ | 0.3 |\n| $P(Y=1 \\mid X=1, Z=1)$ | 0.6 |\n| $P(Y=1 \\mid X=1, Z=0)$ | 0.9 |"
STRATA = "| z | P(Z=z) | P(Y=1 \\| X=1, z) |\n|---|---|---|\n| 0 | 0.7 | 90% |\n| 1 | 0.3 | 60% |"
TWO_WAY = "| | Z=0 | Z=1 |\n|---|---|---|\n| X=0 | 0.1 | 0.2 |\n| X=1 | 0.9 | 0.6 |"
TABULAR = r"""\begin{tabular}{ccc}
$Z$ & $P(z)$ & $P(Y=1 | X=1, z)$ \\ \hline
0 & 0.7 & 0.9 \\
1 & 0.3 & 0.6
\end{tabular}"""


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("<data> <at 1> ≈ <>", "0.81", "0.9"),
        ("<data> <at 1>. So P(Y=1 | do(X=1)) is <>.", "0.81", "0.9"),
        (f"{TABLE}\n\n<at 1> = <>", "0.81", "0.69"),
        (f"{RARE} <at 1> = <>", "0.006", "0.012"),
        ("P(Y=1) = 0.5 * 0.008 + 0.5 * 0.004 = <>", "0.006", "0.009"),
        ("P(X=1) = 0.5, P(X=1, Y=1) = 0.2. So P(Y=1 | X=1) = <>", "0.2/0.5", "0.2 * 0.5"),
        ("E[Y] = (0.4)(10) + (0.6)(20) = <>", "16", "4.6"),
        ("P(Y=1) = (.5)(.4) + (.5)(.2) = <>", ".3", ".7"),
        ("P(Y=1) = 81/87 = <> (93%)", "0.93", "0.83"),
        ("E[Y] = 100/3 ≈ <>", "33", "30"),
        ("<> ≠ 0", "<Q> - P(y | x)", "P(z | do(x)) - P(z)"),
        ("<> equals 0.", "P(z | do(x)) - P(z)", "<Q> - P(y | x)"),
        ("By the complement rule 1 - P(Y=1 | x) = <>", "P(Y=0 | x)", "P(Y=1 | x)"),
        ("By definition 1 - P(Y=1 | x) = <>", "P(Y=0 | x)", "P(Y=1 | x)"),
        ("Rule 3 - $P(z | do(x)) = <>$", "P(z)", "P(z | x)"),
        ("By rules 2 and 3 <Q> = <>", "<right>", "<wrong>"),
        ("P(y) = P(y, Z=0)\n   + <> as Z is binary", "P(y, Z=1)", "P(y | Z=1)"),
        ("<Q> = <>\n- P(y | x, z) from the data\n- P(z) from the census", "<right>", "<wrong>"),
        ("<Q> = <half>\nUsing P(y | do(x), z) = P(y | x, z),\n = <>", "<right>", "<wrong>"),
        ("E[Y(1) - Y(0) | X=1] = E[Y(1) | X=1] - E[Y(0) | X=1]. The first term is <>.", "E[Y | X=1]", "E[Y]"),
        ("Applying rule 2 - P(y | do(x), z) = <>", "P(y | x, z)", "P(y | x)"),
        ("The step P(y | do(x), z) -> <> is justified by rule 2.", "P(y | x, z)", "P(y | x)"),
        ("<ate>\n= sum_z E[Y | X=1, z] P(z)\n- <> by rule 2", "sum_z E[Y | X=0, z] P(z)", "E[Y | X=0]"),
        ("Only $30$% are treated, and $<Q> = <>$.", "<right>", "<wrong>"),
        ("Z takes values in {<>}. P(y) = P(y, Z=0) + P(y, Z=1)", "0, 1", "0, 1, 2"),
        (r"$<Q> = \sum_z P(y | x, z) \underbrace{P(z | do(x))}_{= <> \text{ (Rule 3)}}$", "P(z)", "P(z | x)"),
        (f"{STRATA}\n\n<at 1> = <>", "0.81", "0.69"),
        (f"P(Z=1) = 0.3. The table has P(Y=1 | X, Z).\n{TWO_WAY}\n\n<at 1> = <>", "0.81", "0.69"),
        ("<data> P(Y=1 | do(X=1)) = <>", "0.3 * 0.6 + 0.7 * 0.9", "0.7 * 0.6 + 0.3 * 0.9"),
        ("Write Q(x,z) = E[Y | x, z]. Then E[Y | do(x)] = sum_z Q(x,z) <>", "P(z)", "P(z | x)"),
        ("- Z: <>", "confounder", "mediator between X and Y"),
        ("# 6\n{<>} is admissible for the effect of X on Y.", "Z", ""),
        ("It acts through X, which means that <>.", "Z affects Y", "Z has no effect on Y"),
        (f"{TABULAR}\n\n<at 1> = <>", "0.81", "0.69"),
        ("E[Y | do(X=1)] = 0.78, E[Y | do(X=0)] = 0.64. So the ATE is <>.", "0.14", "0.24"),
        ("<Q> = <half>, so equivalently <>.", "<right>", "<wrong>"),
        ("Let m1(z) = P(y | x, z). Then <Q> = sum_z m1(z) <>", "P(z)", "P(z | x)"),
        ("Let x(z) = E[Y | X=1, z]. Then E[Y | do(X=1)] = sum_z x(z) <>", "P(z)", "P(z | X=1)"),
        (r"Let $f_{x}(Z) \equiv E(Y | X=x, Z)$. $E[Y | do(X=1)] = E(f_{<>}(Z))$", "1", "0"),
        (r"$E[\text{Y}_{1i} | Z] = E[Y | X=<>, Z]$", "1", "0"),
        ("$$<ate>\\\\ =& <>\\\\ =& ATE$$", "E[Y(1) - Y(0)]", "E[Y(1) - Y(0) | X=1]"),
        (r"$E[Y(1) - Y(0) | X=1] = \underbrace{E[Y | X=1] - E[Y(0) | X=1]}_{<>}$", "ATT", "ATE"),
        ("Z ∈ {<>}. P(y) = P(y, Z=0) + P(y, Z=1)", "1, 2", "1, 2, 3"),
        ("Q = <Q> = <right>\n\nProblem 2. Q = P(z | do(x)) = <>", "P(z)", "P(z | x)"),
        ("We have $Y_x ⊥ X<>$ (exchangeability). So by rule 2:\n<Q> = <right>", " | Z", ""),
        ("Let $f(y) := <>$. Then $<Q> = f(y)$.", "<right>", "<wrong>"),
        ("# 5\n$\\{<>\\}$ is a valid adjustment set.\n\n<Q> = <right>", "Z", ""),
    ],
)
def test_a_text_is_judged_as_it_is_written(text, right, wrong):
    reports = (verified(f"<true>\n\n{text.replace('<>', part)}") for part in (right, wrong))
    assert [report.status for report in reports] == ["valid", "invalid"]


@pytest.mark.parametrize(
    "text",
    [
        r"$<true> - \text{confounding bias}$",
        "<true> - selection bias",
        "<true>\n   - 1 by rule 3",
        "$<true>$ plus a bias term.",
        "1 minus <true>",
        "<true> 2 ... R3",
        "$1 -$ $<true>$",
        "$P(x, y)$ divided by $P(x) = P(y | x)$",
        "<Q> = P(y | x, z) P(z) summed over z",
        "P(y) = P(y), summed over z",
        r"$P(y) = P(y) \, \text{summed over } z$",
        "<Q> = <right>, summed over x",
        "<true> c and we are done",
        "<true> - bias here",
        "<true>, all divided by 2",
        "<true> all over P(x)",
        "<true> up to a constant, by rule 3",
        "$$<true>$$\n\nand then halved.",
        "Twice <true>",
        "One minus <true>",
        "The square of $<true>$",
    ],
)
def test_a_side_that_goes_on_is_not_judged_in_part(text):
    assert verified(text).status == ("invalid" if "- 1" in text else "unreadable")


@pytest.mark.parametrize("words", ["in the treated", "(approximately)", "if x = 0", "costs 5"])
def test_words_that_may_qualify_a_side_are_named(words):
    report = verified(f"<true> {words}")
    assert [note.message for note in report.notes] == [f"this side is judged without the words `{words}`"]
    assert str(report).endswith("Left for you to check: 1 equation with a note.")


@pytest.mark.parametrize("words", [", summed over z", ", as required", " for all x", "   ditto", " (ok)"])
def test_a_remark_behind_a_side_needs_no_note(words):
    report = verified(f"<Q> = <right>{words}")
    assert (report.status, report.notes) == ("valid", [])


@pytest.mark.parametrize(
    "text",
    [
        "The weight on $P(y | x, z)$ is $P(z)$.",
        "The naive estimate of $<Q>$ is $P(y | x)$.",
        "The product of $P(y | x)$ and $P(x)$ is $P(x, y)$.",
        "P(Y=1 | X=1) = 600/1,000 = 0.6",
        "P(Y=1 | X=1) = 30 out of 100",
        "$P(Y=1 | X=1) = 25$\\%",
        "P(z) = P(z) => <Q> is identifiable",
        "<data> <at 1>. The standard error for P(Y=1 | do(X=1)) is 0.03.",
        "The number needed to treat is 1/0.15 ≈ 7.",
        "The effect is 0.65 - 0.5 = 15 points.",
        "X = U_X\nY = 2 X + U_Y",
        "P(y | x) = <wrong>. After the intervention this becomes <Q>.",
        "In a randomized experiment, $<false>$.",
        "$<false>$ no longer holds.",
        "We cannot apply rule 2 to get $<false>$.",
        "My first guess was <false>, but that is not right.",
        "E[Y(1) | X=1] = E[Y | X=1]. We lack the controls' outcome, i.e. E[Y(1) | X=0].",
    ],
)
def test_no_false_step_is_made_up(text):
    assert verified(f"<true>\n\n{text}").status == "valid"


@pytest.mark.parametrize(
    "text",
    [
        "\\begin{lemma} $<true>$. \\end{lemma}\n\\begin{proof} By rule <>. \\end{proof}\nSo $<Q> = <right>$.",
        "P(z | do(x)) = P(z)  [rule <>]\n = P(z | do(y))  [the same rule]",
        "<true>  -- rule <>, the later cannot affect the earlier",
        "<Q> = <half> = sum_z P(y | do(x), z) P(z)\n\nReasons:\n1. Bayes.\n2. Rule <>.\n\nSo <Q> = <right>.",
        "By rule <>, P(z) = P(z | do(x)). The same rule gives $<true>$.",
        "<Q> = <half>\nRule <> for the second factor gives\n<Q> = <right>",
        "<true>, where the first equality is by rule <>, as Z(0) has no arrow from X.",
        "$<true>$\n\n*Proof.* By rule <>.\n\nSo $<Q> = <right>$.",
        "$$<Q> = <half> = sum_z P(y | do(x), z) P(z)$$\nReasons:\n\\item Total probability.\n\\item Rule <>.",
    ],
)
def test_a_reason_behind_its_step_is_checked(text):
    assert [verified(text.replace("<>", rule)).status for rule in "32"] == ["valid", "misjustified"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("<Q> = <half>. The second factor is 1.", "1 equation with a note"),
        ("P(z | do(x)) ≠ P(z) in general.\n<true>", "1 claim that may be false"),
        ("We assume $Y_x ⊥ X$.\n\n<true>", "1 claim that may be false"),
        (
            r"\begin{assumption}\label{a} $Y_x ⊥ X$ for all $x$. \end{assumption} $<true>$",
            "1 claim that may be false",
        ),
        ("(i) $Y(x, z) = Y(z)$.\n\n<true>", "1 claim that may be false"),
    ],
)
def test_a_false_remark_that_is_not_judged_is_counted(text, left):
    assert str(verified(text)).endswith(f"Left for you to check: {left}.")


def test_a_rule_that_no_step_takes_is_noted():
    report = verified("Rules 1 and 3 are what we need. Now to work.\n\n<true>")
    assert report.steps[0].notes == ["the step does not need rule 1"]


@pytest.mark.parametrize(("formula", "status"), [("<right>", "valid"), ("<wrong>", "invalid")])
def test_a_last_definition_that_nothing_uses_is_held_against_the_query(formula, status):
    assert verified(f"<true>\nSo TE = {formula}.", query="P(y | do(x))").status == status


@pytest.mark.parametrize("text", [r"$\hat P(y | x) = <Q>$", r"We estimate $<Q> = \hat P(y | x)$."])
def test_a_hat_that_may_mark_an_estimate_is_refused(text):
    assert "could be an estimate or the law under an action" in str(verified(text))


@pytest.mark.parametrize("text", ["Final answer: <>", "The answer is <>.", r"$\boxed{<>}$"])
def test_a_number_that_is_given_as_the_answer_is_checked(text):
    texts = (f"<data> <at 1>\n\n{text.replace('<>', number)}" for number in ("0.81", "0.18"))
    assert [verified(each, query="P(Y=1 | do(X=1))").status for each in texts] == ["valid", "invalid"]


def test_lemmas_that_go_state_by_state_answer_the_query():
    lemmas = "".join(f"P(y | do(M={m})) = sum_x P(y | M={m}, x) P(x)\n" for m in "01")
    text = lemmas + "P(y | do(x)) = sum_m P(m | x) P(y | do(m))"
    report = prover.verify(text, "X -> M -> Y; X <-> Y", query="P(y | do(x))")
    assert report.answer == "solved"
    assert prover.prove("X -> M -> Y; X <-> Y", f"P(y | do(x)) = {report.formula}")


def test_a_claim_that_may_be_false_is_counted_apart():
    report = verified("Assumption (ignorability): Y ⊥ X | Z.\n\nZ is a harmless confounder.\n\n<true>")
    assert str(report).endswith("1 claim that may be false and 1 sentence on the graph.")


def test_an_article_is_no_abbreviation():
    assert not prover.verify("Age is a cause of X. P(age | do(x)) = P(age)", "Age -> X").notes


def test_a_mend_puts_no_action_into_an_equation_that_has_none():
    assert "do(" not in str(prover.verify("P(k | g) = P(k)", "G -> K")).partition("Conclusion")[0]


def test_a_second_term_shares_what_is_said_of_the_first():
    text = "P(y | do(x)) is not identifiable, and neither is P(y | do(z))."
    report = prover.verify(text, "Z -> X -> Y; X <-> Y")
    assert [claim.verdict for claim in report.claims] == ["valid", "invalid"]


def test_a_result_that_is_made_of_names_is_not_passed_over():
    text = "Let $A = P(y, x)$ and $B = P(x)$. Then $P(y | x) = P(y | x)$, and this is $<>$."
    assert [bool(verified(text.replace("<>", part))) for part in ("A/B", "B/A")] == [True, False]


@pytest.mark.parametrize("lead", ["So", "Clearly", "the probability", "By rule 3", "Note that"])
@pytest.mark.parametrize("front", ["1 - ", "2 ", "0.5 ", "z ", "c ", "c + ", "log "])
def test_nothing_in_front_of_a_side_is_taken_for_prose(lead, front):
    assert verified(f"{lead} {front}<true>.").status != "valid"


@pytest.mark.parametrize("back", [" 2", " 0.5", " z", " c", " : 2"])
@pytest.mark.parametrize("trail", ["holds.", "here.", "which is the marginal."])
def test_nothing_behind_a_side_is_taken_for_prose(back, trail):
    assert verified(f"<true>{back} {trail}").status != "valid"


@pytest.mark.parametrize("lead", ["Rule 3 -", "Aufgabe 2", "Lemma A", "As X cannot affect Z", "For each z"])
def test_a_label_in_front_of_a_side_is_no_factor(lead):
    assert verified(f"{lead} <true>.").status == "valid"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("The ATE is equal to the ATT.", "invalid"),
        ("The ATE equals the ATT.\n\nP(z) = P(z)", "invalid"),
        ("ATT = E[Y(1) - Y(0) | X=1]\nFor the treated, ATT = E[Y | X=1] - E[Y | X=0]", "invalid"),
        ("In an RCT, ATE = ATT.", "valid"),
    ],
)
def test_a_claim_between_names_is_checked(text, status):
    assert verified(f"<true>\n\n{text}", f"{GRAPH}; X [exposure]").status == status


def test_randomization_excuses_nothing_where_the_graph_has_it():
    text = "In a randomized experiment, E[Y(1)] = E[Y | X=0]."
    assert verified(text, "X -> Y; Z -> Y; X [exposure]").status == "invalid"


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("graph: X -> Y\n<false>\n\nA confounder gives the\ngraph: X -> Y; X <-> Y\nAgain <false>", "vi"),
        ("Y is binary.\n\ngraph: X -> Y\nP(y) = P(y)\n\ngraph: Z -> Y\nE[Y] = P(Y=1)", "vv"),
        ("graph: Z -> Y\n<sum>\n\nNext, Z takes values 0, 1, 2.\ngraph: Y -> Z\n<sum>", "vi"),
    ],
)
def test_each_graph_has_the_preamble_and_the_words_that_lead_into_it(text, verdicts):
    report = verified(text.replace("<sum>", "P(y) = P(y, Z=0) + P(y, Z=1)"), None)
    assert "".join(step.verdict[0] for step in report.steps) == verdicts


SHAPES = ["A = B", "0 = A - B", "A - B = 0", "1 = A / B", "1 - A = 1 - B", "2 A = A + B", "-A = -B"]
LEADS = ["", "So ", "We get ", "In particular ", "Clearly ", "Step 2: ", "Solution - ", "This shows ", "1. "]


@given(
    st.sampled_from(SHAPES),
    st.sampled_from(LEADS),
    st.sampled_from(["#", "$#$", "$$#$$", "**#**", "`#`"]),
    st.sampled_from(["", ".", " by rule 2.", " holds.", " (1)", ", as claimed."]),
    st.sampled_from([("P(y | x, z)", "valid"), ("P(y | x)", "invalid")]),
)
def test_a_side_may_start_with_a_number_or_a_sign(shape, lead, markup, trail, case):
    assume(not (shape[0] == "-" and lead.endswith("- ")))
    equation = shape.replace("A", "P(y | do(x), z)").replace("B", case[0])
    report = prover.verify(f"P(z | do(x)) = P(z)\n\n{lead}{markup.replace('#', equation)}{trail}", GRAPH)
    assert [step.verdict for step in report.steps] == ["valid", case[1]]


def test_a_dash_behind_a_number_leads_to_its_reason():
    assert prover.verify("P(y | do(x), z) - P(y | x, z) = 0 - rule 2", GRAPH).status == "valid"


@pytest.mark.parametrize(
    ("arithmetic", "status"),
    [
        ("0.4 * 0.8 + 0.1 * 0.2 = 0.42 + 0.02", "invalid"),
        ("64% - 74% = 0%", "invalid"),
        ("0.6 x 0.3 + 0.2 x (1 - 0.3) = 0.32", "valid"),
        ("95 * 0.1 + 80 * 0.9 = 81.5%", "valid"),
        ("0.5 / 0.067 = 7.5", "valid"),
        ("(25/300) / (10/300) = 0.083 / 0.033 = 2.50", "valid"),
        ("1 / 0.167 = 6.00", "valid"),
        ("1 / 0.167 = 6.20", "invalid"),
        ("5/6 - 2/3 = 0.83 - 0.67 = 0.17", "valid"),
        ("5/6 - 2/3 = 0.83 - 0.67 = 0.19", "invalid"),
    ],
)
def test_rounding_excuses_only_what_it_can_cause(arithmetic, status):
    assert prover.verify(f"P(z | do(x)) = P(z)\n\nThis gives {arithmetic}", GRAPH).status == status


@pytest.mark.parametrize(
    ("label", "term", "status"), [("Term 2", "P(z)", "valid"), ("(II)", "P(z | x)", "invalid")]
)
def test_a_label_that_nothing_defines_is_a_term_of_the_side_above(label, term, status):
    text = f"P(y | do(x)) = sum_z P(y | do(x), z) P(z | do(x))\n{label} = {term}"
    assert [step.verdict for step in prover.verify(text, GRAPH).steps] == ["valid", status]


def test_typst_multiplies_numbers_with_a_dot():
    text = b"$ P(z | do(x)) = P(z) $ So $ 0.5 dot 0.4 + 0.1 times 0.2 = 0.22 $"
    assert prover.verify(text, GRAPH, source="a.typ").status == "valid"


def test_the_paths_between_two_nodes_may_be_their_back_door_paths():
    text = "Z blocks all paths between X and Y but the causal one.\n\nP(z | do(x)) = P(z)"
    assert prover.verify(text, GRAPH).status == "valid"


def test_an_effect_by_names_may_be_a_difference_of_probabilities():
    text = "risk1 = P(Y=1 | do(X=1))\n\nrisk0 = P(Y=1 | do(X=0))\n\nATE = risk1 - risk0"
    assert prover.verify(text, GRAPH).status == "valid"
