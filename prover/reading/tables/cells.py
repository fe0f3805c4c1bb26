"""What a column's cells mean: numbers, however they are spelled, or labels, or nothing."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from string import ascii_lowercase

import numpy as np
import pandas as pd
from pandas.api import types

from prover.errors import InputError
from prover.estimation.columns import FEW_STATES, LARGEST, TRUTHS, Column, Floats
from prover.limits import MAX_CATEGORIES
from prover.reading.tables.frames import MISSING, SAMPLED_ROWS, DataTable
from prover.reading.tables.numerals import GROUPING, NUMERAL, beyond_doubt, decimal_marks, in_ascii, number

_MISSING_NUMBER = frozenset({"none", "missing", "-", "--", "–", "—"})  # these can also be real labels
_MISSING_NUMBER |= {f".{letter}" for letter in ascii_lowercase}  # Stata's and SAS's
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)")
_BAND = re.compile(r"[<>≤≥]=? ?[\d.,]+|[\d.,]+ ?(\+|or more|(-|–|to) ?[\d.,]+)")  # 3+, <5, 10-19
_NO_ANSWER = re.compile(r"-9+|-?9+[789]")
_OF_ITS_KIND = re.compile(r"-[78]|-?(?:([6-9])\1*|9+[5-8])")  # as surveys have 777 beside 999
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?", re.ASCII)


def read_column(table: DataTable, name: str, categorical: bool = False, decimal: str | None = None) -> Column:
    series = table.cells.iloc[:, table.positions[name]]
    if isinstance(series.dtype, pd.CategoricalDtype):
        categorical = True
    if types.is_bool_dtype(series.dtype) and not series.hasnans:
        column = Column(name, series.to_numpy(bool).astype(np.int8), ["False", "True"], np.arange(2.0))
    elif types.is_integer_dtype(series.dtype) and series.gt(2**53).any():
        column = _Text(table, name, series).column(categorical, decimal)  # as floats, two could become one
    elif isinstance(series.dtype, np.dtype) and series.dtype.kind in "iu":
        column = Column(name, series.to_numpy(), categorical=categorical)
    elif types.is_float_dtype(series.dtype) or types.is_integer_dtype(series.dtype):
        column = Column(name, series.to_numpy(float, na_value=np.nan), categorical=categorical)
    elif types.is_datetime64_any_dtype(series.dtype) or types.is_timedelta64_dtype(series.dtype):
        origin = None if types.is_timedelta64_dtype(series.dtype) else series.min()
        column = Column(name, _days(series), categorical=categorical, origin=origin)
    elif not categorical and (amounts := _many_numbers(series, decimal)) is not None:
        column = Column(name, amounts)
    else:
        column = _Text(table, name, series).column(categorical, decimal)
    coded = {str(label).strip(): code for label, code in table.numbers.get(series.name, {}).items()}
    if column.labels and column.numbers is None and {*column.labels} <= {*coded}:
        column.numbers = np.array([coded[label] for label in column.labels], float)
    if not column.ordinary and (huge := np.abs(column.cells) > LARGEST).any():
        raise table.error(int(huge.argmax()), f"{name} is infinite, or past the limit of {LARGEST:g}")
    if column.missing is not None and column.missing.all():
        raise InputError(
            f"the column {name} has no values; if {name} was not measured, mark it latent",
            source=table.source,
        )
    return column


def doubts(column: Column) -> Iterator[str]:
    """What may be a slip of the pen, or a code for no answer."""
    seen: dict[str, str] = {}
    for label in column.labels or ():  # they may also be two states, as AA and Aa are
        key = re.sub(r"[\s_]|(?<!\d)\.|\.$", "", unicodedata.normalize("NFKC", label).casefold())
        key = f"{TRUTHS[key]:g}" if key in TRUTHS else key
        if seen.setdefault(key, label) != label:
            yield f"{column.name} has the labels {seen[key]!r} and {label!r}, which count as two states."
            return
    if column.categorical or column.has_at_most(2):
        return
    few = column.has_at_most(MAX_CATEGORIES)
    for far in map(float, reversed(column.ends)):
        nines = _NO_ANSWER.fullmatch(f"{far:g}")
        if few or nines:
            values = (column.states if few else column.cells) * 1.0
            rest = values[values != far]
            for _ in range(2 if nines or far == 9 else 0):
                code = f"{rest.max(initial=0) if far > 0 else rest.min(initial=0):g}"
                if _OF_ITS_KIND.fullmatch(code) and len(code) == len(f"{far:g}"):
                    rest = rest[rest != float(code)]
            if len(rest) < 2 or not (span := np.ptp(rest)):
                continue
            if np.abs(rest - far).min() > (0.5 if nines else 3) * span or (nines and far < 0 <= rest.min()):
                yield (
                    f"Is {column.name}={far:g} a code for no answer? The other values run from "
                    f"{rest.min():g} to {rest.max():g}. It is taken as it stands, in "
                    f"{np.count_nonzero(column.cells == far):,} of the rows."
                )


def _days(times: pd.Series) -> Floats:
    """The length of each duration, or the time from the first date to each."""
    durations = times if types.is_timedelta64_dtype(times.dtype) else times - times.min()
    days: Floats = (durations / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    return days


def _many_numbers(series: pd.Series, decimal: str | None) -> Floats | None:
    """The quick way, for many different numbers with no doubt about the decimal mark."""
    head = series[:SAMPLED_ROWS].dropna().astype(str).unique()
    if len(head) <= MAX_CATEGORIES or types.infer_dtype(series) != "string":
        return None
    if len(marks := {decimal} if decimal else decimal_marks(head)) != 1:
        return None
    numeric = series.str.fullmatch(NUMERAL[mark := marks.pop()].pattern, na=False)
    if not MISSING.issuperset(series[~numeric].dropna().str.lower().unique()):
        return None
    for sign in GROUPING[mark]:
        series = series.str.replace(sign, "")
    if mark == ",":
        series = series.str.replace(",", ".")
    amounts: Floats = series.where(numeric).astype(float).to_numpy()
    return amounts


class _Text:
    """A column's distinct cells. Each is known by its code, and an empty one has -1."""

    def __init__(self, table: DataTable, name: str, series: pd.Series) -> None:
        try:
            self.codes, distinct = pd.factorize(series)
        except TypeError:
            raise InputError(f"the cells of {name} must be numbers or text", source=table.source) from None
        texts = (unicodedata.normalize("NFC", str(beyond_doubt(cell))).strip() for cell in distinct.tolist())
        self.texts = {code: text for code, text in enumerate(texts) if text.lower() not in MISSING}
        self.table, self.name, self.count = table, name, len(distinct)

    def column(self, categorical: bool, decimal: str | None) -> Column:
        texts = self.texts
        if len(texts) > FEW_STATES and not categorical and all(map(_DATE.fullmatch, texts.values())):
            dates = pd.to_datetime(pd.Series([*texts.values()], [*texts]), format="ISO8601", errors="coerce")
            if dates.hasnans:
                raise self._error(dates.isna().idxmax(), "which is no date")
            days = dict(zip(texts, _days(dates).tolist(), strict=True))
            return Column(self.name, self._cells(days), origin=dates.min())
        spelled = {code: in_ascii(text) for code, text in texts.items()}
        readings = {mark: {c for c in texts if NUMERAL[mark].fullmatch(spelled[c])} for mark in NUMERAL}
        numeric = readings["."] | readings[","]
        words = [code for code in texts if code not in numeric]
        for code in words:
            if _SPREADSHEET_ERROR.fullmatch(texts[code]):
                raise self._error(code, "a spreadsheet's error: correct it, or empty the cell")
        strays = [code for code in words if texts[code].lower() not in _MISSING_NUMBER]
        if numeric and not strays and not (categorical and words):
            mark = decimal or self._decimal_mark(readings, spelled)
            if unreadable := numeric - readings[mark]:
                raise self._error(min(unreadable), f"but the decimal mark of this column is {mark!r}")
            return self._numbers({code: number(spelled[code], mark) for code in numeric}, categorical)
        banded = len(texts) <= FEW_STATES and all(_BAND.fullmatch(texts[code]) for code in strays)
        if numeric and not (categorical or banded) and np.isin(self.codes, list(numeric)).mean() >= 0.1:
            remedy = f"correct it or, if they are labels, declare {self.name} categorical"
            raise self._error(strays[0], f"while other cells are numbers: {remedy}")
        if not all(text.lower() in TRUTHS for text in texts.values()):
            return self._labels(texts, None)
        first: dict[float, str] = {}  # the first spelling of yes, and of no
        labels = {code: first.setdefault(TRUTHS[text.lower()], text) for code, text in texts.items()}
        return self._labels(labels, {label: amount for amount, label in first.items()})

    def _decimal_mark(self, readings: dict[str, set[int]], spelled: dict[int, str]) -> str:
        """By the column's own cells, or else by the other columns'. `readings` has those that each fits."""
        if readings["."] != readings[","]:
            return max(readings, key=lambda mark: len(readings[mark]))
        doubtful = [code for code in readings["."] if "." in spelled[code] or "," in spelled[code]]
        if doubtful and len(self.table.marks) == 1:
            return min(self.table.marks)
        if doubtful and (
            self.table.marks or self.table.separator == ";" or any("," in spelled[code] for code in doubtful)
        ):
            why = "which may have a decimal mark or a thousands mark: say which with the decimal option"
            raise self._error(min(doubtful), why)
        return "."

    def _numbers(self, amounts: dict[int, float], categorical: bool) -> Column:
        """Two spellings of one number, as 01 and 1, may be two codes. Two states are right either way."""
        texts = {code: self.texts[code] for code in amounts}
        spellings = {t if categorical else re.sub(r"^\+|[.,]0*$", "", in_ascii(t)) for t in texts.values()}
        few = categorical or len(spellings) <= min(MAX_CATEGORIES, len(self.codes) // 10)
        if not few or len(spellings) == len({*amounts.values()}):
            return Column(self.name, self._cells(amounts), categorical=categorical)
        return self._labels(texts, {texts[code]: amount for code, amount in amounts.items()})

    def _labels(self, texts: dict[int, str], numbers: dict[str, float] | None) -> Column:
        order = {label: position for position, label in enumerate(sorted(set(texts.values())))}
        cells = self._cells({code: order[text] for code, text in texts.items()})
        return Column(
            self.name, cells, list(order), np.array([numbers[label] for label in order]) if numbers else None
        )

    def _cells(self, values: Mapping[int, float]) -> Floats:
        """Each row's, or NaN where its code has none."""
        by_code = np.full(self.count + 1, np.nan)
        by_code[list(values)] = list(values.values())
        cells: Floats = by_code[self.codes]
        return cells

    def _error(self, code: int, why: str) -> InputError:
        row = int((self.codes == code).argmax())
        return self.table.error(row, f"{self.name} is {self.texts[code][:60]!r}, {why}")
