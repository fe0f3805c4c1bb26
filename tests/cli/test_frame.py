import json
import os
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import prover
from prover.cli import COMMANDS, output, progress

FRONT_DOOR, EFFECT = "X -> M -> Y; X <-> Y", "P(y | do(x))"
MARKED = "X -> Y; X <-> Y; X [exposure]; Y [outcome]"
PROVE = [sys.executable, "-m", "prover", "prove", FRONT_DOOR, EFFECT]
posix = pytest.mark.skipif(os.name != "posix", reason="needs terminals, links or signals")


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


def on_a_terminal(**environment):
    import pty

    screen, terminal = pty.openpty()
    plain = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run(PROVE, stdout=terminal, env=plain | environment, check=True)
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    return shown


def test_version_and_help(run):
    assert run("--version").out.startswith("prover 0.")
    assert all(name in run("--help").out for name in COMMANDS)
    assert run().status == 2 and "commands:" in run().err


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_its_examples_work(run, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text, examples = run(name, "--help").out.split("examples:")
    assert examples and max(map(len, text.splitlines())) <= 80
    for example in import_module(f"prover.cli.{name}").EXAMPLES.strip().splitlines():
        command, *arguments = shlex.split(example)
        if command == "prover" and not any(
            "." in argument or argument == "answers" for argument in arguments
        ):
            assert run(*arguments).status in (0, 1), example


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["prov"], "did you mean prove?"),
        (["prove"], "required: GRAPH"),
        (["prove", "X", "->", "Y", EFFECT], "needs quotes"),
        (["prove", FRONT_DOOR, EFFECT, "--all", "0"], "at least 1"),
        (["prove", "study.dot", EFFECT], "there is no file 'study.dot'"),
        (["prove", "X", "P(x)"], "there is no file 'X'"),
        (["prove", "a,b [2].dot", EFFECT], "there is no file"),
        (["prove", ".", EFFECT], "cannot read"),
        (["prove", "X -- Y", EFFECT], "--"),
        (["prove", EFFECT, FRONT_DOOR], "the graph comes first"),
        (["prove", "\u201cX", "->", "Y\u201d", EFFECT], "quotation mark"),
        (["prove", "X -> Y", f"\u201c{EFFECT}\u201d"], "quotation mark"),
        (["verify", "homework.tex", FRONT_DOOR], "put --graph before it"),
        (["verify", f"{EFFECT} = P(y)", "--graph", FRONT_DOOR], "standard input"),
        (["estimate", FRONT_DOOR, "study.csv", EFFECT], "GRAPH QUERY TABLE"),
        (["bounds", FRONT_DOOR, "study.csv", EFFECT], "the query and then a file"),
        (["hint", FRONT_DOOR, "steps.txt", EFFECT], "the query and then a file"),
        (["grade", FRONT_DOOR, EFFECT, "-o", "marks"], "folder of answers after the query"),
        (["hint", FRONT_DOOR, EFFECT, ""], "cannot read"),
        (["implies", FRONT_DOOR, "--counts", ""], "counts is for reading a table"),
        (["grade", FRONT_DOOR, EFFECT, "", "-o", "marks"], "does not name a folder"),
        (["grade", FRONT_DOOR, EFFECT, "answers", "-o", "-"], "does not name a folder"),
        (["web", "--export", ""], "does not name a folder"),
        (["verify", "a.tex", "--graph", "X <-> Y", "--graph", "X -> Y"], "--graph can be given only once"),
        (["verify", "a.tex", "--query", EFFECT, "--query", "P(y)"], "only once"),
        (["estimate", MARKED, "a.csv", "--instrument", "A", "--instrument", "B"], "only once"),
        (["estimate", MARKED, "a.csv", "--weights", "A", "--weights", "B"], "only once"),
        (["estimate", MARKED, "a.csv", "--cluster", "A", "--cluster", "B"], "only once"),
        (["estimate", MARKED, "a.csv", "--counts", "A", "--counts", "B"], "only once"),
        (["estimate", FRONT_DOOR, "E[Y_{X=1}]"], "the table is missing"),
        (["prove", "E[Y(1) - Y(0)]", FRONT_DOOR], "the graph comes first"),
        (["web", "--export", __file__], "this is a file"),
        (["prove", FRONT_DOOR, EFFECT, "-o", "."], "is a directory"),
        (["prove", FRONT_DOOR, EFFECT, "-o", "missing/proof.tex"], "no directory"),
        (["prove", FRONT_DOOR, EFFECT, "-o", "proof.pdf"], "cannot write pdf"),
    ],
)
def test_bad_input_is_one_message_and_status_2(run, arguments, words):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert err.startswith("prover: error: ") and words in err


@pytest.mark.parametrize("arguments", [["X -> -> Y", EFFECT, "--format", "json"], ["--format=json"]])
def test_errors_are_json_when_json_is_asked_for(run, arguments):
    status, out, _ = run("prove", *arguments)
    assert (status, json.loads(out)["status"], json.loads(out)["format"]) == (2, "error", 1)


def test_any_count_of_formulas_may_be_asked_for(run):
    assert run("prove", FRONT_DOOR, EFFECT, "--all", 10**30).status == 0


def test_an_option_that_can_do_nothing_says_so(run):
    assert "--all" in run("prove", "X -> Y", EFFECT, "--data", "P(x, y)", "--all", 3).err
    partial = run("prove", "Z -> X -> Y; Z -> Y", EFFECT, "--data", "P(x, y)", "--witness")
    assert "Two models are built only" in partial.out


def test_a_graph_is_its_text_a_file_or_standard_input(run):
    Path("graph").write_text(FRONT_DOOR)
    expected = (0, f"{prover.prove(FRONT_DOOR, EFFECT)}\n", "")
    assert run("prove", FRONT_DOOR, EFFECT) == run("prove", "graph", EFFECT) == expected
    assert run("prove", "-", EFFECT, stdin=FRONT_DOOR.encode("utf-16")) == expected


@pytest.mark.parametrize(
    ("name", "form"),
    [("p.tex", "latex"), ("p.MD", "markdown"), ("p.html", "html"), ("p.json", "json"), ("p.proof", "text")],
)
def test_the_extension_chooses_the_format(run, name, form):
    assert run("prove", FRONT_DOOR, EFFECT, "-o", name) == (0, "", "")
    assert Path(name).read_text("utf-8") == run("prove", FRONT_DOOR, EFFECT, "--format", form).out


def test_a_failed_write_leaves_the_old_file_and_nothing_else(run, monkeypatch):
    Path("proof.txt").write_text("old")
    monkeypatch.setattr(output.os, "replace", failing(OSError(28, "No space left on device")))
    status, _, err = run("prove", FRONT_DOOR, EFFECT, "-o", "proof.txt")
    assert (status, os.listdir(), Path("proof.txt").read_text()) == (2, ["proof.txt"], "old")
    assert "proof.txt: No space left" in err


@pytest.mark.parametrize(
    "arguments",
    [["prove", "mine.txt", EFFECT], ["hint", MARKED, "mine.txt"], ["bounds", MARKED, "mine.txt"]],
)
def test_an_input_is_never_overwritten(run, arguments):
    Path("mine.txt").write_text(FRONT_DOOR)
    assert "would overwrite" in run(*arguments, "-o", "./mine.txt").err
    assert Path("mine.txt").read_text() == FRONT_DOOR


def test_a_file_may_stand_where_the_query_is_left_out(run):
    for command in ("hint", "bounds"):
        assert "missing.txt: " in run(command, MARKED, "missing.txt").err
    assert run("bounds", MARKED, "-", stdin=b"X,Y\n0,0\n0,1\n1,0\n1,1\n").status == 0


@posix
def test_a_link_and_a_files_permissions_survive(run):
    Path("real").touch(0o600)
    Path("link").symlink_to("real")
    run("prove", FRONT_DOOR, EFFECT, "-o", "link")
    assert Path("link").is_symlink() and Path("real").stat().st_mode & 0o777 == 0o600
    assert "Proved" in Path("real").read_text("utf-8")


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (KeyboardInterrupt(), 130, ""),
        (MemoryError(), 3, "memory ran out"),
        (KeyError(1), 70, "a fault in prover"),
    ],
)
def test_no_traceback_and_no_crash_that_looks_like_a_no(run, monkeypatch, error, status, words):
    monkeypatch.setattr(prover, "prove", failing(error))
    found = run("prove", FRONT_DOOR, EFFECT)
    assert found.status == status and words in found.err and bool(words) == bool(found.err)


@posix
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(PROVE, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_pipe_gets_utf_8_with_no_colour_and_prove_imports_nothing_heavy():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(PROVE, capture_output=True, env=environment, check=True)
    assert done.stdout.decode().splitlines() == str(prover.prove(FRONT_DOOR, EFFECT)).splitlines()
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert not imported & {"sympy", "networkx", "numpy", "hypothesis", "prover.criteria", "prover.batch"}


@pytest.mark.parametrize("text", ["from,to\nX,Y\n", "[X][Y|X]", "X E\nY O\n\nX Y\n"])
def test_a_graph_that_needs_no_grammar_imports_no_parser(text):
    command = [sys.executable, "-X", "importtime", "-m", "prover", "prove", "-", EFFECT]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"lark", "xml"}


@posix
def test_a_terminal_gets_colour_its_width_and_its_encoding():
    assert b"\x1b[" in on_a_terminal()
    shown = on_a_terminal(NO_COLOR="1", COLUMNS="80", PYTHONIOENCODING="ascii").decode("ascii")
    assert "\x1b" not in shown and "(M _||_ X)" in shown
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_drawn_only_on_a_terminal_and_is_wiped(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    with progress.Progress() as bar:
        bar.show(0.5, "12 lines")
    drawn = capsys.readouterr().err
    assert ("50%  12 lines" in drawn and drawn.endswith(" \r")) if terminal else drawn == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize(("redirection", "status"), [(">/dev/full", 2), (">&-", 0)])
def test_an_unusable_standard_output_gives_no_traceback(redirection, status):
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(f"{shlex.join(PROVE)} {redirection}", shell=True, capture_output=True, env=buffered)
    assert (done.returncode, done.stderr.count(b"\n")) == (status, bool(status))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("redirection", ["", "2>/dev/full", "2>&-", "2</dev/null"])
@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 2),
        (["prove", "X -> -> Y", EFFECT], 2),
        (["prove", "X -> Y", EFFECT, "--data", "P(x, y)", "--all", "3"], 0),
        (["batch", "in.jsonl"], 0),
    ],
)
def test_an_unusable_standard_error_changes_nothing(run, arguments, status, redirection):
    Path("in.jsonl").write_text(json.dumps({"graph": FRONT_DOOR, "query": EFFECT}))
    expected = run(*arguments)
    assert expected.err
    reader, broken = os.pipe()
    os.close(reader)
    command = f"{shlex.join([*PROVE[:3], *arguments])} {redirection}"
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=broken, env=buffered)
    os.close(broken)
    assert (done.returncode, done.stdout.decode()) == (status, expected.out)
