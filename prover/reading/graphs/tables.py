"""Edge lists and adjacency matrices, as delimited text."""

import csv
import io
import re
from collections.abc import Iterator

from prover.graphs.diagram import CausalDiagram
from prover.reading.graphs.sketch import KIND_KEYS, SIGN, MisreadError, Sketch, yes_or_no

Row = tuple[list[str], int]  # its cells, and where it starts

# name and to are ggdag's; v and w are dagitty's.
_ENDS = [
    *(("from", "to"), ("source", "target"), ("parent", "child"), ("cause", "effect"), ("tail", "head")),
    *(("src", "dst"), ("name", "to"), ("v", "w")),
]
_DRAWING_COLUMNS = ("", "id", "edge id", "label", "color", "colour", "x", "y", "xend", "yend", "circular")
_SIZE_COLUMNS = ("weight", "beta", "coefficient")
_KINDS = {"": "->", "directed": "->", "bidirected": "<->", "undirected": "--"}
_MISSING = ("NA", "<NA>", "NaN", "nan", "None", "NULL", "N/A", "#N/A", "-")
_ARROW_AFTER_A_NAME = r'(?<=[\w}])(?<![,;\t"]o)(?:" )? *(?:<?-+>|<-|[→←↔])'  # and not a cell of its own
_ARROW_OR_MARK = r"->|<-|[\u2190-\u21ff\u2794-\u27ff]|--|[–—]|\\(?:to|gets|\w*arrow)|[{\[]"
_ARROW_CELL = r'(?<=[,;\t]) ?"?(?:<?-+>|<-|[→←↔])"?(?=[,;\t\n]|\Z)'
_FIRST_LINES = 10  # in which a header is sought
_ROWS_OF_CELLS = r"(?:.*+\n){0,3}?[^\n,;\t]*+[,;\t].*[^;\s][ \t]*\n\s*\S"
_SPACED_MATRIX = r'(?i)\s*(?:"[^"\n]*"|\S++)(?: ++(?:-?[\d.]++|true|false)){2,}+ *+(?:\n|\Z)'


def recognizes(text: str) -> bool:
    header, _, body = text.strip().partition("\n")
    words = set(re.findall(r"\w+", header.lower()))
    names_ends = all(not words.isdisjoint(side) for side in zip(*_ENDS, strict=True))
    if body and names_ends and re.fullmatch(r'[\w", \t;]*+', header):
        return not re.search(_ARROW_OR_MARK if header.endswith(";") else _ARROW_AFTER_A_NAME, body)
    if not body and re.fullmatch(r'(?:"")?[,;]\s*[\w"][^>]*', header):  # a matrix with no rows
        return True
    # As plain syntax, a header would be nodes, and an arrow in the last column would join two rows.
    if _edge_header(text) or re.search(r"[,;] ?<?->\n", text):
        return not re.search(_ARROW_OR_MARK, re.sub(_ARROW_CELL, "", text))
    has_rows = re.match(_ROWS_OF_CELLS, text) or re.match(_SPACED_MATRIX, body)
    return bool(has_rows and not re.search(_ARROW_OR_MARK, text))


def read(text: str) -> CausalDiagram:
    (header, offset), *body = [*_rows(text)] or [([], 0)]
    width = max((index + 1 for index, cell in enumerate(header) if cell), default=0)
    if width < len(header):  # a spreadsheet ends each row with its empty columns
        header, body = header[:width], [(row if any(row[width:]) else row[:width], at) for row, at in body]
    keys = [cell.lower() for cell in header]
    if _has_row_names(header, body):
        header, keys = ["", *header], ["", *keys]
    if width == 1 and any(cells[1:] for cells, _ in body):
        raise MisreadError("a table starts with its header: if this row is a title, remove it", offset)
    for cells, start in body:
        if len(cells) != len(header):
            raise MisreadError(f"this row has {len(cells)} cells, and the first has {len(header)}", start)
    named = len(header) > 2 and not _is_number(header[0])  # a number in the corner is an entry
    if named and sorted(header[1:]) == sorted(cells[0] for cells, _ in body):
        if (corner := re.split(r"\W", keys[0])[0]) in {head for _, head in _ENDS}:
            raise MisreadError(f"its rows are headed {corner}, but arrows go from rows: transpose it", offset)
        return _matrix(header[1:], body).finish()
    if ends := _ends(keys):
        return _edge_list((keys, offset), ends, body).finish()
    if named and not header[0]:
        _refuse_unmatched(header[1:], body, offset)
    if len(header) == 2 and not all(_is_number(cell) for cells, _ in body for cell in cells):
        raise MisreadError(
            "if this is an edge list, say which way its arrows go: put from,to above it", offset
        )
    raise MisreadError(
        "this looks like a table of data, and not a graph. An edge list has the columns from and to;"
        " an adjacency matrix has the same names along its top and down its side",
        offset,
    )


def _ends(keys: list[str]) -> tuple[str, str] | None:
    """The columns for an edge's ends, if this is the header of an edge list."""
    return next((ends for ends in _ENDS if {*ends} <= {*keys} and (ends[0] != "v" or "e" in keys)), None)


def _edge_header(text: str) -> str | None:
    """The line that heads an edge list, even below a title."""
    lines = text.lstrip().lower().split("\n", _FIRST_LINES)[:_FIRST_LINES]
    return next((line for line in lines if _ends(re.split("[,;\t]", line.replace('"', "")))), None)


def _refuse_unmatched(names: list[str], body: list[Row], offset: int) -> None:
    """Where some rows are named as columns are, a matrix was meant."""
    top, side = set(names), {cells[0]: start for cells, start in body}
    if top.isdisjoint(side):
        return
    for name, start in side.items():
        if name not in top:
            raise MisreadError(f"no column of the matrix is spelled as this row is, {name!r}", start)
    for name in names:
        if name not in side:
            raise MisreadError(f"the matrix has no row for its column {name!r}", offset)


def _rows(text: str) -> Iterator[Row]:
    first = _edge_header(text) or text.lstrip().partition("\n")[0]
    separator = max(",\t;", key=first.count) if any(map(first.count, ",\t;")) else " "
    stream, offset = io.StringIO(text), 0
    try:
        for row in csv.reader(iter(stream.readline, ""), delimiter=separator, skipinitialspace=True):
            if any(cells := [cell.strip() for cell in row if cell or separator != " "]):
                yield cells, offset
            offset = stream.tell()
    except csv.Error as error:
        raise MisreadError(f"this row cannot be read: {error}", offset) from None


def _has_row_names(header: list[str], body: list[Row]) -> bool:
    """R gives them no heading. Other rows that are one cell too long, as with a weight, have none."""
    if {len(cells) for cells, _ in body} != {len(header) + 1}:
        return False
    first = [cells[0] for cells, _ in body]
    counted = any(first == list(map(str, range(n, n + len(body)))) for n in (0, 1))
    return sorted(first) == sorted(header) or (counted and not all(_is_number(c[-1]) for c, _ in body))


def _edge_list(header: Row, ends: tuple[str, str], body: list[Row]) -> Sketch:
    keys, offset = header
    known = {*ends, *KIND_KEYS, *_DRAWING_COLUMNS, *_SIZE_COLUMNS}
    for key in keys:
        if key not in known or (key and keys.count(key) > 1):
            raise MisreadError(f"it is not known what the column {key} says of an edge: leave it out", offset)
    sketch = Sketch()
    for cells, start in body:
        if [cell.lower() for cell in cells] == keys:
            continue  # as where two files are joined
        row = dict(zip(keys, cells, strict=True))
        # With one empty cell, pandas writes a whole column of integers as 1.0, 2.0.
        tail, head = (re.sub(r"^(\d+)\.0$", r"\1", row[end]) for end in ends)
        if head == "NA" and ends[0] == "name":
            head = ""
        if not tail or tail in _MISSING or head in _MISSING:
            raise MisreadError("an end of this edge is missing; a lone node has an empty second end", start)
        sketch.nodes[tail] = None
        if not head:
            continue
        sketch.nodes[head] = None
        sign = _sign(row, start)
        if any(_is_zero(row.get(key, "")) for key in _SIZE_COLUMNS):
            raise MisreadError("an edge of weight 0 may mean no edge: remove the row, or the column", start)
        sketch.arrow([tail], sign, [head], start, row.get("label"))
    if not (sketch.directed or sketch.bidirected):
        raise MisreadError("the edge list has no edge", offset)
    for name in sketch.nodes:
        if (parts := re.split(r"\s*[,;|+]\s*", name))[1:] and not sketch.nodes.keys().isdisjoint(parts):
            raise MisreadError(f"{name} looks like several nodes: give each edge a row of its own")
    return sketch


def _sign(row: dict[str, str], start: int) -> str:
    """The edge's arrow. Its label counts only if that is a kind of edge."""
    kinds = {row[key].lower() for key in KIND_KEYS if row.get(key)}
    if (label := row.get("label", "").lower()) and SIGN.fullmatch(_KINDS.get(label, label)):
        kinds.add(label)
    kind, *others = kinds or {""}
    if others or not SIGN.fullmatch(sign := _KINDS.get(kind, kind)):
        raise MisreadError("expected one kind of edge: ->, <-, <->, directed or bidirected", start)
    return sign


def _matrix(names: list[str], body: list[Row]) -> Sketch:
    """An arrow goes from a row to a column."""
    sketch = Sketch()
    sketch.nodes = dict.fromkeys(names)
    if len(sketch.nodes) < len(names):
        raise MisreadError("two rows of the matrix have one name")
    arrows = set()
    for (tail, *cells), start in body:
        for head, cell in zip(names, cells, strict=True):
            if (present := yes_or_no(str(float(cell)) if _is_number(cell) else cell or "0")) is None:
                raise MisreadError(
                    f"the entry from {tail} to {head} is {cell}. Tools disagree on what other entries than"
                    " 0 and 1 mean, and on which way their arrows go",
                    start,
                )
            if present:
                if (head, tail) in arrows:
                    raise MisreadError(
                        f"{tail} and {head} are joined both ways, which may be a hidden common cause, a cycle"
                        " or a class of graphs: write the graph with arrows",
                        start,
                    )
                arrows.add((tail, head))
                sketch.join([tail], [head])
    return sketch


def _is_zero(cell: str) -> bool:
    number = cell.replace(",", ".")  # a decimal comma
    return float(number) == 0 if _is_number(number) else cell.lower() == "false"


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
