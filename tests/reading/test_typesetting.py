"""A side is read as it is typeset, or it is refused."""

import pytest

import prover

PARTS = {"<L>": "P(y | do(x))", "<S>": "sum_z P(y | x, z)", "<R>": "sum_z P(y | x, z) P(z)"}


def verified(text, source="a.tex"):
    for name, part in PARTS.items():
        text = text.replace(name, part)
    return prover.verify(text, "Z -> X -> Y; Z -> Y", source=source)


@pytest.mark.parametrize(
    ("status", "side"),
    [
        ("valid", r"<S> \mkern-3mu \kern 2pt P(z)"),
        ("valid", r"<S> \textcolor<2>{red}{P(z)}"),
        ("valid", r"<S> \onslide<2->P(z)"),
        ("valid", r"<S> \replaced{P(z)}{P(z | x)} \deleted{+ 1}"),
        ("valid", r"<S> \added[id=AB]{P(z)} \deleted[id=AB]{+ 1}"),
        ("valid", r"<S> \underbracket[1pt]{\mathcolor{red}{P(z)}}_{a}"),
        ("valid", r"sum_z P(y, x, z) P(x | z)^{-1}"),
        ("valid", r"<S> \left(\frac{1}{P(z)}\right)^{-1}"),
        ("invalid", r"<S> P(z)^{-1}"),
        ("valid", r"\begin{aligned}[t] &<S> \\ &\times P(z) \end{aligned}"),
        ("valid", r"<R> \text{ - by rule 2}"),
        ("unreadable", r"<S> \only<1>{P(z | x)}\only<2>{P(z)}"),
        ("unreadable", r"<R> - {P(x) + P(x)}"),
        ("unreadable", r"<R> \text{ + bias}"),
        ("unreadable", r"<R> \text{ + bias} && \text{rule 2}"),
        ("unreadable", r"<R> \text{ - 1}"),
        ("unreadable", r"<R> \, \text{Bias}(x)"),
        ("unreadable", r"<R> \mbox{$+ P(x)$}"),
        ("unreadable", r"<R> \footnote{a} + P(x)"),
        ("unreadable", r"<R>, \quad + P(x)"),
        ("unreadable", r"<R> && (1 - P(x))"),
        ("unreadable", r"<R>'"),
        ("valid", r"\underbrace{<S>}_{a} \underbrace{P(z)}_{b}"),
        ("valid", r"<S> \underbrace{P(z | do(x))}_{= P(z) \text{ by rule 3}}"),
        ("invalid", r"<S> \underbrace{P(z | do(x))}_{= P(z | x)}"),
        ("invalid", r"P(y | x) + \underbrace{<L> - P(y | x)}_{= 0}"),
        ("valid", r"P(y | x) + \underbrace{<L> - P(y | x)}_{= 0 \text{ if X is randomized}}"),
        ("valid", r"P(y | x) + \underbrace{<L> - P(y | x)}_{= \text{bias}}"),
        ("valid", r"\resizebox{0.9\hsize}{!}{$<R>$}"),
    ],
)
def test_a_right_side(status, side):
    report = verified(rf"\[ <L> = {side} \]")
    assert report.status == status, str(report)


@pytest.mark.parametrize(
    ("status", "text"),
    [
        ("valid", r"\begin{alignat}{2} <L> &= <R> \end{alignat}"),
        ("valid", r"\begin{multline} P(y | x) \\ P(x) = P(x, y) \end{multline}"),
        ("valid", r"\begin{multline} <L> = <R>, \\ P(z | do(x)) = P(z) \end{multline}"),
        ("invalid", r"\begin{multline} P(x) \\ <L> = <R> \end{multline}"),
        ("invalid", r"\begin{align} <L> &= <R> \\ \intertext{As $P(z|do(x)) = P(z)$,} &= P(z) \end{align}"),
        ("valid", r"\begin{align} <L> &= <R> \\ \intertext{As $P(z|do(x)) = P(z)$,} &= <L> \end{align}"),
        ("unreadable", r"\begin{align} <L> &= <R> \\ \intertext{minus} &\quad P(x) \end{align}"),
        ("valid", r"\begin{align} <L> &= <R> & P(z|do(x)) &= P(z) \\ &= <L> & &= sum_x P(z, x) \end{align}"),
        ("valid", r"\begin{multline} <L> = <S> \\ P(z | do(x)) = <R> \end{multline}"),
        ("invalid", r"$$P(y | x) = P(x, y) / P(x) \tag{1}$$ $$<L> = <R> \tag{2}$$ $$(1) = <R>$$"),
        ("valid", r"\[<L> = <R> \label{a}\] \[P(z | do(x)) = P(z)\] \[\eqref{a} = <L>\]"),
        ("unreadable", r"\[<L> = <R>\] \[(\ref{a}) = <R>\]"),
        ("invalid", r"\[<L> = <S> \underbrace{P(z)}_{(a)}\] \[(a) = <R>\]"),
        ("valid", "<L>\n(1) = <R>\n(2) = <L>"),
        ("unreadable", r"We get $<L> = <R>$ $P(x | z)$ as required."),
        ("valid", r"$$<L> = <S> P(z | do(x))$$ By rule 3, $$P(z | do(x)) = P(z),$$ and so $$= <R>$$"),
        ("valid", r"\begin{align} <L> &= <S> P(z|do(x)) \\ &\because P(z|do(x)) = P(z) \\ &= <R>\end{align}"),
        ("invalid", r"$<L> = <R>$. If Z satisfies the back-door criterion, then $<L> = <S> P(z | x)$."),
        ("valid", r"$<L> = <R>$. If Z satisfies the front-door criterion, then $<L> = <S> P(z | x)$."),
        ("invalid", "| Step | Formula |\n|-|-|\n| 1 | $<L>$ |\n| 2 | $P(y | x)$ (why not) |\n| 3 | $<R>$ |"),
        ("unreadable", r"$<L> = <R>$ plus $P(x)$."),
        ("unreadable", r"$<L> = <R>$\textsuperscript{2}"),
        ("invalid", r"\def\w{P(z | x)} {\def\w{P(z)}} $<L> = <S> \w$"),
        ("valid", r"\def\w{P(z | x)} {\gdef\w{P(z)}} $<L> = <S> \w$"),
        ("unreadable", r"\ifdraft\def\w{+1}\else\def\w{}\fi $<L> = <R> \w$"),
        ("valid", r"\newif\ifdraft \def\w{+1} \def\w{} $<L> = <R> \w$"),
        ("invalid", r"\NewDocumentCommand{\p}{m}{P(#1 | x)} $<L> = <S> \p{z}$"),
        ("unreadable", r"\def\p(#1){P(#1 | x)} $<L> = <S> \p(z)$"),
        ("invalid", r"\newcommand{\deleted}[1]{#1} $<L> = <R> \deleted{+ 1}$"),
    ],
)
def test_a_latex_file(status, text):
    report = verified(text)
    assert report.status == status, str(report)


@pytest.mark.parametrize(
    ("status", "rest"),
    [
        ("valid", "= <S> #h(1em) P(z)"),
        ("valid", '=^"R2" <S> thin lr(P(z))'),
        ("invalid", "= <R> #text(fill: red)[$+ P(x)$]"),
        ("invalid", "= <R> minus P(x)"),
        ("unreadable", "= <R> #w"),
    ],
)
def test_a_typst_file(status, rest):
    report = verified(f"$ <L> {rest} $", "a.typ")
    assert report.status == status, str(report)


@pytest.mark.parametrize("side", [r"<S> \cancelto{0}{P(z)}", r"<R> \tag{$<L> = P(y | x)$}"])
def test_what_a_label_claims_is_noted(side):
    assert "is not checked" in verified(rf"\[ <L> = {side} \]").notes[0].message


def test_an_expectation_in_braces_may_start_with_a_bracket():
    assert verified(r"$E\{(1 - X) Y\} = E[Y | X=0] P(X=0)$").status == "valid"


@pytest.mark.parametrize(
    "text",
    [
        r"${E}[Y(1) - Y(0)] = E[Y(1)] - E[Y(0)]$ with $E[Y | X=1]$",
        r"$Y$ is a 0-1 variable, so $E[Y | x] = P(Y=1 | x)$.",
        r"$E[X Y(1) | Z] = E[X | Z] E[Y(1) | Z]$",
        "P(Z=1) = 0.5\n\n" + "Words.\n\n" * 4 + "$P(y | x, z)$ is in the data\n= $P(y | do(x), z)$ by rule 2",
    ],
)
def test_a_true_step_is_found(text):
    assert [step.verdict for step in verified(text, "a.md").steps] == ["valid"]


@pytest.mark.parametrize(("below", "answer"), [("x|z,w", "bare"), ("x|z  ", "wrong")])
def test_a_fraction_that_plain_text_stacks(below, answer):
    text = f"""Answer:

                   sum_w P(x,y|z,w) P(w)
  P(y|do(x))  =   -----------------------
                    sum_w P({below}) P(w)
"""
    report = prover.verify(text, "W -> Z -> X -> Y; W <-> X; W <-> Y", query="P(y | do(x))")
    assert (report.answer, len(report.steps)) == (answer, 1)


def test_stacked_fractions_side_by_side():
    text = """
               P(x, y)     P(z, x)
P(y|x) P(z|x) = -------  *  -------   [Bayes]
                 P(x)        P(x)
"""
    assert prover.verify(text, "Z -> X -> Y").status == "valid"


def test_a_rule_between_two_equations_is_no_fraction():
    report = prover.verify("P(y|do(x)) = P(y|x)\n-------------------\nP(x|do(y)) = P(x)", "X -> Y")
    assert [step.verdict for step in report.steps] == ["valid", "valid"]


@pytest.mark.parametrize(("name", "mu", "total"), [("a.tex", r"\mu", r"\sum"), ("a.typ", "mu", "sum")])
def test_a_space_between_a_subscript_and_its_arguments(name, mu, total):
    text = f"Put ${mu}_a (c) = E[Y | A = a, C = c]$.\n\n"
    text += f"$ E[Y(1) - Y(0)] = {total}_c ({mu}_1 (c) - {mu}_0 (c)) P(c) $"
    assert prover.verify(text.encode(), "C -> A -> Y; C -> Y; A [exposure]", source=name).status == "valid"


@pytest.mark.parametrize(("weight", "status"), [("e(X)", "valid"), ("1 - e(X)", "invalid")])
@pytest.mark.parametrize("left", ["E[Y(1)]", r"\text{Q}"])
def test_a_boxed_equation_with_definitions(left, weight, status):
    text = rf"Let $e(X) := P(T=1 | X)$ and $Q = E[Y(1)]$. $$\boxed{{{left} = E[\frac{{T Y}}{{{weight}}}]}}$$"
    assert [step.verdict for step in prover.verify(text, "X -> T -> Y; X -> Y").steps] == [status]


def test_a_remark_on_a_row_of_its_own_does_not_take_over_the_chain():
    text = r"""\begin{align*}
    P(y | do(x)) &= \sum_z P(y | do(x), z) P(z | do(x)) \\
    &\text{and since } P(y | do(x), z) = P(y | x, z) \\
    &= \sum_z P(y | x, z) P(z | do(x)) \\
    &\text{and multiply by } 1 = \frac{P(x | z)}{P(x | z)} \\
    &= \sum_z \frac{P(y, x | z)}{P(x | z)} P(z | do(x))
    \end{align*}"""
    report = prover.verify(text, "Z -> X -> Y; Z -> Y")
    assert (report.status, len(report.steps), str(report.conclusion.left)) == ("valid", 5, "P(y | do(x))")


def test_an_unknown_macro_with_a_script_is_not_passed_over():
    report = prover.verify(r"$P(y | do(x)) = P(y | x)$, and $\Exp_{0}(Y_1) = \Exp_{0}(Y_0)$.", "X -> Y")
    assert report.status == "unreadable"


@pytest.mark.parametrize("subject", ["X", "Our treatment"])
def test_a_text_may_say_that_x_and_its_prime_are_all_the_states(subject):
    step = "E[Y_x] = E[Y_x | x] P(x) + E[Y_x | x'] P(x')"
    graph = "X [exposure]; X -> Y; X <-> Y"
    assert prover.verify(f"{subject} is binary.\n\n{step}", graph).status == "valid"
    assert prover.verify(step, graph).status == "invalid"


def test_lines_behind_an_input_are_printed_as_their_author_counts_them(tmp_path):
    (tmp_path / "macros.tex").write_text("%\n" * 50)
    (tmp_path / "main.tex").write_text("\\input{macros}\n\n$P(y | do(x)) = P(y)$\n")
    printed = str(prover.verify(tmp_path / "main.tex", "X -> Y"))
    assert "main.tex:3:" in printed
    assert "   3 | $P(y" in printed


@pytest.mark.parametrize(("lead", "status"), [(r"\usepackage{amsmath}", "valid"), ("% ", "unreadable")])
def test_an_input_behind_something_on_its_line(tmp_path, lead, status):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\set}[1]{do(#1)}")
    (tmp_path / "main.tex").write_text(lead + "\\input{macros}\n\n$P(y | \\set{x}) = P(y | x)$\n")
    assert prover.verify(tmp_path / "main.tex", "X -> Y").status == status


def test_an_import_is_followed(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "one.tex").write_text("$P(y | do(x)) = P(y)$")
    (tmp_path / "main.tex").write_text("$P(y | do(x)) = P(y | x)$\n\n\\import{parts/}{one}\n")
    assert prover.verify(tmp_path / "main.tex", "X -> Y").status == "invalid"
