"""Any graph that a user brings: which format it is in, and the limits on its text."""

import os
import re
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, cast

from prover.errors import InputError
from prover.files import read_text
from prover.graphs.diagram import CausalDiagram, NamedEdge, check_size
from prover.limits import MAX_EDGES, MAX_FILE_BYTES, MAX_GRAPH_WORDS, MAX_MARKUP_WORDS
from prover.reading.graphs.sketch import MisreadError, blanked

_SUFFIXES = (
    *(".dot", ".gv", ".gml", ".graphml", ".xml", ".mmd", ".mermaid", ".dag", ".dagitty"),
    *(".txt", ".md", ".json", ".csv", ".tsv", ".r", ".bif", ".proof"),
)
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_EMPTY_STATEMENT = r"[;,](?=\s*[;,])|\n(?=[^\S\n]*[\n;])"
_WORD = r'"[^"\n]*"|[^-\s;:,<>=&"{}\[\]←→↔]+|[{\[]'
_PREAMBLE = r"(?:\s+|(?://|#|%%(?!\{))[^\n]*|%%\{.*?\}%%|/\*.*?\*/|---[^\S\n]*\n.*?\n\s{0,20}---){0,9999}"
_PLAIN_OPENING = r'(?:\w+|"[\w ]+") ?(?:<?->|[→←↔])|dag ?\{|(?!graph)\w+ \[\w+[]=]'
_ONLY_EDGES = re.compile(r"(?:\w++(?: <?-> \w++)++(?:; ?|\n|\Z))++", re.ASCII)
# How each module's format opens, in the order tried. They are kept here since a reader may be slow to import.
_OPENINGS = {
    # `digraph -> Y` is an edge, and `graph {` has to be told from GML's and Mermaid's `graph`.
    "dot": r'(?i)strict\s+(?:di)?graph\b|digraph\b(?!\s*[-<;\[])|graph(?:\s+[\w.]+|\s*"[^"\n]*")?\s*\{',
    "networks": r"(?i)(?:(?:Creator|Version)\s[^\n]*\s+){0,2}graph\s*\[",
    "mermaid": r"(?i)(?:flowchart(?:-elk)?|graph)(?:[ \t]+(?:TB|TD|BT|LR|RL)\b|[ \t]*[\n;])",
    "graphml": r"<[?!A-Za-z]",
    "tetrad": r"(?ai)graph nodes:",
    "bif": r'(?i)(?:network|variable)\s+(?:[\w.-]+|"[^"\n]*")\s*\{',
    "bnlearn": r"\[[^]\n]+\]\s*(?:\[|\Z)",
    # A formula, or on any line a call that makes a graph, outside any string or comment.
    "r": r"""(?ims)(?:[\w.]+|`[^`\n]+`)\s*~|.*?^[^"'#\n]*?\b(?:dagify|dagitty|model2network)\s*\(""",
    # A node and its mark, and more after a blank line.
    "old_dagitty": r"(?s)[\w%.]+[ \t]+[EOUA\d]+(?:[ \t]+@\S+)?[ \t]*(?=\n)(?>.*?\n[ \t]*+\n)\s*+\S",
}
_MARKUP = ("networks", "graphml", "tables", "bif")


def read_diagram(graph: object, source: str) -> CausalDiagram:
    """From a graph's text, a file (given as a Path), a DataFrame or a networkx graph."""
    if isinstance(graph, os.PathLike):
        if (source := os.fspath(graph)).lower().endswith(_SPREADSHEETS):
            raise InputError("a spreadsheet is not read as a graph: save its sheet as CSV", source=source)
        graph = read_text(graph)
    elif hasattr(graph, "to_csv"):
        check_size(0, len(cast(Any, graph)))
        graph = cast(Any, graph).to_csv()
    if isinstance(graph, str) and _is_only_edges(graph):
        with suppress(InputError):  # it is raised again below, with its source
            return _from_edges(graph)
    text = _tidied(graph) if isinstance(graph, str) else ""
    try:
        return _from_text(text) if isinstance(graph, str) else _from_object(graph)
    except MisreadError as error:
        if error.offset is None:
            raise InputError(error.message, source=source) from None
        raise InputError.at(error.message, text, error.offset, source) from None
    except InputError as error:
        error.source = source
        if re.match(r"\s*[PE][(\[][^|\n]*\|", text):
            error.message = "this is a query or a derivation, not a graph: are two arguments swapped?"
        raise


def _is_only_edges(text: str) -> bool:
    return len(text) < MAX_FILE_BYTES and text.count(">") <= MAX_EDGES and bool(_ONLY_EDGES.fullmatch(text))


def _from_edges(text: str) -> CausalDiagram:
    """Most graphs are only `X -> M -> Y; X <-> Y`, and need no parser."""
    words = text.replace(";", " ").split()
    edges: dict[str, list[NamedEdge]] = {"->": [], "<->": []}
    for at, word in enumerate(words):
        if word in edges:
            edges[word].append((words[at - 1], words[at + 1]))
    return CausalDiagram.from_edges(edges["->"], edges["<->"])


def _tidied(text: str) -> str:
    """The text with plain line ends, and without the Markdown fence or label that it was copied with."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if printed := re.fullmatch(r'(\s*\[1\] ")(\[[^"]*\])"\s*', text):  # a model string as R prints it
        return blanked(printed[1]) + printed[2]
    if re.match(r"sep=[,;\t]\n", text):  # Excel's first line
        return text[5:]
    if re.match(r" +from +to *\n *\[1,\] ", text):  # bnlearn's arcs as R prints them
        return re.sub(r"(?m)^ *\[\d+,\]", lambda row: blanked(row[0]), text)
    if text.lstrip().startswith("```"):
        return re.sub(r"(?m)^[ \t]*```.*", "", text)
    return text.replace("graph:", "      ", 1) if text.startswith("graph:") else text


def _from_text(text: str) -> CausalDiagram:
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"the text is longer than the limit of {MAX_FILE_BYTES:,} characters")
    if text[-9:].lower().endswith(_SUFFIXES + _SPREADSHEETS) and re.fullmatch(r"[\w./\\:~() -]+", text):
        raise InputError(f"{text} looks like the name of a file: give its text or, in Python, a pathlib.Path")
    if len(text) > MAX_EDGES:
        twice = sum(map(text.count, ("<->", "<-->", "<-.->")))
        check_size(0, sum(map(text.count, ("->", "<-", "→", "←", "↔"))) - twice)
    start = 0
    if not text[:1].isalnum() and (preamble := re.match(_PREAMBLE, text, re.DOTALL)):
        start = preamble.end()
    if re.match(r"\s*assume\s*:", text[start : start + 100], re.IGNORECASE):
        from prover.syntax.read_premises import read_premises

        return read_premises(blanked(text[:start]) + text[start:])
    reader = _reader_of(text[start:])
    _check_words(text, reader)
    if reader not in ("dagitty", "dot", "networks", "graphml"):
        text = blanked(text[:start]) + text[start:]
    graph: CausalDiagram = _module(reader).read(text)
    return graph


def _reader_of(text: str) -> str:
    if re.match(_PLAIN_OPENING, text[:200]):  # most graphs, for which no other pattern is compiled
        return "dagitty"
    if re.search(r"\\(?:begin\{tikz|tikz\b|draw *\[)", text):
        raise InputError("this is a TikZ picture, which is not read: write its edges as X -> Y; X <-> Y")
    if re.match(r'\{\s*"[^"\n]*"\s*:', text):
        raise InputError("this is JSON, which is not read: save the graph as GraphML, DOT or text")
    for reader, opening in _OPENINGS.items():
        if re.match(opening, text):
            return reader
    return "tables" if _module("tables").recognizes(text) else "dagitty"


def _module(reader: str) -> ModuleType:
    return import_module(f"prover.reading.graphs.{reader}")


def _check_words(text: str, reader: str) -> None:
    """A parser's time goes with the words, however few nodes and edges they come to."""
    limit = MAX_MARKUP_WORDS if reader in _MARKUP else MAX_GRAPH_WORDS
    counted = f"{_WORD}|{_EMPTY_STATEMENT}" if reader in ("dot", "mermaid") else _WORD
    if len(text) > limit and re.subn(counted, "", text, count=limit + 1)[1] > limit:
        raise InputError(f"the graph's text has more words and brackets than the limit of {limit:,}")


def _from_object(graph: object) -> CausalDiagram:
    if not all(hasattr(graph, method) for method in ("is_directed", "number_of_edges")):
        raise InputError(
            "expected a graph's text, a Path, a DataFrame, a networkx graph or a prover.Graph,"
            f" not {type(graph).__name__}; for lists of edges, use prover.Graph.from_edges"
        )
    from prover.reading.graphs.networks import convert

    return convert(graph)
