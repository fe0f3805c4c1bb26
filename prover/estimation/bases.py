"""The terms of the default models: main effects, and the curves and interactions that the data call for."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from prover.errors import InputError
from prover.estimation.columns import Column, Floats, Integers
from prover.estimation.glm import Glm
from prover.estimation.regions import Misfit, Side, Variable, membership
from prover.estimation.sample import Sample
from prover.limits import MAX_DESIGN_CELLS, MAX_MODEL_COLUMNS
from prover.threads import one_thread

_SAMPLE, _WIDER_SAMPLE = 10_000, 100_000  # rows that terms are chosen on, and that regions are fitted on
_MOST_CURVED = 24  # features that may get further terms: those with the strongest main effects
_MOST_CROSSED = 14
_SCORES = np.linspace(-3, 3, 25)
_KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_JUMPS, _MOST_WAVES, _MOST_REPAIRS = 3, 8, 8
_AGAIN = 0.6  # of the evidence for a first region, once that has shown the model wrong
_MOST_BINS, _PADDING, _FEWEST_CYCLES = 8192, 8, 2  # of a periodogram
_HEAP = 0.15  # the share of rows at one end of a range that earns that value its own term


class Feature(NamedTuple):
    """A standardized column; with a `state`, its indicator; with `quantiles`, its normal score."""

    name: str
    centre: float = 0.0
    scale: float = 1.0
    state: float | None = None
    quantiles: Floats | None = None
    heap: bool = False  # the state is an end of a range, which many rows share
    part: str = ""  # of the calendar, in place of the time itself

    def describe(self) -> str:
        if self.state is None:
            return self.name if self.quantiles is None else f"curve({self.name})"
        return f"I({self.name} == {self.state:.6g})" if self.heap else f"C({self.name})"


class Extra(NamedTuple):
    """The product of some features. With a `knot`, the part of one feature above it, or a `step` there.

    With a `wave`, the cosine of one feature at that frequency and phase. With `sides`, a region.
    """

    features: tuple[int, ...]
    knot: float | None = None
    step: bool = False
    wave: tuple[float, float] | None = None
    sides: Sequence[Side] = ()


class Basis:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.features: list[Feature] = []
        self.views: list[Feature] = []  # numbered after the features; only `_repair` gives them terms
        for column in columns:
            calendar = column.holding(_thinned(column.cells)).calendar if column.origin else {}
            for part, values in calendar.items():
                if scale := values.std():
                    self.views.append(Feature(column.name, values.mean(), scale, part=part))
            if column.discrete:
                states = np.delete(column.states, np.bincount(column.codes).argmax())
                self.features += [Feature(column.name, state=state) for state in states]
                if len(states) > 1 and not column.categorical:  # an age may be taken as codes
                    self.views.append(Feature(column.name, column.states.mean(), column.states.std()))
            else:
                sample = _thinned(column.amounts())
                scale = sample.std() or column.amounts().std()
                self.features.append(Feature(column.name, sample.mean(), scale))
                # No dose at all need not lie on the curve of the doses.
                for end in (sample.min(), sample.max()):
                    if _HEAP < np.mean(sample == end) < 1:
                        self.features.append(Feature(column.name, state=end, heap=True))
                # Incomes and the like tend to act through their logarithms, and their powers run wild.
                if np.mean(np.square(np.square((sample - sample.mean()) / scale))) > 6:
                    self.features.append(Feature(column.name, quantiles=np.quantile(sample, ndtr(_SCORES))))

    def main_effects(self, columns: Mapping[str, Column], rows: int) -> Floats:
        check_size(1 + len(self.features), rows)
        return _evaluated(self.features, columns, rows)

    def complete(self, design: Floats, extras: Sequence[Extra], columns: Mapping[str, Column]) -> Floats:
        """From the main effects of these columns."""
        needed = any(max(extra.features) >= len(self.features) for extra in extras)
        return extended(design, extras, self._inputs(design, columns) if needed else design)

    @one_thread()
    def choose(
        self, sample: Sample, rows: Integers, target: Floats, logistic: bool, treatments: Sequence[str]
    ) -> list[Extra]:
        """Curves and products, and then whatever the residuals still show. `target` is for `rows`."""

        def thinned(size: int) -> tuple[Callable[[list[Extra]], Glm], Floats, Integers | None]:
            picks, weights = _thinned(np.arange(len(rows)), size), None
            at, observed = rows[picks], target[:, picks]
            if sample.weights is not None:  # so that they add up to the effective sample size
                weights = sample.weights[at] * sample.weights[at].sum() / np.square(sample.weights[at]).sum()
            columns = {name: sample.columns[name].take(at) for name in {each.name for each in self.features}}
            inputs = self._inputs(design := self.main_effects(columns, len(at)), columns)
            clusters = None if sample.clusters is None else sample.clusters[at]

            def model(terms: list[Extra]) -> Glm:
                return Glm(extended(design, terms, inputs), observed, logistic, weights)

            return model, inputs, clusters

        (model, inputs, clusters), repairs = thinned(_SAMPLE), list[Extra]()
        for _ in range(_MOST_REPAIRS):
            # Chosen anew each time, since they may only have stood in for a repair.
            extras = self._selected(fit := model(repairs), clusters, treatments)
            fit = model(repairs + extras) if extras else fit
            if not (found := self._repair(fit, inputs, clusters, treatments, _AGAIN if repairs else 1)):
                break
            repairs += found
        if len(rows) > _SAMPLE and any(each.sides for each in repairs):
            # The smaller the standard error, the finer a boundary must be.
            model, inputs, clusters = thinned(_WIDER_SAMPLE)
            for at, each in enumerate(repairs):
                if each.sides:
                    fit = model(extras + repairs[:at] + repairs[at + 1 :])
                    misfits = (Misfit(fit, row, inputs, [], clusters) for row in range(len(target)))
                    grown = (misfit.grown([*each.sides], each.features[:3]) for misfit in misfits)
                    repairs[at] = each._replace(sides=max(grown, key=lambda pair: pair[0])[1])
        return extras + repairs

    def _inputs(self, design: Floats, columns: Mapping[str, Column]) -> Floats:
        return np.vstack([design, _evaluated(self.views, columns, design.shape[1])[1:]])

    def _repair(
        self, fit: Glm, inputs: Floats, clusters: Integers | None, treatments: Sequence[str], caution: float
    ) -> list[Extra]:
        found: dict[tuple[str, str, bool], Variable] = {}
        for index, each in enumerate(self.features + self.views):  # of a skewed column, the normal score
            if not each.heap and each.name not in treatments:
                key = each.name, each.part, (discrete := each.state is not None)
                before = found[key].features if discrete and key in found else ()
                found[key] = Variable((*before, index), discrete)
        names = [*dict.fromkeys(self.features[index].name for index in np.argsort(-self._strength(fit)))]
        variables = [found[key] for key in sorted(found, key=lambda key: names.index(key[0]))][:_MOST_CURVED]
        room = min(_events(fit, clusters) // 4, MAX_MODEL_COLUMNS // 2) - len(fit.design)
        for row, residuals in enumerate(fit.residuals if variables and room > 0 else ()):
            if residuals @ residuals > 1e-12 * (fit.target[row] @ fit.target[row]):
                products, sides = Misfit(fit, row, inputs, variables, clusters).repair(room, caution)
                if used := sorted({index for side in sides for term in side for index in term}):
                    return [Extra(tuple(used), sides=sides)]
                if products:
                    return [*map(Extra, products)]
        return []

    def _strength(self, fit: Glm) -> Floats:
        main = slice(1, 1 + len(self.features))
        return np.asarray(np.abs(fit.coefficients).max(axis=0)[main] * fit.design[main].std(axis=1))

    def _selected(self, fit: Glm, clusters: Integers | None, treatments: Sequence[str]) -> list[Extra]:
        """Forward selection by score tests, each at least as strict as BIC."""
        design, target, logistic, weights = fit.design, fit.target, fit.logistic, fit.weights
        rows = design.shape[1]
        candidates = self._candidates(fit, treatments, clusters)
        room = _events(fit, clusters) // 10 - len(design)  # ten rows, or ten events, for each term
        if not candidates or room <= 0:
            return []
        # An estimate at a dose rests wholly on its curve, which is too much to leave to a test.
        powers = [extra for extra in candidates if len({*extra.features}) == 1 < len(extra.features)]
        kept = [extra for extra in powers if self.features[extra.features[0]].name in treatments][:room]
        candidates = [extra for extra in candidates if extra not in kept]
        if kept:
            fit = Glm(design := extended(design, kept), target, logistic, weights)
        wide = extended(design, candidates)
        threshold = max(np.log(rows), 2 * np.log(len(candidates)) + 4)
        chosen: set[int] = set()
        for row, residuals in enumerate(fit.residuals):
            variances, scores = fit.variances(row), fit.weighted(residuals)
            binary = logistic and not (target % 1).any()
            noise = None if binary else scores @ residuals / (variances.mean() + 1e-300)
            if noise is None or noise > 1e-18 * float(target[0] @ target[0]):
                weighted, score = wide * np.sqrt(variances), wide @ scores
                if clusters is not None:
                    score /= np.sqrt(_design_effects(wide, design, scores, clusters))
                picks = _forward(weighted @ weighted.T, score, len(design), noise, rows, threshold)
                chosen.update(picks[:room])
        return kept + [candidates[index - len(design)] for index in sorted(chosen)]

    def describe(self, extras: Sequence[Extra]) -> str:
        """In the manner of a model formula."""
        terms = [feature.describe() for feature in self.features]
        spelled = [f"{f.part}({f.name})" if f.part else f.name for f in self.features + self.views]
        for features, _, step, wave, sides in extras:
            names = [*dict.fromkeys(spelled[index] for index in features)]
            if names[1:] and not sides:
                terms.append(":".join(names))
            else:
                shape = "region" if sides else "cycle" if wave else "step" if step else "curve"
                terms.append(f"{shape}({', '.join(names)})")
        return " + ".join(dict.fromkeys(terms)) or "1"

    def _candidates(self, fit: Glm, treatments: Sequence[str], clusters: Integers | None) -> list[Extra]:
        strength = self._strength(fit)
        strength += strength.max(initial=0) * np.array([each.name in treatments for each in self.features])
        strongest = [int(index) for index in np.argsort(-strength, kind="stable")]
        last = {feature.name: index for index, feature in enumerate(self.features) if feature.state is None}
        smooth = [index for index in strongest if index in last.values()][:_MOST_CURVED]
        found = [Extra((index,) * power) for index in smooth for power in (2, 3)]
        for index in smooth:
            values = fit.design[1 + index]  # less any heap at the foot
            knots = np.unique(np.quantile(values[(values > values.min()) | (np.ptp(values) == 0)], _KNOTS))
            found += [Extra((index,), float(knot)) for knot in knots]
            for residuals in fit.weighted(fit.residuals):
                found += [Extra((index,), cut, step=True) for cut in _jumps(values, residuals)]
                if self.features[index].name not in treatments:  # between doses a cycle could run wild
                    found += [Extra((index,), wave=wave) for wave in _waves(values, residuals, clusters)]
        for size, most in ((2, _MOST_CROSSED), (3, 5)):
            for group in combinations(sorted(strongest[:most]), size):
                if len({self.features[index].name for index in group}) == size:
                    found.append(Extra(group))
        return found


def extended(design: Floats, extras: Sequence[Extra], inputs: Floats | None = None) -> Floats:
    """`inputs` holds the features, if the design lacks some."""
    if not extras:
        return design
    inputs = design if inputs is None else inputs
    check_size(len(design) + len(extras), design.shape[1])
    wide = np.empty((len(design) + len(extras), design.shape[1]))
    wide[: len(design)] = design
    for values, (features, knot, step, wave, sides) in zip(wide[len(design) :], extras, strict=True):
        values[:] = inputs[1 + features[0]]
        for index in features[1:]:
            values *= inputs[1 + index]
        if knot is not None:
            values[:] = values > knot if step else np.maximum(values - knot, 0)
        elif wave:
            values[:] = np.cos(wave[0] * values + wave[1])
        elif sides:
            values[:] = membership(inputs, sides)
    return wide


def check_size(terms: int, rows: int) -> None:
    if terms > MAX_MODEL_COLUMNS or terms * rows > MAX_DESIGN_CELLS:
        raise InputError(
            f"a model of {terms:,} terms on {rows:,} rows is past the limit of "
            f"{MAX_MODEL_COLUMNS:,} terms, or {MAX_DESIGN_CELLS:,} terms times rows"
        )


def _evaluated(features: Sequence[Feature], columns: Mapping[str, Column], rows: int) -> Floats:
    design = np.empty((1 + len(features), rows))
    design[0] = 1
    for values, (name, centre, scale, state, quantiles, _, part) in zip(design[1:], features, strict=True):
        cells = columns[name].calendar[part] if part else columns[name].cells
        if quantiles is not None:
            values[:] = np.interp(cells, quantiles, _SCORES)
        elif state is None:
            np.subtract(cells, centre, out=values)
            values /= scale
        else:
            values[:] = cells == state
    return design


def _events(fit: Glm, clusters: Integers | None) -> int:
    """Of the rarest class; of a linear model, its rows."""
    design, target, rows = fit.design, fit.target, fit.design.shape[1]
    events = int(min(target.sum(axis=1).min(), rows - target.sum())) if fit.logistic else rows
    if fit.logistic and clusters is not None:  # where whole clusters are treated, each is one event
        events //= int(_design_effects(design[:1], design[:0], fit.residuals[0], clusters)[0])
    return events


def _jumps(values: Floats, residuals: Floats) -> list[float]:
    """Where the residuals jump by more than a cubic explains, as they do at an age that brings a benefit."""
    order = np.argsort(values)
    values, residuals, below = values[order], residuals[order], np.arange(1, len(values))
    inner = (np.minimum(below, below[::-1]) >= max(20, len(values) / 20)) & (np.diff(values) > 0)
    terms, cuts = np.array([np.ones_like(values), values, values**2, values**2 * values]), list[float]()
    while len(cuts) < _MOST_JUMPS:
        inverse, sums = np.linalg.pinv(terms @ terms.T, hermitian=True), terms[:, :-1].cumsum(axis=1)
        rest = residuals - inverse @ (terms @ residuals) @ terms
        variances = below - np.einsum("kn,kn->n", inverse @ sums, sums)
        gains = inner * rest[:-1].cumsum() ** 2 / np.maximum(variances, 1)
        noise = np.mean(rest**2) + 1e-18 * np.mean(residuals**2)
        if gains.max(initial=0) <= 3 * np.log(len(values)) * noise:  # BIC, and two more to choose the cut
            break
        cuts.append(float(values[gains.argmax() :][:2].mean()))
        terms = np.vstack([terms, values > cuts[-1]])
    return cuts


def _waves(values: Floats, residuals: Floats, clusters: Integers | None) -> list[tuple[float, float]]:
    """The peaks in the periodogram of what a cubic leaves of the residuals, as seasons make."""
    count = min(_MOST_BINS, 1 << len(values).bit_length())
    low, width = values.min(), np.ptp(values) / (count - 1) or 1.0
    bins = np.rint((values - low) / width).astype(np.intp)
    first, size, waves = _FEWEST_CYCLES * _PADDING, count * _PADDING, list[tuple[float, float]]()
    cubic = np.array([np.ones_like(values), values, values**2, values**2 * values])
    residuals = residuals - np.linalg.pinv(cubic @ cubic.T, hermitian=True) @ (cubic @ residuals) @ cubic
    while len(waves) < _MOST_WAVES and first < size // 2:
        spectrum = np.fft.rfft(np.bincount(bins, residuals), size)
        peak = first + int(np.abs(spectrum[first:]).argmax())
        frequency = 2 * np.pi * peak / size / width
        phase, noise = np.angle(spectrum[peak]) - frequency * low, residuals @ residuals
        term = np.cos(frequency * values + phase)
        if clusters is not None:
            noise *= _design_effects(term[None], cubic, residuals, clusters)[0]
        # BIC, once for each of the frequency, the phase and the height, and once for the search.
        if 2 * abs(spectrum[peak]) ** 2 <= 4 * np.log(count) * noise:
            break
        waves.append((float(frequency), float(phase)))
        residuals = residuals - term * (term @ residuals) / (term @ term)
    return waves


def _design_effects(terms: Floats, design: Floats, residuals: Floats, clusters: Integers) -> Floats:
    """By how much clusters raise the variance of each term's score."""
    parts = (terms - np.linalg.lstsq(design.T, terms.T, rcond=None)[0].T @ design) * residuals
    together = np.array([np.square(np.bincount(clusters, part)).sum() for part in parts])
    return np.asarray(np.maximum(1, together / (np.square(parts).sum(axis=1) + 1e-300)))


def _thinned(values: NDArray[Any], size: int = _SAMPLE) -> NDArray[Any]:
    """The same few observations each time. A stride could fall in step with how the rows are sorted."""
    if values.shape[-1] <= size:
        return values
    return values[..., np.sort(np.random.default_rng(0).choice(values.shape[-1], size, replace=False))]


def _forward(
    information: Floats, score: Floats, forced: int, noise: float | None, rows: int, threshold: float
) -> list[int]:
    """Sweep out the first `forced` terms, then the best of the rest while it passes the threshold.

    `noise` is the residual sum of squares of a linear model, and None for a logistic one.
    """
    floor = 1e-7 * np.diag(information) + 1e-12
    picks: list[int] = []
    for step in range(len(score)):
        left = np.diag(information)
        gains = np.where(left > floor, score**2 / np.maximum(left, floor), 0)
        best = step if step < forced else int(gains.argmax())
        if step >= forced:
            if noise is not None:
                noise = max(noise - gains[best], noise * 1e-6)
            if gains[best] <= threshold * (1 if noise is None else noise / (rows - step)):
                break
            picks.append(best)
        if left[best] > floor[best]:
            share = information[best] / left[best]
            score = score - share * score[best]
            information = information - np.outer(share, information[best])
    return picks
