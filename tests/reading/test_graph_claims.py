"""What sentences claim of the graph is checked, or the report says that it is not."""

import random
import textwrap
from itertools import combinations, pairwise

import networkx as nx
import pytest

import prover
from prover.reading.notation.spellings import KINDS

BACK, FRONT, CHAIN = "Z -> X -> Y; Z -> Y", "X -> M -> Y; X <-> Y", "X -> M -> Y; Z"
BOW_TIE = "A -> X -> M -> Y; A -> C; B -> C; B -> Y"


def verified(graph, sentence):
    return prover.verify(f"{sentence}\n\nMuch later comes this.\n\nP(y | do(x)) = P(y | do(x))", graph)


# Each is true of its graph with the first words, and false with the second.
CLAIMS = [
    (CHAIN, "X and <> are independent.", "Z", "Y"),
    (CHAIN, "Also <> ⊥ X.", "Z", "Y"),
    (CHAIN, "<> separates X from Y.", "M", "Z"),
    ("Z -> X -> Y <-> X; W -> X; W -> Y", "<> is a valid instrument.", "Z", "W"),
    ("Z -> X -> Y; X -> D; W", "<> is not an instrument.", "D", "Z"),
    ("Z -> X -> Y; X -> D; W", "<> is an instrumental variable for the effect of X on Y.", "Z", "W"),
    ("X -> Y <-> X; X -> W", "## Problem 6\n$P(<> | do(x))$ can't be identified.", "y", "w"),
    (CHAIN, "X and Y are conditionally independent given <>.", "M", "Z"),
    (CHAIN, "Given <>, X is d-separated from Y.", "M", "Z"),
    (CHAIN, "<> d-separates X from Y.", "M", "Z"),
    (CHAIN, "Note that X and <> are not independent.", "Y", "Z"),
    (CHAIN, "{X, M} and <> are independent.", "Z", "Y"),
    (CHAIN, "X has no causal effect on <>.", "Z", "Y"),
    (CHAIN, "<> is a descendant of X.", "Y", "Z"),
    (CHAIN, "We may adjust for <>, since <> is not a descendant of X.", "Z", "M"),
    (CHAIN, "Adjusting for <> is valid.", "Z", "M"),
    (BACK, "Once the arrows <> X are removed, Y and X are d-separated given Z.", "out of", "into"),
    (BACK, r"In $G_{\<>{X}}$, $Y$ is independent of $X$ given $Z$.", "underline", "overline"),
    (BACK, r"So $(Z \perp X)_{G_{\<>{X}}}$.", "overline", "underline"),
    (BACK, "There is no back-door path from <> to Y.", "Z", "X"),
    (BACK, "Z blocks every back-door path from X to Y and is <> descendant of X.", "not a", "a"),
    (BACK, "<> satisfies the back-door criterion relative to (X, Y).", "Z", "The empty set"),
    (BACK, "{Z} <> a valid adjustment set.", "is", "is not"),
    (FRONT, "M satisfies the <>-door criterion.", "front", "back"),
    (FRONT, "All back-door paths from M to Y are blocked by <>.", "X", "the empty set"),
    (FRONT, "X and <> are confounded.", "Y", "M"),
    (FRONT, "P(y | do(x)) <> identifiable.", "is", "is not"),
    (FRONT, r"The effect $P(y \mid do(x))$ <> identifiable.", "is", "is not"),
    (FRONT, "P(y | do(x)) is <> from the observed data.", "identifiable", "non-identifiable"),
    (FRONT, 'So $P(y | "do"(x), m)$ <> identifiable.', "is", "is not"),
    ("X -> Y <-> X; X -> W", "Neither P(y | do(x)) nor P(<> | do(x)) is identifiable.", "y, w", "w"),
    ("X -> Y <-> X; X -> W", "There is no formula for P(<> | do(x)).", "y", "w"),
    (CHAIN, "X is independent of Y once we know <>.", "M", "Z"),
    (BOW_TIE, "We do not adjust for <> because it is a collider.", "C", "M"),
    (BOW_TIE, "<> is a collider on A -> C <- B -> Y, so conditioning on it opens the path.", "C", "B"),
    (FRONT, "<> alone already blocks all back-door paths from M to Y.", "X", "The empty set"),
    (BACK, "There aren't any back-door paths from <> to Y.", "Z", "X"),
    (BACK, "There aren’t any back-door paths from <> to Y in this graph.", "Z", "X"),
    (CHAIN, "Once we hold <> fixed, X and Y are independent.", "M", "Z"),
    (CHAIN, "Since it is between them, conditioning on <> d-separates X from Y.", "M", "Z"),
    (CHAIN, "<> is unaffected by either X or M.", "Z", "Y"),
    (CHAIN, r"So $Y \perp X \mid <>$, as it is in the middle of the chain.", "M", "Z"),
    (BACK, r"The key assumption is ignorability, $Y(x) \perp X <>$, which holds in our DAG.", "| Z", ""),
    (
        CHAIN,
        r"From the DAG, $(Y(X=0), Y(X=1)) \perp <>$.",
        "X",
        "M",
    ),
    (BOW_TIE, "We could equally well have adjusted for <>.", "both A and C", "C"),
    (BACK + "; X -> W -> Y", "<> is a confounder, but it turns out to be enough to adjust for Z.", "Z", "W"),
    (BACK, "There are no back-door paths from <> to Y at all.", "Z", "X"),
    (CHAIN, "Adjusting for <> together would be valid too.", "Z", "Z and M"),
    (BACK, "Y is d-separated from X given Z once we remove arrows into Z and <> X.", "out of", "into"),
    (FRONT, "The query P(y | do(x)) <> be identified.", "can", "cannot"),
    ("Age -> Drug -> Cure; Age -> Cure", "The drug does not affect <>.", "age", "the cure"),
    (BACK, "The path X <- Z -> Y is blocked by <>.", "Z", "the empty set"),
    (BACK, "X <> Y is a back-door path.", "<- Z ->", "->"),
    (BACK, "Y <> X is a back-door path.", "<- Z ->", "<-"),
    (BACK, "The only back-door path is X ← Z → Y, which is <> given Z.", "blocked", "open"),
    (BACK + "; W -> X; W -> Z", "X <- Z -> Y is <> back-door path.", "a", "the only"),
    (BACK + "; Z <-> Y", "X <- Z -> Y is <> back-door path.", "a", "the only"),
    (BOW_TIE, r"Conditioning on <> blocks $X \leftarrow A \to C \gets B \rightarrow Y$.", "A", "C"),
    (BOW_TIE, "The path X <- A -> C <- B -> Y is <>.", "blocked", "open"),
    (BOW_TIE, "The path X <- A -> C <- B is <>.", "blocked by the collider C", "open given M"),
    (BOW_TIE, "<> is a collider on the path A -> C <- B -> Y.", "C", "B"),
    (BOW_TIE, "| X <- A -> C <- B -> Y | <> |", "closed", "open"),
    (BOW_TIE, "- X <- A -> C <- B -> Y: <> path.", "a blocked back-door", "a causal"),
    (BOW_TIE, "A -> C <- B is blocked at the collider <>.", "C", "B"),
    (BOW_TIE, "X <- A -> C is blocked by <> A.", "conditioning on", "the collider"),
    (BOW_TIE, "All directed paths from X to Y go through <>.", "M", "B"),
    (BOW_TIE, "<> has no direct effect on Y.", "X", "M"),
    (BOW_TIE, "The parents of Y are M and <>.", "B", "A"),
    (BOW_TIE, "M and <> are mediators of the effect of A on Y.", "X", "C"),
    (BOW_TIE, "- Mediator: <>.", "M", "C"),
    (BOW_TIE, "C is not affected by <>.", "X", "A"),
    (BOW_TIE, "Conditioning on <> blocks both back-door paths from X to Y.", "A", "C"),
    (BOW_TIE, "\\section{Roles}\n<> is a mediator.", "M", "C"),
    (BOW_TIE, "(b) A and <> are independent.", "B", "Y"),
    (BOW_TIE, "A and B remain independent if we also condition on <>.", "X", "C"),
    (BOW_TIE, "Valid adjustment sets: {}, {A}, {<>}.", "A, C", "C"),
    (BOW_TIE, "It is enough to adjust for <>.", "A", "C"),
    (BACK, r"\section{Paths} The only back-door path is X <> Y.", "<- Z ->", "->"),
    (BOW_TIE, "<> is a collider.", "C", "A"),
    (BOW_TIE, "A is a parent of X and <>.", "C", "B"),
    (BOW_TIE, "X affects Y and <>.", "M", "C"),
    (BOW_TIE, "Y is a descendant of X and <>.", "B", "C"),
    (BOW_TIE, "<> is a mediator.", "M", "B"),
    (BOW_TIE, "<> is a parent of Y.", "M", "X"),
    (BACK + "; X -> M -> Y", "<> is a confounder of X and Y.", "Z", "M"),
    (BACK, "The ATE <> the difference in means.", "is not", "is"),
]


@pytest.mark.parametrize(("graph", "sentence", "true", "false"), CLAIMS)
def test_a_claim_is_checked(graph, sentence, true, false):
    graph += "; X; Y"
    assert verified(graph, sentence.replace("<>", true)).status == "valid"
    report = verified(graph, sentence.replace("<>", false))
    assert (report.status, report.claims[-1].verdict) == ("invalid", "invalid"), str(report)


@pytest.mark.parametrize(
    ("graph", "sentence"),
    [
        (CHAIN, "If X and Y are independent, nothing is left to do."),
        (CHAIN, "X and Y are independent given the mediator."),
        (CHAIN, "X and Y are independent at each level of M."),
        (CHAIN, "M screens off X from Y, so X and Y are independent."),
        (CHAIN, "X and Y are independent given W."),
        (CHAIN, "X, Z and Y are independent."),
        (CHAIN, "Null hypothesis: X has no effect on Y."),
        (CHAIN, "X and Y are independent. False: X causes M."),
        (CHAIN, "Z is a confounder of X and Y."),
        (BOW_TIE, "C is not a collider."),
        (BOW_TIE, "{A} is a valid adjustment set, and so is {C}."),
        (BACK, "| Path | Status given Z |\n|-|-|\n| X <- Z -> Y | open |"),
        (BOW_TIE, "They stay independent after conditioning on C."),
        (BOW_TIE, "Valid sets: {}, {A}, {C}."),
        (BOW_TIE, "No set satisfies the back-door criterion."),
        (BOW_TIE, "A and B are independent, but they become dependent once we condition on C."),
        (BOW_TIE, "| Path | Given C |\n|-|-|\n| X <- A -> C <- B -> Y | open |"),
        (BACK, "We condition on Z. The path X <- Z -> Y is blocked."),
        (BACK, "Remove the arrows into X. The path X <- Z -> Y is blocked."),
        (CHAIN, "Rule 1 would apply if\n$$(Y \\perp X)_G$$"),
        (BACK, "In a randomized trial, X and Z are independent."),
        (BACK, "It is tempting to think that there is no back-door path from X to Y."),
        (BACK, "Without Z, the effect of X on Y is not identifiable."),
        (FRONT, "X has no direct effect on Y, and is no ancestor of it once M is fixed."),
    ],
)
def test_a_claim_that_other_words_may_qualify_is_noted_and_not_judged(graph, sentence):
    report = verified(graph, sentence)
    assert report.status == "valid", str(report)
    assert "not checked" in report.notes[0].message
    assert "Left for you to check" in str(report)


@pytest.mark.parametrize(
    ("status", "text"),
    [
        ("valid", "P(y | do(x), z) = P(y | x, z) by rule 2, because Y is independent of X given Z."),
        ("valid", "Remove the arrows into X. Then Z and X are independent. So P(z | do(x)) = P(z)."),
        ("misjustified", "P(z | do(x)) = P(z) by rule 3, because Z is independent of Y."),
        ("misjustified", "P(z | do(x)) = P(z), because Z is a descendant of X."),
    ],
)
def test_a_reason_in_words_may_leave_its_graph_unsaid(status, text):
    assert prover.verify(text, BACK).status == status


def test_a_node_whose_arrows_out_are_cut_keeps_those_into_it():
    text = "P(y | do(x, z)) = P(y | x, do(z)) since Y and X are d-separated given Z once we cut the arrows"
    napkin = "W -> Z -> X -> Y; W <-> X; W <-> Y"
    assert prover.verify(f"{text} out of X.", napkin).status == "valid"
    assert prover.verify(f"{text} out of X and out of Z.", napkin).status != "valid"


def test_a_conditional_instrument_is_left_for_the_reader():
    assert "1 sentence on the graph" in str(verified("W -> Z -> X -> Y; W -> Y", "Z is an instrument."))


def test_true_sentences_alone_do_not_make_a_text_valid():
    assert prover.verify("X and Z are independent.", CHAIN).status == "unreadable"


def test_an_edge_that_the_graph_lacks_is_noted():
    report = verified(BACK, "In the graph Z <- X -> Y nothing confounds.")
    assert report.status == "valid"
    assert "the text has Z <- X, which the graph lacks" in str(report)


def test_a_claim_in_a_paragraph_of_its_own_is_about_the_whole_graph():
    text = "There is no back-door path from M to Y.\n\nP(m | do(x)) = P(m | x)"
    assert prover.verify(text, FRONT).status == "invalid"


def test_an_axiom_in_an_earlier_sentence_is_not_the_reason_of_a_step():
    text = "By exclusion, Z has no direct effect on Y. No back door is open, so\n$$P(y | do(z)) = P(y | z)$$"
    assert prover.verify(text, "Z -> X -> Y; X <-> Y").status == "valid"


def test_that_there_is_no_formula_is_an_answer():
    assert prover.verify("P(y | do(x)) is not identifiable.", "X -> Y; X <-> Y").status == "valid"


def test_a_heading_is_no_part_of_a_sentence():
    text = '= Paths\n$Z$ is a mediator.\n$ P(z | "do"(x)) = P(z) $\n$ P(y | "do"(x), z) = P(y | x, z) $'
    assert "Z is on no directed path" in str(prover.verify(text, BACK, query="P(y | do(x))", source="a.typ"))


@pytest.mark.parametrize("seed", range(25))
def test_claims_on_paths_agree_with_networkx(seed):
    rng = random.Random(seed)
    order = rng.sample("ABCD", 4)
    order.insert(rng.randrange(4), "X")
    dag = nx.DiGraph(
        pair for pair in combinations([*order, "Y"], 2) if rng.random() < 0.4 or pair == ("X", "Y")
    )
    dag.add_nodes_from("ABCD")
    graph, given = (
        "; ".join([*map(" -> ".join, dag.edges), *"ABCD"]),
        set(rng.sample("ABCD", rng.randint(1, 2))),
    )
    paths = [
        "X" + "".join(f" {'->' if dag.has_edge(a, b) else '<-'} {b}" for a, b in pairwise(path))
        for path in nx.all_simple_paths(dag.to_undirected(), "X", "Y")
    ]
    back_doors = [path for path in paths if path.startswith("X <-")]

    def holds(sentence):
        return {"valid": True, "invalid": False}[verified(graph, sentence).claims[0].verdict]

    for path in paths:
        assert holds(f"{path} is a back-door path.") == (path in back_doors)
        assert holds(f"{path} is the only back-door path.") == (back_doors == [path])
    blocked = all(holds(f"{path} is blocked given {', '.join(sorted(given))}.") for path in back_doors)
    if not given & nx.descendants(dag, "X"):
        dag.remove_edges_from([*dag.out_edges("X")])
        assert blocked == nx.is_d_separator(dag, {"X"}, {"Y"}, given)


def test_the_effect_is_the_whole_query():
    graph, said = "X -> W -> Y; X <-> W", "The effect is not identifiable."
    assert prover.verify(said, graph, query="P(y | do(x), w)").status == "invalid"
    report = prover.verify(said, graph, query="P(y | do(x))")
    assert (report.status, report.denies_a_formula) == ("unfinished", True)
    assert "rightly says that there is no formula" in str(report)
    assert not prover.verify(
        "P(w | do(x)) is not identifiable.", graph, query="P(y | do(x))"
    ).denies_a_formula


def test_it_need_not_be_the_query():
    report = prover.verify("So yes, it is identifiable.", "X -> Y <-> X", query="P(y | do(x))")
    assert (report.status, report.left["claim"]) == ("unfinished", 1)
    assert "without them it is false" in str(report)


def test_the_original_graph_has_no_cuts():
    text = "In the {} graph, Z is independent of X, so P(z | do(x)) = P(z)."
    statuses = [prover.verify(text.format(word), BACK).status for word in ("mutilated", "original")]
    assert statuses == ["valid", "misjustified"]


@pytest.mark.parametrize("sentence", ["X, Y: confounder: Z", "\U000f0005 -> X -> Y is a path."])
def test_no_node_is_taken_for_another(sentence):
    assert prover.verify(f"P(z | do(x)) = P(z)\n\n{sentence}", BACK).status == "valid"


@pytest.mark.parametrize("sign", [sign for sign, kind in KINDS.items() if kind == "INDEPENDENT"])
def test_every_sign_for_independence_makes_a_claim(sign):
    report = prover.verify(f"P(z | do(x)) = P(z)\n\n$Z {sign} X$", BACK)
    assert (report.status, report.left["sentence"]) == ("invalid", 0)


def test_a_denied_sign_for_independence_is_left_for_the_reader():
    report = prover.verify("P(z | do(x)) = P(z)\n\n$Z \\not\\perp X$", BACK)
    assert (report.status, report.left["sentence"]) == ("valid", 1)


def test_an_independence_that_needs_cuts_which_are_not_named_is_left_to_check():
    text = r"We see that $Y \perp X \mid Z$. Hence $$P(y | do(x), z) = P(y | x, z)$$"
    report = prover.verify(text, BACK)
    assert (report.status, report.left["claim"]) == ("valid", 1)
    assert "as it stands this is false" in str(report)


@pytest.mark.parametrize(
    "sentence",
    [
        "In particular, there aren't any back-door paths from X to Y in this graph.",
        "Once we hold Z fixed, X and Y are independent in the original graph.",
        "Now $P(z | do(x)) = P(z)$, and this is exactly what Rule 2 is for.",
    ],
)
def test_a_verdict_does_not_depend_on_where_a_sentence_is_wrapped(sentence):
    whole = verified(BACK, sentence).status
    assert whole != "valid"
    for width in range(40, len(sentence)):
        assert verified(BACK, textwrap.fill(sentence, width, break_on_hyphens=False)).status == whole


@pytest.mark.parametrize(
    "sentence",
    [
        "# screens X off from Y.",
        "# blocks all paths between X and Y.",
        "Answer: all paths between X and Y are blocked by #.",
        "There is no open path between X and Y given #.",
        "Conditioning on # renders X independent of Y.",
        "By d-separation, X and Y are not associated given #.",
        "X and Y become independent after conditioning on #.",
    ],
)
def test_a_separation_in_other_words(sentence):
    texts = (f"P(x) = P(x)\n\n{sentence.replace('#', given)}" for given in "MC")
    assert [prover.verify(text, "X -> M -> Y; X -> C <- Y").status for text in texts] == ["valid", "invalid"]
