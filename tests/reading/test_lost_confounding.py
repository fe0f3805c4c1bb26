"""Graphs that would lose a confounder, and so give a wrong formula, if they were taken at their word."""

import networkx
import pytest

import prover


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Age, Sex -> X; Age, Sex -> Y; X -> Y", "a comma ends a statement"),
        ("Age, Sex -> X, Sex -> Y", "a comma ends a statement"),
        ("Age, Sex -> X, X -> Y, Age -> Y", "a comma ends a statement"),
        ("# a -> b, c -> d\nZ -> X, Y", "a comma ends a statement"),
        ("Z -> X, Y", "a comma ends a statement"),
        ('digraph { X -> M -> Y; X -> Y [style=dashed, label="unobserved confounding"] }', "two arrowheads"),
        ('digraph { X -> Y [label="<->"] }', "two arrowheads"),
        ('X -> Y [label="hidden common cause"]', "two arrowheads"),
        ("graph LR\nX -. hidden common cause .-> Y", "two arrowheads"),
        ("graph LR\nX -->|unmeasured confounding| Y", "two arrowheads"),
        ("from,to,label\nX,Y,hidden common cause", "two arrowheads"),
        ("from\tto\nblood pressure\tstroke\nage\tblood  pressure", "two ways that look alike"),
        (r"\draw[->] (x) -- (y);", "TikZ"),
    ],
)
def test_it_is_refused(text, cause):
    with pytest.raises(prover.InputError, match=cause):
        prover.read_graph(text)


@pytest.mark.parametrize(
    "text",
    [
        'digraph { U -> {X Y} [label="hidden confounding"]; X -> Y }',
        'digraph { U [latent=true]; U -> X [label="hidden confounding"]; U -> Y; X -> Y }',
        "graph LR\nU -->|confounds| X -->|no hidden confounders| Y\nU --> Y",
        "X, Y, X -> Y, U -> X, U -> Y",
    ],
)
def test_the_arrows_of_a_confounder_stay(text):
    assert sorted(prover.read_graph(text).directed) == [("U", "X"), ("U", "Y"), ("X", "Y")]


def test_attributes_as_programs_name_them():
    network = networkx.DiGraph([("U", "X"), ("X", "Y", {"confounded": True})])
    network.nodes["U"]["is_observed"] = False
    assert str(prover.read_graph(network)) == "U -> X; X <-> Y; U [latent]"


def test_a_name_alone_hides_no_node_and_the_result_says_so():
    result = prover.prove("Unmeasured -> X -> Y; Unmeasured -> Y", "P(y | do(x))")
    assert "Unmeasured is taken as measured" in str(result)


def test_the_sign_in_a_quoted_name_is_no_arrow():
    assert sorted(prover.read_graph('"age>65", X, Y').names) == ["X", "Y", "age>65"]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (r"Age, Sex \to X", (1, 1)),
        ("Z ⟶ X, Y", (1, 8)),
        ("Age, Sex\n  -> X", (1, 1)),
        ("Z ->\n  X, Y", (2, 6)),
        ("Z -> X,, Y", (1, 10)),
        ("Z -> X,\u200bY", (1, 9)),
        ("Z -> {X, W}, Y", (1, 14)),
        ("Age, {Sex, Race} -> X", (1, 1)),
        ("Age, Sex -> X; Age -> Y", (1, 1)),
        ('Z -> X, "blood pressure"', (1, 9)),
        ("U -> X -> Y; U -> Y; V -> Y\nU, V [latent]", (2, 1)),
        ("U, V [unobserved]; U -> X", (1, 1)),
        (f'Age, "{"long " * 50}name" -> X', (1, 1)),
    ],
)
def test_a_stray_comma_is_found_however_the_edge_is_written(text, place):
    with pytest.raises(prover.InputError, match="a comma ends a statement") as refusal:
        prover.read_graph(text)
    assert (refusal.value.line, refusal.value.column) == place


@pytest.mark.parametrize(
    "text",
    [
        "Z -> X,\nY",
        "Y, # a -> b\nZ -> X",
        "Z\n-> X; Y",
        "Y\n[beta=1,\nw=2], Z -> X",
        "X, Z, Z -> X,\nY",
        "Z -> X, Z -> X, Y",
    ],
)
def test_a_node_that_is_clearly_alone_stays_so(text):
    assert prover.read_graph(text) == prover.read_graph("Z -> X; Y")
