"""What a model misses where covariates act together: a region with sharp sides, or a slope for each state.

A chi-square on each pair's grid shows where to look. A region is a product of logistic sides, each a plane or
a conic, fitted by least squares. Its boundary converges far faster than the staircase of a tree, whose error
would outlast the standard error.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csc_array
from scipy.special import chdtrc, chdtri, expit

from prover.estimation.columns import Floats, Integers
from prover.estimation.glm import Glm

Monomial: TypeAlias = tuple[int, ...]  # a product of features
Side: TypeAlias = dict[Monomial, float]  # a polynomial, which is positive inside

_CUTS, _ANGLES, _STEEPNESS = 48, 12, 8.0  # of the search for a first boundary
_MOST_GRIDS, _MOST_SIDES, _MOST_MOVES, _MOST_STEPS = 2, 4, 8, 20
_FEWEST_ROWS = 20  # on either side of a boundary


class Variable(NamedTuple):
    """One feature, or the indicators of a discrete column."""

    features: tuple[int, ...]
    discrete: bool


def membership(inputs: Floats, sides: Sequence[Side]) -> Floats:
    values = np.ones(inputs.shape[1])
    for side in sides:
        values *= expit(_polynomial(inputs, side))
    return values


class Misfit:
    """One row of a fit's residuals. The gain of further terms is their score statistic."""

    def __init__(
        self, fit: Glm, row: int, inputs: Floats, variables: Sequence[Variable], clusters: Integers | None
    ) -> None:
        self.fit, self.inputs, self.variables, self.clusters = fit, inputs, variables, clusters
        self.target, self.variances = fit.target[row], fit.variances(row)
        scores = fit.weighted(fit.residuals[row])
        self.scores = scores * np.sqrt(self.variances.sum() / (scores @ scores))
        self.axes: list[Monomial] = [each.features for each in variables if len(each.features) == 1]
        self.log_rows = float(np.log(len(scores)))

    def repair(self, room: int, caution: float) -> tuple[list[Monomial], list[Side]]:
        """The products, or else the region, whose gain is furthest above `caution` times chance's."""
        best: tuple[float, list[Monomial], list[Side]] = 0, [], []
        for grid, inflation in self._suspects():
            for block in (block for block in _blocks(grid) if len(block) <= room):
                score, information = self._moments(_monomials(self.inputs, block))
                gain = float(score @ np.linalg.pinv(information, 1e-9, hermitian=True) @ score)
                if (excess := gain / inflation - chdtri(len(block), 1e-4 / len(self.variables))) > best[0]:
                    best = excess, block, []
            curved = sorted(each.features[0] for each in grid if not each.discrete)
            for seed in self._seeds(grid, curved):
                gain, sides = self.grown(seed, curved)
                if (
                    excess := gain / max(inflation, self._inflation(sides)) - caution * self._cost(sides)
                ) > best[0]:
                    best = excess, [], sides
        return best[1:]

    def _suspects(self) -> Iterator[tuple[tuple[Variable, ...], float]]:
        """The grids whose cells differ most, and by how much clusters raise their variance.

        A grid has two variables, or one, or else it bins the linear index.
        """
        rows, floor = len(self.scores), self.variances.mean()
        bins = int(np.clip((rows / 40) ** 0.5, 3, 8))
        fine: dict[tuple[Variable, ...], Integers] = {}
        coarse: dict[Variable, Integers] = {}
        if len(self.axes) > 2:
            fine[()] = _binned(_polynomial(self.inputs, self._index), 4 * bins)[0]
        for each in self.variables:
            values = np.arange(1.0, len(each.features) + 1) @ self.inputs[1 + np.array(each.features)]
            if not each.discrete:
                fine[each,] = _binned(values, 4 * bins)[0]
            coarse[each] = values.astype(np.intp) if each.discrete else fine[each,] >> 2

        def cells(grid: tuple[Variable, ...]) -> Integers:
            if len(grid) < 2:
                return fine[grid]
            one, other = sorted(grid, key=lambda each: len(each.features))
            if len(other.features) < bins:
                return coarse[one] * bins + coarse[other]
            few = coarse[one] if one.discrete else coarse[one] * 3 // bins
            return few * (len(other.features) + 1) + coarse[other]

        def test(grid: tuple[Variable, ...], inflation: float = 1) -> tuple[float, float]:
            """The p-value and, for where that is 0, how far the chi-square falls short of its mean."""
            codes = cells(grid)
            sums, sizes = np.bincount(codes, self.scores), np.bincount(codes, self.variances)
            freedom = max(1, int(np.count_nonzero(sizes)) - 1 - sum(len(each.features) for each in grid))
            gain = sums @ (sums / (sizes + floor)) / inflation
            return chdtrc(freedom, gain), freedom - gain

        grids = [*fine, *combinations(self.variables, 2)]
        # Small samples need a lax test, and can afford the search.
        level = min(0.5, (1000 / rows) ** 2) / max(1, len(grids)) ** 0.5
        for grid in sorted(grids, key=test)[:_MOST_GRIDS]:
            inflation = 1.0
            if self.clusters is not None:
                _, units = np.unique(cells(grid) + 1j * self.clusters, return_inverse=True)
                inflation = max(1, np.square(np.bincount(units, self.scores)).sum() / self.variances.sum())
            if test(grid, inflation)[0] < level:
                yield grid, inflation

    def _seeds(self, grid: tuple[Variable, ...], curved: Sequence[int]) -> Iterator[list[Side]]:
        """The best band at any angle, the best corner, and the best contour of a fitted surface."""
        axes: list[Monomial] = [each.features for each in grid if each.features in self.axes]
        directions = [{axis: 1.0} for axis in axes] if grid else [self._index]
        if len(axes) == 2:
            turns = np.exp(1j * np.pi * np.delete(np.arange(_ANGLES), [0, _ANGLES // 2]) / _ANGLES)
            directions += [{axes[0]: turn.real, axes[1]: turn.imag} for turn in turns]
            cuts = _binned(self.inputs[1 + axes[0][0]], 6)[1]
            halves = [[{axes[0]: k, (): -k * cut}] for cut in cuts for k in (-_STEEPNESS, _STEEPNESS)]
            yield self._narrowed(halves, [{axes[1]: 1.0}])
        yield self._narrowed([[]], directions)
        if len(grid) == 2:
            linear = [(index,) for each in grid for index in each.features]
            squares = combinations_with_replacement(curved, 2) if len(curved) == 2 else ()
            yield self._narrowed([[]], [self._fitted([*linear, *squares])])

    def _narrowed(self, regions: list[list[Side]], directions: list[Side]) -> list[Side]:
        """The best part of any of these regions that one or two cuts across any of these directions make."""
        best, found, rows = 0.0, list[Side](), len(self.scores)
        insides = [membership(self.inputs, sides) for sides in regions]
        for direction in directions:
            codes, cuts = _binned(values := _polynomial(self.inputs, direction), _CUTS)
            for sides, inside in zip(regions, insides, strict=True):
                cells = csc_array((inside, codes + 1, np.arange(rows + 1)), (len(cuts) + 2, rows))
                sums = [
                    (cells @ each).cumsum() for each in (self.inputs[0], self.scores, inside * self.variances)
                ]
                count, score, variance = (each - each[:, None] for each in sums)
                parts = (cells @ self._projector).cumsum(axis=0)
                lengths = np.square(parts).sum(axis=1)
                variance -= lengths + lengths[:, None] - 2 * parts @ parts.T
                gains = (count >= _FEWEST_ROWS) * score**2 / np.maximum(variance, self.variances.mean())
                gains[1:, :-1] -= self.log_rows  # for the second cut
                gains[0, -1] = 0
                if gains.max() > best:
                    best, ends = (
                        gains.max(),
                        np.r_[-np.inf, cuts, np.inf][[*divmod(gains.argmax(), len(gains))]],
                    )
                    steepness = _STEEPNESS / min(values.std(), ends[1] - ends[0])
                    found = sides + [
                        {term: k * slope for term, slope in direction.items()} | {(): -k * end}
                        for k, end in zip((steepness, -steepness), ends, strict=True)
                        if np.isfinite(end)
                    ]
        return found

    def grown(self, sides: list[Side], curved: Sequence[int]) -> tuple[float, list[Side]]:
        """Bend a side, or add or drop one, while that gains well more than it costs."""
        terms = [*self.axes, *((index,) for index in curved), *combinations_with_replacement(curved, 2)]
        gain, sides = self._refined(sides)
        for _ in range(_MOST_MOVES if gain > 3 * self.log_rows else 0):
            moves = [self._bent(sides, terms)]
            if len(sides) < _MOST_SIDES:
                outside = [[{term: -slope for term, slope in sides[0].items()}]] * (len(sides) == 1)
                moves.append(self._narrowed([sides, *outside], [{axis: 1.0} for axis in self.axes]))
            moves += [[*fewer] for fewer in combinations(sides, len(sides) - 1)]
            refined = [self._refined(move) for move in moves if move]
            better = max(refined, key=lambda each: each[0] - 2 * self._cost(each[1]))
            if better[0] - gain <= 2 * (self._cost(better[1]) - self._cost(sides)):
                break
            gain, sides = better
        return gain, sides

    def _bent(self, sides: list[Side], terms: list[Monomial]) -> list[Side]:
        """With the one further term, in one side, that has the best score."""
        wider = [dict.fromkeys(terms, 0.0) | side for side in sides]
        places = [(at, term) for at, side in enumerate(wider) for term in side]
        own = np.array([True, *(term in sides[at] for at, term in places)])
        score, information = self._moments(self._slopes(wider))
        shares = information[:, own] @ np.linalg.pinv(information[own][:, own], 1e-9, hermitian=True)
        left = np.maximum(np.diag(information - shares @ information[own]), 1e-6 * np.diag(information))
        at, term = places[np.argmax((~own * (score - shares @ score[own]) ** 2 / (left + 1e-12))[1:])]
        return [*sides[:at], {term: 0.0} | sides[at], *sides[at + 1 :]]

    def _refined(self, sides: list[Side]) -> tuple[float, list[Side]]:
        """By Levenberg and Marquardt's method."""
        best, damping, trial = 0.0, 1e-3, sides
        for _ in range(_MOST_STEPS if sides else 0):
            new = self._moments(slopes := self._slopes(trial))
            is_wide = _FEWEST_ROWS <= slopes[0].sum() <= len(self.scores) - _FEWEST_ROWS
            gain = is_wide * new[0][0] ** 2 / max(new[1][0, 0], self.variances.mean())
            if gain > best:
                (score, information), sides, damping = new, trial, damping / 5
            else:
                damping = max(10 * damping, 0.01)
            best, last = max(best, gain), best
            if best < 1 or abs(gain - last) < 0.1:
                break
            height = score[0] / max(information[0, 0], self.variances.mean())
            damped = information + np.diag(damping * np.abs(np.diag(information)) + 1e-9)
            steps = iter(np.linalg.solve(damped, score / height - information[0])[1:])
            trial = [{term: slope + next(steps) for term, slope in side.items()} for side in sides]
        return best, sides

    def _slopes(self, sides: list[Side]) -> Floats:
        """The region's membership, and its slopes in each coefficient."""
        terms = [_monomials(self.inputs, [*side]) for side in sides]
        shares = [expit(np.array([*side.values()]) @ own) for side, own in zip(sides, terms, strict=True)]
        inside = np.prod(shares, axis=0)
        return np.vstack([inside, *(own * (inside * (1 - s)) for own, s in zip(terms, shares, strict=True))])

    def _moments(self, terms: Floats) -> tuple[Floats, Floats]:
        """The scores of some terms, and their information beyond the model's own."""
        parts = terms @ self._projector
        return terms @ self.scores, (terms * self.variances) @ terms.T - parts @ parts.T

    def _inflation(self, sides: list[Side]) -> float:
        """Of a region's variance, by clusters and by uneven noise."""
        inside = membership(self.inputs, sides)
        inside -= self._projector @ (inside @ self._projector) / np.maximum(self.variances, 1e-300)
        parts = inside * self.scores
        parts = parts if self.clusters is None else np.bincount(self.clusters, parts)
        return float(parts @ parts / (inside**2 @ self.variances + 1e-300))

    def _cost(self, sides: list[Side]) -> float:
        """What a search so wide can gain by chance."""
        return float(
            2 * self.log_rows + 4 * np.log(len(self.variables) or 1) + 4 * sum(len(s) - 0.5 for s in sides)
        )

    def _fitted(self, terms: list[Monomial]) -> Side:
        values = _monomials(self.inputs, [(), *terms])
        slopes = np.linalg.pinv(values @ values.T, 1e-9, hermitian=True) @ (values @ self.target)
        return dict(zip(terms, slopes[1:], strict=True))

    @cached_property
    def _index(self) -> Side:
        slopes = self._fitted(self.axes)
        return {
            axis: slope for axis, slope in slopes.items() if abs(slope) >= max(map(abs, slopes.values())) / 5
        }

    @cached_property
    def _projector(self) -> Floats:
        """Gives a term's coordinates in an orthonormal basis of the model."""
        weighted = self.fit.design * self.variances
        amounts, directions = np.linalg.eigh(weighted @ self.fit.design.T)
        kept = amounts > 1e-12 * amounts[-1]
        return np.asarray(weighted.T @ (directions[:, kept] / np.sqrt(amounts[kept])))


def _blocks(grid: tuple[Variable, ...]) -> Iterator[list[Monomial]]:
    """A discrete variable's products with another, each state of which may be too faint to pass alone."""
    if len(grid) == 2 and any(each.discrete for each in grid):
        one, states = sorted(grid, key=lambda each: each.discrete)
        for power in (1,) if one.discrete else (1, 2, 3):
            yield [(state, *[own] * power) for state in states.features for own in one.features]


def _monomials(inputs: Floats, terms: Sequence[Monomial]) -> Floats:
    values = np.ones((len(terms), inputs.shape[1]))
    for line, term in zip(values, terms, strict=True):
        for index in term:
            line *= inputs[1 + index]
    return values


def _polynomial(inputs: Floats, side: Side) -> Floats:
    return np.asarray(np.array([*side.values()]) @ _monomials(inputs, [*side]))


def _binned(values: Floats, count: int) -> tuple[Integers, Floats]:
    """About equally filled bins, and the cuts between them."""
    some = np.sort(values[:: len(values) // 1000 | 1])
    marks = np.unique(some[((np.arange(count) + 0.5) * len(some) / count).astype(int)])
    cuts = (marks[1:] + marks[:-1]) / 2
    return (values > cuts[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp), cuts
