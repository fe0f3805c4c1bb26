"""Nested means by regressions, by weights, or by both.

Level k regresses its target T(k), which holds the next level's prediction, on its history: that gives Q(k).
Its rows get weights w(k), ratios of propensities, under which they stand for the rows of the level before.
The one-step estimate is the mean of T(0) plus each level's weighted residuals w(k) (T(k) - Q(k)). It is
consistent if the weights are right up to some level and the regressions beyond it. For two levels it is AIPW.

The influence of each row is taken back through every fit, so an interval holds when one model is wrong.
"""

from collections.abc import Hashable
from functools import reduce
from itertools import chain, pairwise
from math import log, prod, sqrt
from typing import NamedTuple

import numpy as np

from prover.errors import InputError
from prover.estimation import positivity
from prover.estimation.balance import Balances
from prover.estimation.codes import has_many_values
from prover.estimation.columns import Floats, PositivityError, add_multiple, add_product, chunks
from prover.estimation.findings import Findings
from prover.estimation.intervals import Linearized
from prover.estimation.model_formulas import ModelFormula
from prover.estimation.nested import NestedMean
from prover.estimation.nuisance import Fit, Models, Prediction
from prover.estimation.regressions import Plan, Propensity, Regression, Stage
from prover.estimation.sample import Event, Sample
from prover.estimation.settings import is_learner

_MOST_CLASSES = 6  # of a propensity model; with more states, those that the query ignores are merged
_MOST_UNADJUSTED = 0.05  # of the rows


class _Propensities(NamedTuple):
    values: Floats
    fit: Fit
    prediction: Prediction
    own: int  # among the classes; class 0 has no row in the fit

    def log_slopes(self, part: slice) -> Floats:
        """Of the logarithms of some rows' `values`, as `pull` takes them."""
        is_own = (np.arange(1, len(self.prediction.values) + 1)[:, None] == self.own).astype(float)
        if self.prediction.logistic:
            return np.asarray(is_own - self.prediction.values[:, part])
        return np.asarray((is_own - (not self.own)) / np.maximum(self.values[part], 1e-100))


class _Outcome(NamedTuple):
    target: Floats
    fit: Fit
    prediction: Prediction


class Estimator:
    """Fits each model of a plan once, and adds what it sees on the way to `findings`."""

    def __init__(self, plan: Plan, sample: Sample, findings: Findings) -> None:
        self.plan, self.sample, self.findings = plan, sample, findings
        treatments = dict.fromkeys(each.regression.response[0] for each in plan.propensities)
        is_plain = sample.weights is None and all(len(stages) < 2 for stages in plan.stages.values())
        is_plain &= findings.method == "aipw"
        self.models = Models(sample, plan.settings, tuple(treatments), is_plain_aipw=is_plain)
        self.balances = Balances(sample)
        self._fits: dict[Hashable, Fit] = {}
        self._propensities: dict[Propensity, _Propensities] = {}
        self._first_weights: dict[Event, Floats] = {}
        self._checked: set[Hashable] = set()
        self._described: dict[str, dict[Event, str]] = {}

    def estimate(self, mean: NestedMean, method: str) -> Linearized:
        sample, stages = self.sample, self.plan.stages[mean]
        for event in [mean[0].given, *chain(*((stage.level.given, stage.scope) for stage in stages))]:
            self.findings.warnings += positivity.check_seen(sample, event, self.plan.doses)
        weights = self._weights(mean, stages)
        if method == "ipw":
            self._check_codes(mean, stages)
            value, influence = self._weighted(mean, stages, weights)
        else:
            value, influence = self._regressed(mean, stages, weights if method == "aipw" else weights[:1])
        if not stages:
            influence = self._plain(mean[0].given, influence, weights[0])
        influence = sample.independent(influence, weights[-1], mean[len(weights) - 1].given)
        return Linearized(value, influence, self._slack(mean, weights[-1]))

    def report(self) -> None:
        self.findings.notes[:] = dict.fromkeys(self.findings.notes)
        self.findings.balance = self.balances.tables()
        for title in sorted(self._described, key=lambda title: "propensity" not in title):
            descriptions = self._described[title]
            alike = len({*descriptions.values()}) == 1
            for event, description in descriptions.items():
                which = "" if alike or not event else f" ({self.sample.spell(event)})"
                self.findings.models[title + which] = description

    def _regressed(
        self, mean: NestedMean, stages: list[Stage], weights: list[Floats]
    ) -> tuple[float, Floats]:
        """Given only the first level's weights, it is the plain regression estimate."""
        outcomes = self._outcomes(mean, stages)
        target = mean[0].target(self.sample, outcomes[0].prediction.values[0] if outcomes else None)
        value, adjoint = float(weights[0] @ target), weights[0]
        influence, corrections = adjoint * target, []
        for index, (own, fit, prediction) in enumerate(outcomes, 1):
            # How far the estimate moves with this level's predictions, and then with its targets.
            adjoint = mean[index - 1].target(self.sample, adjoint)
            if index < len(weights):
                corrections.append(correction := own - prediction.values[0])
                correction *= weights[index]
                value += float(correction.sum())
                adjoint = prediction.pull_on_sum(adjoint - weights[index])
                adjoint += weights[index]
            else:
                adjoint = prediction.pull_on_sum(adjoint.copy())
            add_product(influence, adjoint, fit.residuals[0])
        add_multiple(influence, -value, weights[0])
        # Where states have very few rows, first order overstates what fitting the propensities gains.
        if not any(outcome.fit.sparse for outcome in outcomes):
            for later, earlier in pairwise(reversed(corrections)):
                earlier += later
            self._add_propensities(influence, stages, corrections)
        return value, influence

    def _weighted(self, mean: NestedMean, stages: list[Stage], weights: list[Floats]) -> tuple[float, Floats]:
        """With each level's weights normalized (Hájek), the estimate is a product of weighted means."""
        # An amount that is drawn early counts at the end, with the others.
        amounts = tuple(name for level in mean for name in level.amounts)
        levels = [*(level._replace(amounts=()) for level in mean[:-1]), mean[-1]._replace(amounts=amounts)]
        targets = {
            at: level.target(self.sample) for at, level in enumerate(levels) if level.amounts or level.event
        }
        totals = {at: weights[at].sum() for at in targets}
        means = {at: float(weights[at] @ target / totals[at]) for at, target in targets.items()}
        parts: list[Floats] = []  # the influence on the means of each level and those after it
        for at in reversed(range(len(levels))):
            if at not in targets:
                parts.insert(0, parts[0] if parts else np.zeros(self.sample.size))
                continue
            own = targets[at] - means[at]
            own *= weights[at]
            own *= prod(means[other] for other in means if other != at) / totals[at]
            parts.insert(0, own + parts[0] if parts else own)
        self._add_propensities(influence := parts[0], stages, parts[1:])
        return float(prod(means.values())), influence

    def _check_codes(self, mean: NestedMean, stages: list[Stage]) -> None:
        """No propensity model has room for so many. They may show in the treatment or in the outcome."""
        regressions = [each.regression for stage in stages for each in stage.denominator]
        names = {name for each in regressions if each.model is None for name in each.history}
        if any(has_many_values(self.sample.columns[name]) for name in names):
            coded = {name for outcome in self._outcomes(mean, stages) for name in outcome.fit.coded}
            if coded := coded | self.models.codes:
                raise InputError(
                    f"the values of {min(coded)} act as codes do, and are too many for ipw to adjust for: "
                    "use the default method, aipw, or group them"
                )

    def _plain(self, given: Event, influence: Floats, weights: Floats) -> Floats:
        """A mean with no model, as in an experiment."""
        if given and (size := self.sample.effective_size(weights)) < positivity.FEW_ROWS:
            self.findings.warnings.append(positivity.small_sample(self.sample.spell(given), size))
        for part in chunks(len(influence)) if self.sample.clusters is None else ():
            influence[part] /= np.sqrt(1 - np.minimum(weights[part], 0.5))
        return influence

    def _add_propensities(self, influence: Floats, stages: list[Stage], parts: list[Floats]) -> None:
        """Each of `parts` sums the terms that hold a level's weights: its own and the later levels'."""
        uses: dict[int, list[tuple[int, _Propensities, Floats]]] = {}
        for stage, terms in zip(stages, parts, strict=False):
            for sign, factors in ((1, stage.numerator), (-1, stage.denominator)):
                for own in map(self._propensity, factors):
                    uses.setdefault(id(own.prediction), []).append((sign, own, terms))
        pulls: list[tuple[Floats, Floats]] = []  # added last, since a part may be the influence itself
        for used in uses.values():
            _, fit, prediction, _ = used[0][1]
            slopes = np.empty_like(prediction.values)
            for part in chunks(len(influence)):
                each = (sign * terms[part] * own.log_slopes(part) for sign, own, terms in used)
                slopes[:, part] = reduce(np.add, each)
            pulls += zip(prediction.pull(slopes), fit.residuals, strict=True)
        for pull, residuals in pulls:
            add_product(influence, pull, residuals)

    def _outcomes(self, mean: NestedMean, stages: list[Stage]) -> list[_Outcome]:
        found: list[_Outcome] = []
        columns = self.sample.columns
        for index, stage in reversed(list(enumerate(stages, 1))):
            level, regression = stage.level, stage.outcome
            target = level.target(self.sample, found[0].prediction.values[0] if found else None)
            logistic = all(columns[name].binary for inner in mean[index:] for name in inner.amounts)
            key = regression, stage.scope, level.event, level.amounts, mean[index + 1 :]
            fit = self._fit(key, regression, target[None], logistic, stage.scope)
            found.insert(0, _Outcome(target, fit, fit.predict(level.given)))
            self.findings.warnings += [
                f"The values of {name} act as codes do, and are too many to adjust for fully: group them."
                for name, share in fit.coded.items()
                if share > _MOST_UNADJUSTED
            ]
            if self.findings.method != "ipw":
                title = "outcome" if index == len(stages) else f"mean over {', '.join(regression.response)}"
                if self.findings.instrument:  # which has two outcomes
                    title += f" {regression.response[0]}"
                self._described.setdefault(title, {})[level.given] = fit.description
        return found

    def _weights(self, mean: NestedMean, stages: list[Stage]) -> list[Floats]:
        """Those of the first level add up to 1. With a continuous treatment there are no others."""
        sample = self.sample
        ratio: Floats = np.array(1 / sample.total(start := mean[0].given))
        if start not in self._first_weights:
            self._first_weights[start] = ratio * sample.mass(start)
        weights = [self._first_weights[start]]
        for index, stage in enumerate([] if self.plan.doses else stages, 1):
            above, below = self._product(stage.numerator), self._product(stage.denominator)
            before, ratio = ratio, np.maximum(below, 1e-100)
            np.divide(before, ratio, out=ratio)
            if stage.numerator:
                ratio *= above
            if index < len(stages):  # rows with no counterpart at this level would get 0 / 0 at the next
                ratio[(below < 1e-6) & ~sample.flags(stage.level.given)] = 0
            last = ratio if index == len(stages) else None
            weights.append(np.multiply(ratio, sample.mass(stage.level.given), out=last))
            if (key := (mean[:index], stage.level.given)) not in self._checked:
                self._checked.add(key)
                self._check(stage, below, weights[-1])
                stood_for = mean[index - 1]._replace(amounts=()).target(sample, weights[-2])
                self.balances.add(mean[:index], stage, stood_for, weights[-1])
        return weights

    def _product(self, factors: list[Propensity]) -> Floats:
        values = [self._propensity(factor).values for factor in factors]
        return reduce(np.multiply, values) if values else np.broadcast_to(1.0, self.sample.size)

    def _propensity(self, wanted: Propensity) -> _Propensities:
        if wanted in self._propensities:
            return self._propensities[wanted]
        sample, (regression, event), (name, cell) = self.sample, wanted, wanted.event[-1]
        states = sample.columns[name].states.tolist()
        if len(states) > _MOST_CLASSES:
            stages = chain(*self.plan.stages.values())
            asked = {at for stage in stages for own, at in stage.scope + stage.level.given if own == name}
            states = [np.nan, *sorted(asked)]
        if (fit := self._fits.get(regression)) is None:
            indicators = np.array([sample.flags(((name, at),)) for at in states[1:] or [np.nan]], float)
            fit = self._fit(regression, regression, indicators, True, regression.within)
            if self.findings.method != "regression":
                self._described.setdefault(self._title(regression), {})[regression.within] = fit.description
        prediction, index = fit.predict(event), states.index(cell)
        values = prediction.values[index - 1]
        if not index:
            values = 1 - reduce(np.add, prediction.values)
            np.maximum(values, 0, out=values)
        if is_learner(regression.model) and regression.history:
            values = self._truncated(wanted, values)
        self._propensities[wanted] = _Propensities(values, fit, prediction, index)
        return self._propensities[wanted]

    def _title(self, regression: Regression) -> str:
        kinds = {(other.response, other.history) for other, _ in self.plan.propensities}
        if len(kinds) == 1:
            return "propensity"
        shortest = min((history for response, history in kinds if response == regression.response), key=len)
        further = ", ".join(name for name in regression.history if name not in shortest)
        return f"propensity of {regression.response[0]}" + (f" given {further} too" if further else "")

    def _truncated(self, learnt: Propensity, values: Floats) -> Floats:
        """Learners give wild or zero probabilities. The bound, which shrinks with the sample, is from
        Gruber, Phillips, Lee and van der Laan 2022; it is lowered for an arm that is itself rare.
        """
        sample, findings, (regression, event) = self.sample, self.findings, learnt
        positivity.check_learnt(sample, regression.history, event, values)
        size = sample.count(event[:-1])
        floor = min(5 / (sqrt(size) * log(size + 1)), 0.2 * sample.count(event) / size)
        if raised := np.count_nonzero((values < floor) & sample.flags(event[:-1])):
            remarks = findings.warnings if raised > size / 20 else findings.notes
            arm = sample.spell(event[-1:])
            remarks.append(f"{raised:,} learnt propensities of {arm} were raised to {floor:.2g}.")
        return np.maximum(values, floor)

    def _fit(
        self, key: Hashable, regression: Regression, target: Floats, logistic: bool, scope: Event
    ) -> Fit:
        if key not in self._fits:
            note = f"{regression.role} model of {', '.join(regression.response)}"
            done, count = len(self._fits), max(len(self.plan.regressions), len(self._fits) + 1)

            def progress(share: float) -> None:
                self.plan.settings.progress((done + share) / count, note)

            progress(0)
            self._fits[key] = self.models.fit(regression, target, logistic, scope, progress)
        return self._fits[key]

    def _check(self, stage: Stage, propensity: Floats, weights: Floats) -> None:
        sample, findings = self.sample, self.findings
        if not stage.denominator:
            return
        try:
            findings.warnings += positivity.check(sample, stage, propensity)
        except PositivityError as error:
            # A stated regression needs no overlap: its form is what the user assumes.
            if findings.method != "regression" or not isinstance(stage.outcome.model, ModelFormula):
                raise
            findings.warnings.append(f"The regression extrapolates, since {error.summary}.")
        given, history, _, _ = stage.level
        overlap = positivity.overlap(sample, history, given, propensity, weights, stage.shared, stage.scope)
        findings.overlap.append(overlap)

    def _slack(self, mean: NestedMean, weights: Floats) -> float:
        """How far a probability may be from that of rows that all agree (Clopper and Pearson)."""
        sample, last = self.sample, mean[-1]
        rows, target = sample.rows(last.given), last.target(sample)
        if self.plan.doses or not last.given or np.ptp(target[rows[:1000]]) or np.ptp(target[rows]):
            return 0.0
        same = f"The outcome is the same in every row with {sample.spell(last.given)}"
        if not all(sample.columns[name].binary for level in mean for name in level.amounts):
            self.findings.warnings.append(f"{same}, so the interval understates the uncertainty.")
            return 0.0
        size = sample.effective_size(weights, independent=True)
        if not self.findings.instrument:  # whose interval takes no slack; often no control is treated
            self.findings.notes.append(
                f"{same}, so its interval is that of {size:,.0f} trials that all agree."
            )
        slack: float = 1 - ((1 - self.plan.settings.level) / 2) ** (1 / max(size, 1))
        return -slack if target[rows[0]] else slack
