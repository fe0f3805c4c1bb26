"""One variable's values, as numbers or as states, and the strata that several variables make."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prover.errors import InputError
from prover.limits import MAX_CATEGORIES

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
LARGEST = 1e50  # of a number, so that its powers stay finite
FEW_STATES = 20  # a column of numbers with more is continuous, to a model


class PositivityError(InputError):
    """The data lack a stratum that the formula needs."""

    def __init__(self, cause: str, advice: str = "") -> None:
        self.summary = f"positivity fails: {cause}"
        super().__init__(f"{self.summary}. {advice}" if advice else self.summary)


class Column:
    """`cells` holds numbers or, if there are `labels`, their positions; NaN where one is missing.

    `numbers` has the amount that each label stands for, if all stand for one, as yes and 01 do.
    With an `origin`, the cells are days since that time.
    """

    def __init__(
        self,
        name: str,
        cells: NDArray[Any],
        labels: list[str] | None = None,
        numbers: Floats | None = None,
        categorical: bool = False,
        origin: pd.Timestamp | None = None,
    ) -> None:
        self.name, self.labels, self.numbers, self.origin = name, labels, numbers, origin
        # pandas hashes no other byte order.
        self.cells = np.ascontiguousarray(cells, cells.dtype.newbyteorder("="))
        self.categorical = categorical or labels is not None
        self.unordered = False  # whether the data have shown its numbers to be codes

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Flags | Integers) -> Column:
        return self.holding(self.cells[rows])

    def holding(self, cells: NDArray[Any]) -> Column:
        return Column(self.name, cells, self.labels, self.numbers, self.categorical, self.origin)

    @cached_property
    def ordinary(self) -> bool:
        """A quick test that no cell is missing or huge."""
        return self.cells.dtype.kind != "f" or bool(np.abs(self._ends).max() <= LARGEST)

    @cached_property
    def missing(self) -> Flags | None:
        if self.ordinary:
            return None
        flags: Flags = np.isnan(self.cells)
        return flags if flags.any() else None

    @cached_property
    def _ends(self) -> tuple[float, float]:
        found = np.array([(self.cells[part].min(), self.cells[part].max()) for part in chunks(len(self))])
        return found.min(), found.max()

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest cell."""
        return self._ends if self.missing is None else (np.nanmin(self.cells), np.nanmax(self.cells))

    @cached_property
    def _coding(self) -> tuple[NDArray[Any], NDArray[Any]]:
        cells = self.cells
        if cells.dtype.kind in "iu" and self.ends == (0, 1):
            return cells.astype(np.uint8), np.arange(2)
        codes, states = pd.factorize(cells, sort=True)
        return codes.astype(np.min_scalar_type(len(states))), states

    @property
    def states(self) -> NDArray[Any]:
        """The distinct cells, in order."""
        return self._coding[1]

    @property
    def codes(self) -> NDArray[Any]:
        """Each row's position in `states`."""
        return self._coding[0]

    def has_at_most(self, states: int) -> bool:
        return self._first_states <= states and len(self.states) <= states

    @cached_property
    def _first_states(self) -> int:
        return len(np.unique(first := self.cells[: 4 * MAX_CATEGORIES])) - int(np.isnan(first).any())

    @property
    def continuous(self) -> bool:
        """Whether, as a treatment, it has too many values for each to be an arm."""
        return not (self.categorical or self.unordered or self.has_at_most(FEW_STATES))

    @property
    def discrete(self) -> bool:
        """Whether a model should give each state an effect of its own, rather than fit a curve."""
        return self.unordered or self._few

    @cached_property
    def _few(self) -> bool:
        if self.categorical and not self.has_at_most(min(MAX_CATEGORIES, max(FEW_STATES, len(self) // 3))):
            raise InputError(
                f"{self.name} has {len(self.states):,} different labels, such as "
                f"{self.spell(self.cells[0])!r}: too many for categories. If they stand for amounts "
                "or dates, write them as plain numbers"
            )
        return self.categorical or self.has_at_most(max(5, min(FEW_STATES, len(self) // 20)))

    @cached_property
    def binary(self) -> bool:
        return self.has_at_most(FEW_STATES) and bool(np.isin(self.amounts(self.states), (0, 1)).all())

    @property
    def numeric(self) -> bool:
        return self.labels is None or self.numbers is not None

    def lacking(self, rows: Integers, others: Integers) -> Flags | None:
        """Of a discrete column, the states that `others` have and `rows` do not, if there are any."""
        if not self.discrete:
            return None
        for some in (rows[:2000], rows):  # the first few usually settle it
            if (seen := np.bincount(self.codes[some], minlength=len(self.states)) > 0).all():
                return None
        flags: Flags = ~seen & (np.bincount(self.codes[others], minlength=len(self.states)) > 0)
        return flags if flags.any() else None

    def amounts(self, cells: NDArray[Any] | None = None) -> Floats:
        """The numbers that the cells stand for."""
        cells = self.cells if cells is None else cells
        if self.labels is None:
            return np.asarray(cells, dtype=float)
        if self.numbers is None:
            raise InputError(
                f"{self.name} holds labels ({self._listed()}), which have no mean: "
                + (
                    f"ask for a probability, as in P({self.name}={self.spell(self.states[0])} | ...)"
                    if self.has_at_most(FEW_STATES)
                    else "if they stand for amounts, write them as plain numbers"
                )
            )
        return self.numbers[cells.astype(np.intp)]

    @cached_property
    def calendar(self) -> dict[str, Floats]:
        """Of a column of times, where each lies in its day, its week and its month."""
        if self.origin is None:
            return {}
        times = self.origin + pd.TimedeltaIndex(np.rint(self.cells * 86_400).astype("timedelta64[s]"))
        parts = {"hour": times.hour + times.minute / 60, "weekday": times.day_of_week, "day": times.day}
        return {part: np.asarray(values, float) for part, values in parts.items()}

    def amount(self, cell: float) -> float:
        return float(self.amounts(np.array([cell]))[0])

    def cell(self, label: str) -> float:
        """The cell that a query's constant stands for, whether or not any row has it."""
        label = unicodedata.normalize("NFC", label)
        for key in (str, str.casefold):
            found = [at for at, own in enumerate(self.labels or ()) if key(own) == key(label)]
            if len(found) == 1:
                return found[0]
        try:
            amount = TRUTHS[label.lower()] if label.lower() in TRUTHS else float(label)
        except ValueError:
            raise self._absent(label) from None
        if self.labels is None:
            # Single precision, as Stata saves it, holds no exact 0.1.
            single = float(np.float32(amount)) if abs(amount) < 1e7 else amount
            return single if single != amount and (self.cells == single).any() else amount
        if self.numbers is None or (self.numbers == amount).sum() != 1:
            raise self._absent(label)
        return int((self.numbers == amount).argmax())

    def code(self, label: str) -> int:
        """The position in `states` of a query's constant, which some row must have."""
        if not len(found := np.flatnonzero(self.states == self.cell(label))):
            raise self._absent(label)
        return int(found[0])

    def check(self, label: str, is_treatment: bool) -> None:
        """A state that no row has is more likely a slip than a zero. A dose may lie between those seen."""
        if not (is_treatment and self.continuous):
            self.code(label)
        elif not self.ends[0] <= self.cell(label) <= self.ends[1]:
            low, high = map(self.spell, self.ends)
            raise PositivityError(f"{self.name} ranges from {low} to {high}, so {label} is unseen")

    def commonest(self) -> float:
        cell: float = pd.Series(self.cells).mode()[0]
        return cell

    def spell(self, cell: float) -> str:
        if self.labels is None:
            return str(cell) if isinstance(cell, int | np.integer) else f"{cell:.10g}"
        label = self.labels[int(cell)]
        return label if label.isprintable() else repr(label)

    def describe(self) -> str:
        """How it is taken, and its range."""
        if not self.has_at_most(MAX_CATEGORIES) or not (self.discrete or len(self.states) <= FEW_STATES):
            return f"amounts from {self.ends[0]:.6g} to {self.ends[1]:.6g}"
        kind = "amounts" if not self.discrete else "labels" if self.labels else "states"
        why = "; taken as codes, since their effects follow no curve" if self.unordered else ""
        return f"{len(self.states)} {kind}: {self._listed()}{why}"

    def _listed(self) -> str:
        shown = [self.spell(state)[:40] for state in self.states[:8]]
        if len(self.states) > 8:
            shown[6:] = "...", self.spell(self.states[-1])[:40]
        return ", ".join(shown)

    def _absent(self, label: str) -> InputError:
        return InputError(f"no row has {self.name}={label}: the values of {self.name} are {self._listed()}")


def chunks(size: int, length: int = 1 << 15) -> list[slice]:
    """Few enough rows at a time that what is made of them stays in the cache."""
    return [slice(start, start + length) for start in range(0, size, length)]


def add_multiple(total: Floats, factor: float, values: Floats) -> None:
    """In place, with no array in between."""
    for part in chunks(len(total)):
        total[part] += factor * values[part]


def add_product(total: Floats, one: Floats, other: Floats) -> None:
    for part in chunks(len(total)):
        total[part] += one[part] * other[part]


def strata(columns: Iterable[Column], rows: int) -> tuple[Integers, int]:
    """Each row's combination of states, numbered from 0 with no gaps, and how many there are."""
    codes, count = np.zeros(rows, np.intp), 1
    for column in columns:
        if count * len(column.states) > 1 << 24:
            codes, distinct = pd.factorize(codes, sort=True)
            count = len(distinct)
        codes *= len(column.states)
        codes += column.codes
        count *= len(column.states)
    if count > 1 << 24:
        codes, distinct = pd.factorize(codes, sort=True)
        return codes, len(distinct)
    occupied = np.bincount(codes, minlength=count) > 0
    return codes if occupied.all() else (occupied.cumsum() - 1)[codes], int(occupied.sum())
