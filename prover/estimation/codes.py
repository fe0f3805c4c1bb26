"""Whether a column's numbers are codes: do its states differ by more than a curve explains?

An effect for each state is right for amounts too, and only costs precision. So little evidence is asked.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtri

from prover.estimation.bases import Basis, Extra, extended
from prover.estimation.columns import Column, Floats, Integers
from prover.estimation.glm import Glm
from prover.estimation.sample import Sample
from prover.limits import MAX_CATEGORIES


def mark_codes(
    sample: Sample, order: Sequence[str], modelled: Collection[str], treatments: Collection[str]
) -> None:
    """Each `modelled` column is regressed on those before it in causal `order`. The misfits add up."""
    columns = [sample.columns[name] for name in order]
    totals = {column: np.zeros(2) for column in columns[:-1] if _may_be_codes(column)}
    # A trait of clusters looks like codes. That does harm only if no cluster can be compared with itself.
    whole = totals and any(_is_given_to_clusters(sample, name) for name in treatments)
    clusters = sample.clusters if whole else None
    for at, response in enumerate(columns):
        tested = [column for column in columns[:at] if column in totals]
        if response.name in modelled and tested:
            for rows, residuals in _residuals(sample, response, columns[:at], tested):
                for column in tested:
                    totals[column] += _misfit(column, rows, residuals, clusters)
    for column, (gain, freedom) in totals.items():
        # A dose taken for codes loses most of its rows. In a large sample, a tiny misfit does no harm.
        chance = 1e-6 if column.name in treatments else 0.02
        column.unordered = bool(gain > max(chdtri(freedom or 1, chance), freedom + sample.size**0.5 / 5))


def shared_residuals(
    column: Column, rows: Integers, residuals: Floats, sure: float, *, binary: bool
) -> Floats | None:
    """For every row, the mean residual of the others with its value, if values differ by `sure` errors.

    That serves where codes are too many to give each an effect, as postcodes are. A shrunken mean would
    leave a share of the confounding. It is NaN where there is no other.
    """
    if not has_many_values(column):
        return None
    codes, size = column.codes[rows], len(column.states)
    # Copies of a row are no others. With a binary outcome they cannot be told from those.
    copies = np.ones(len(rows)) if binary else np.bincount(same := pd.factorize(residuals)[0])[same]
    counts, sums = np.bincount(codes, 1 / copies, size), np.bincount(codes, residuals / copies, size)
    with np.errstate(divide="ignore", invalid="ignore"):
        others = np.where(counts[codes] > 1.5, (sums[codes] - residuals) / (counts[codes] - 1), np.nan)
        found: Floats = (sums / counts)[column.codes]
    found[rows] = others
    # Those of one value vary together, so they are summed first.
    products = np.bincount(codes, np.nan_to_num(residuals * others / copies))
    return found if products.sum() > sure * np.sqrt(products @ products) else None


def has_many_values(column: Column) -> bool:
    """Whether it has more whole numbers than a model can give an effect each."""
    return not (
        column.discrete or (column.cells[:MAX_CATEGORIES] % 1).any() or column.has_at_most(MAX_CATEGORIES)
    )


def _may_be_codes(column: Column) -> bool:
    if column.discrete or not column.has_at_most(min(MAX_CATEGORIES, len(column) // 3)):
        return False
    return bool(np.allclose(column.states, np.round(column.states, 2), rtol=1e-7, atol=0))


def _is_given_to_clusters(sample: Sample, name: str) -> bool:
    """Whether it has one value in each of the clusters that hold a fifth of the rows."""
    if sample.clusters is None:
        return False
    values = pd.Series(sample.columns[name].cells).groupby(sample.clusters)
    return bool(values.size()[values.min() == values.max()].sum() > sample.size / 5)


def _misfit(column: Column, rows: Integers, residuals: Floats, clusters: Integers | None) -> Floats:
    """A chi-square, and its degrees of freedom. Rows that share a cluster and a state vary together."""
    codes = column.codes[rows]
    counts, units = np.bincount(codes), residuals
    if clusters is not None:
        units = pd.Series(residuals).groupby([clusters[rows], codes]).sum().to_numpy()
    gain = np.sum(np.bincount(codes, residuals) ** 2 / np.maximum(counts, 1)) / (units @ units)
    gain *= len(rows) - 4
    return np.array([gain, max(1, int(np.count_nonzero(counts)) - 4)])


def _residuals(
    sample: Sample, response: Column, predictors: list[Column], curved: list[Column]
) -> Iterator[tuple[Integers, Floats]]:
    """In the rows that have the response."""
    basis, filled = Basis(predictors), sample.filled.get(response.name)
    rows = sample.rows(()) if filled is None else np.flatnonzero(~filled)
    smooth = {feature.name: index for index, feature in enumerate(basis.features) if feature.state is None}
    design = basis.main_effects({column.name: column.take(rows) for column in predictors}, len(rows))
    powers = [Extra((smooth[column.name],) * power) for column in curved for power in (2, 3)]
    design, few = extended(design, powers), response.categorical or response.has_at_most(2)
    targets = (response.cells == response.states[1:5, None]).astype(float) if few else [response.amounts()]
    for target in targets:
        (residuals,) = Glm(design, target[None, rows], False).residuals
        if np.mean(residuals**2) > 1e-18 * np.mean(target**2):
            yield rows, residuals
