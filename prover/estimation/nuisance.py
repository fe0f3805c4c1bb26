"""Fitting one regression: by stratum means, a linear or logistic model, or a cross-fitted learner."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from prover.errors import InputError
from prover.estimation.bases import Basis
from prover.estimation.codes import shared_residuals
from prover.estimation.columns import Column, Floats, Integers, PositivityError, chunks
from prover.estimation.glm import Glm, unshrunk
from prover.estimation.learners import CrossFitting
from prover.estimation.model_formulas import ModelFormula
from prover.estimation.regressions import Regression
from prover.estimation.sample import Event, Sample
from prover.estimation.settings import Settings, is_learner

FEW_STRATA = 16  # up to so many, the default models smooth over none
_SURE, _SURE_AGAIN = 4, 1.5  # standard errors that show codes; in a binary outcome, once a treatment has


class Prediction(NamedTuple):
    """Each array has a row for each row of the target, and a column for each row of the sample."""

    values: Floats
    # Given a sum's slopes in `values`, or in their log odds if `logistic`: how far it moves with each row's
    # target, through the fit. Times the residual, that is the row's influence. The slopes may be overwritten.
    pull: Callable[[Floats], Floats]
    logistic: bool = False

    def pull_on_sum(self, weights: Floats) -> Floats:
        """On the weighted sum of a single row of values. The weights are overwritten."""
        for part in chunks(len(weights)) if self.logistic else ():
            weights[part] *= self.values[0, part] * (1 - self.values[0, part])
        return self.pull(weights[None]).ravel()


class Fit(NamedTuple):
    predict: Callable[[Event], Prediction]  # at these values of the pooled treatments
    residuals: Floats  # at the size of the noise; 0 outside the rows that it was fitted on
    description: str
    sparse: bool = False  # whether other arms had to fill in states that this one lacks
    coded: Mapping[str, float] = {}  # columns of too many codes, and the share of rows that stay unadjusted


class Models:
    def __init__(
        self, sample: Sample, settings: Settings, folds_by: tuple[str, ...], *, is_plain_aipw: bool = False
    ) -> None:
        self.sample, self.cross_fitting = sample, CrossFitting(sample, settings, folds_by)
        self._is_plain_aipw = is_plain_aipw
        self.codes: set[str] = set()  # columns of too many codes that a treatment depends on
        self._bases: dict[tuple[str, ...], tuple[Basis, Floats]] = {}

    def fit(
        self,
        regression: Regression,
        target: Floats,
        logistic: bool,
        scope: Event,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Fit:
        """`target` is as for `Glm`, over all rows. The predictions are needed in the rows of `scope`."""
        sample, model = self.sample, regression.model
        rows = sample.rows(regression.within)
        observed = _at(target, rows)
        if not (np.ptp(observed[:, :1000], axis=1).any() or np.ptp(observed, axis=1).any()):
            constant = Prediction(np.repeat(observed[:, :1], sample.size, axis=1), np.zeros_like)
            return Fit(lambda _: constant, np.zeros_like(target), "a constant")
        if self._stratified(regression, observed, scope):
            return self._stratum_means(regression, observed)
        if is_learner(model):
            if (values := self.cross_fitting.predict(regression, target, logistic, progress)) is not None:
                _, design = self._main_effects(regression.history)
                glm = Glm(_at(design, rows), observed, logistic, self._weights(rows), _at(values, rows))
                learnt, name = self._prediction(glm, design, values, rows), self.cross_fitting.name(model)
                return Fit(lambda _: learnt, self._spread(glm.residuals, rows), name)
            regression = regression._replace(model=None)
        default = regression.model is None and regression.role == "outcome"
        columns = [sample.columns[name] for name in regression.history]
        if default and any(column.lacking(rows, sample.rows(scope)) is not None for column in columns):
            regression, rows = self._over_all_arms(regression, scope)
            fit = self._generalized_linear(regression, rows, _at(target, rows), logistic, scope)
            return fit._replace(sparse=True)
        fit = self._generalized_linear(regression, rows, observed, logistic, scope)
        if regression.model is None and not default and sample.clusters is None and len(rows) <= 100_000:
            found = (
                shared_residuals(each, rows, fit.residuals[0, rows], _SURE, binary=True) for each in columns
            )
            self.codes |= {each.name for each, rest in zip(columns, found, strict=True) if rest is not None}
        if not default or regression.pooled or sample.clusters is not None:
            return fit
        return self._with_codes(fit, regression.within, columns, observed[0])

    def _with_codes(self, fit: Fit, within: Event, columns: list[Column], observed: Floats) -> Fit:
        """Only AIPW can use such noisy predictions, and only with one outcome model and no weights."""
        rows, first = self.sample.rows(within), fit.predict(within)
        values, description, coded = first.values, fit.description, {}
        for column in columns:
            sure = _SURE_AGAIN if first.logistic and column.name in self.codes else _SURE
            rest = shared_residuals(column, rows, observed - values[0, rows], sure, binary=first.logistic)
            if rest is not None and self._is_plain_aipw:
                values, coded[column.name] = values + np.nan_to_num(rest), float(np.isnan(rest).mean())
                description += f"; the mean residual at each value of {column.name}"
            elif rest is not None:
                coded[column.name] = 1
        mended = first._replace(values=values)
        if first.logistic and coded and self._is_plain_aipw:  # the slopes are still those of the fit
            slopes = first.values * (1 - first.values)
            mended = Prediction(values.clip(0, 1), lambda weights: first.pull(weights * slopes))
        return Fit(lambda _: mended, fit.residuals, description, coded=coded)

    def _generalized_linear(
        self, regression: Regression, rows: Integers, observed: Floats, logistic: bool, scope: Event
    ) -> Fit:
        sample, model, weights = self.sample, regression.model, self._weights(rows)
        design_of: Callable[[Mapping[str, Column]], Floats]
        regions: list[int] = []
        if isinstance(model, ModelFormula):
            (design, design_of), terms = model.design(sample.columns, sample.size), model.text
        else:
            basis, design = self._main_effects(regression.pooled + regression.history)
            extras = basis.choose(sample, rows, observed, logistic, regression.pooled)
            design, terms = basis.complete(design, extras, sample.columns), basis.describe(extras)
            regions = [at - len(extras) for at, extra in enumerate(extras) if extra.sides]

            def design_of(columns: Mapping[str, Column]) -> Floats:
                return basis.complete(basis.main_effects(columns, sample.size), extras, columns)

        glm = plain = Glm(own := _at(design, rows), observed, logistic, weights)
        if regression.role == "outcome":
            if regions:  # the wider interval of the model without them allows for boundaries that are off
                plain = Glm(np.delete(own, regions, axis=0), observed, logistic, weights)
            plain.unshrink_residuals()

        @cache
        def unset() -> Prediction:
            return self._prediction(glm, design, glm.fitted if design is own else glm.predict(design), rows)

        def predict(setting: Event) -> Prediction:
            fixed = {
                name: sample.columns[name].holding(np.full(sample.size, cell))
                for name, cell in setting
                if name in regression.pooled
            }
            at = design_of(sample.columns | fixed) if fixed else design
            if regression.role == "outcome":
                self._check_determined(glm, at, regression, setting, scope)
            return self._prediction(glm, at, glm.predict(at), rows) if fixed else unset()

        description = f"{'logistic' if logistic else 'linear'}, {terms}"
        if regression.role == "outcome" and not regression.pooled:
            description += ", within the arm"
        return Fit(predict, self._spread(plain.residuals, rows), description)

    def _prediction(self, glm: Glm, design: Floats, values: Floats, rows: Integers) -> Prediction:
        def pull(slopes: Floats) -> Floats:
            return self._spread(glm.pull(design, slopes), rows, slopes)

        return Prediction(values, pull, glm.logistic)

    def _stratified(self, regression: Regression, observed: Floats, scope: Event) -> bool:
        """Whether to use stratum means, which assume nothing, and are the formula itself."""
        sample, history = self.sample, regression.history
        if regression.pooled or isinstance(regression.model, ModelFormula):
            return False
        if not history:
            return True
        if regression.model is not None or not all(sample.columns[name].discrete for name in history):
            return False
        codes, count = sample.strata(history)
        own = codes[sample.rows(regression.within)]
        sizes = [np.bincount(own, minlength=count)]
        if regression.role == "propensity" and count > FEW_STRATA:
            sizes = [np.bincount(own, flags, count) for flags in (*observed, 1 - observed.sum(axis=0))]
        needed = np.bincount(codes[sample.rows(scope)], minlength=count) > 0
        return bool(np.array(sizes)[:, needed].min() >= (1 if count <= FEW_STRATA else 5))

    def _stratum_means(self, regression: Regression, observed: Floats) -> Fit:
        rows, (codes, count) = self.sample.rows(regression.within), self.sample.strata(regression.history)
        own, weights = codes[rows], self._weights(rows)
        totals = np.maximum(np.bincount(own, weights, count), 1e-300)
        shares = (1 if weights is None else weights) / totals[own]
        means = np.array([np.bincount(own, shares * each, count) for each in observed], float)
        residuals = observed - means[:, own]
        if regression.role == "outcome":
            residuals = unshrunk(residuals, shares)

        def pull(weights: Floats) -> Floats:
            return self._spread(np.array([np.bincount(codes, each)[own] * shares for each in weights]), rows)

        prediction = Prediction(means[:, codes], pull)
        description = "the mean of each stratum" if count > 1 else "the mean"
        return Fit(lambda _: prediction, self._spread(residuals, rows), description)

    def _over_all_arms(self, regression: Regression, scope: Event) -> tuple[Regression, Integers]:
        """If an arm lacks a state, the other arms show what that state does."""
        sample, (_, response, history, within, pooled, _) = self.sample, regression
        shared = tuple(part for part in within if part in scope)
        pooled += tuple(name for name, cell in within if (name, cell) not in shared)
        known = sample.flags(shared).copy()
        for name in {*response, *history, *pooled} & {*sample.filled}:
            known &= ~sample.filled[name]
        return regression._replace(within=shared, pooled=pooled), np.flatnonzero(known)

    def _check_determined(
        self, glm: Glm, design: Floats, regression: Regression, setting: Event, scope: Event
    ) -> None:
        sample, (terms, rows) = self.sample, glm.design.shape
        if rows <= terms:
            raise InputError(
                f"the outcome model has {terms} terms and only {rows} rows to fit them on, "
                f"for {sample.spell(setting)}"
            )
        unsettled = glm.undetermined(design) & sample.flags(scope)
        # The default model gives a few rows that no arm shows, as when all are censored, the usual outcome.
        allowed = sample.count(scope) / 50 if regression.model is None else 0
        if np.count_nonzero(unsettled) > allowed:
            stratum = sample.describe_row(regression.history, int(unsettled.argmax()))
            raise PositivityError(
                f"no row with {sample.spell(setting)} tells the outcome model about the stratum {stratum}"
            )

    def _main_effects(self, names: tuple[str, ...]) -> tuple[Basis, Floats]:
        if names not in self._bases:
            basis = Basis([self.sample.columns[name] for name in names])
            self._bases[names] = basis, basis.main_effects(self.sample.columns, self.sample.size)
        return self._bases[names]

    def _weights(self, rows: Integers) -> Floats | None:
        return None if self.sample.weights is None else self.sample.weights[rows]

    def _spread(self, values: Floats, rows: Integers, spare: Floats | None = None) -> Floats:
        """`values` at `rows`, and 0 elsewhere. Filling a `spare` array is quicker than making one."""
        if len(rows) == self.sample.size:
            return values
        whole = np.empty((len(values), self.sample.size)) if spare is None else spare
        whole.fill(0)
        for line, part in zip(whole, values, strict=True):
            line[rows] = part
        return whole


def _at(values: Floats, rows: Integers) -> Floats:
    return values if len(rows) == values.shape[1] else values.take(rows, axis=1)
