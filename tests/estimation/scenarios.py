"""Simulated studies whose truths are known, for the tests and the coverage benchmark."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

import prover
from prover.api.model import StructuralModel

EFFECT = "E[Y | do(X=1)] - E[Y | do(X=0)]"
RISK_RATIO = "P(Y=1 | do(X=1)) / P(Y=1 | do(X=0))"
BACK_DOOR = "Z -> X -> Y; Z -> Y"
TWO_CONFOUNDERS = "A -> X -> Y; A -> Y; B -> X; B -> Y"
FRONT_DOOR = "X -> M -> Y; X <-> Y"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"
SEQUENTIAL = "X1 -> L -> X2 -> Y; X1 -> Y; L <-> Y"
MEDIATED = f"{BACK_DOOR}; Z -> M; X -> M -> Y"
TWO_MEDIATORS = "Z -> X -> M -> N -> Y2; Z -> M -> Y2; Z -> Y2; X -> N; X -> Y2"
COVARIATE_FRONT_DOOR = f"{FRONT_DOOR}; Z -> X; Z -> M; Z -> Y"
OVER_TIME = f"{SEQUENTIAL}; Z -> X1; Z -> X2; Z -> Y"
DROPOUTS = f"{OVER_TIME}; Z -> D; X1 -> D"
MISSING = f"{BACK_DOOR}; Z -> R; X -> R; R [records=Y]"
INSTRUMENT = "Z -> X -> Y; X <-> Y; W -> Z; W -> Y"
FOUR_CONFOUNDERS = "X -> Y; " + "; ".join(f"{name} -> X; {name} -> Y" for name in "ABCD")
BOTH = "E[Y | do(X1=1, X2=1)] - E[Y | do(X1=0, X2=0)]"
BOTH_UNCENSORED = "E[Y | do(X1=1, X2=1, D=0)] - E[Y | do(X1=0, X2=0, D=0)]"
ON_TREATED = "E[Y_{X=1} - Y_{X=0} | X=1]"
INDIRECT = "E[Y_{X=1}] - E[Y_{X=1, M_{X=0}}]"
RIGHT, WRONG = "A + B + I(A**2)", "A + B"


class Scenario(NamedTuple):
    graph: str
    query: str
    sample: Callable  # from a seed to columns
    truth: float
    options: dict

    def estimate(self, seed):
        return prover.estimate(self.graph, self.query, self.sample(seed), seed=seed, **self.options)


def coin(rng, chance):
    return (rng.random(len(chance)) < chance).astype(int)


def curved(seed, rows=1000, bend_x=1.0, bend_y=1.0):
    """The effect is 2 + A + B, which is 2.5 on average; A acts through its square too."""
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(-1.7, 1.7, rows), rng.integers(2, size=rows)
    x = coin(rng, expit(-0.3 + 0.5 * a + 0.6 * b + 0.6 * bend_x * (a**2 - 1)))
    y = x * (2 + a + b) + a + b + 1.5 * bend_y * a**2 + rng.normal(size=rows) * (1 + 0.5 * x)
    return {"A": a, "B": b, "X": x, "Y": y}


def binary(seed, rows=1000):
    rng = np.random.default_rng(seed)
    z = rng.uniform(-2, 2, rows)
    x = coin(rng, expit(0.8 * z))
    return {"Z": z, "X": x, "Y": coin(rng, expit(-1.5 + x + z))}


def binary_risk(x):
    return (np.log1p(np.exp(0.5 + x)) - np.log1p(np.exp(-3.5 + x))) / 4


def three_arms(seed, rows=1500):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = (np.outer(z, [0, 0.5, -0.6]) + rng.gumbel(size=(rows, 3))).argmax(axis=1)
    return {"Z": z, "X": x, "Y": 5 + x**2 + 2 * z + rng.normal(size=rows)}


def dose(seed, rows=500):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = z + rng.normal(size=rows)
    return {"Z": z, "X": x, "Y": x + x**2 / 2 + 2 * z + rng.normal(size=rows)}


def front_door(seed, rows=2000):
    """The outcome is continuous, and the effect 0.6 * 2."""
    rng = np.random.default_rng(seed)
    u = rng.normal(size=rows)
    x = coin(rng, expit(1.5 * u))
    m = coin(rng, 0.2 + 0.6 * x)
    return {"X": x, "M": m, "Y": 2 * m + 2 * u + rng.normal(size=rows)}


def napkin(seed, rows=2000):
    """The effect is 0.2. W is a collider, so adjusting for it is biased as well."""
    rng = np.random.default_rng(seed)
    u, v = rng.integers(2, size=(2, rows))
    w = coin(rng, 0.05 + 0.45 * u + 0.45 * v)
    z = coin(rng, 0.1 + 0.75 * w)
    x = coin(rng, 0.1 + 0.55 * z + 0.25 * u)
    return {"W": w, "Z": z, "X": x, "Y": coin(rng, 0.05 + 0.2 * x + 0.7 * v)}


def sites(seed, rows=1500, count=30, strength=2):
    """Numbered in no meaningful order. The effect is 1."""
    rng = np.random.default_rng(seed)
    z, level = rng.integers(count, size=rows), np.random.default_rng(0).uniform(-1, 1, count)
    x = coin(rng, expit(level[z]))
    return {"Z": z + 1, "X": x, "Y": x + strength * level[z] + rng.normal(size=rows)}


def rare_level(seed, rows=600):
    data = curved(seed, rows)
    data["B"] = np.array(["north", "south", "other"])[np.append(2, data["B"][1:])]
    return data


def mostly_zero(seed, rows=600):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = coin(rng, expit(z)) * rng.integers(1, 41, size=rows)
    return {"Z": z, "X": x, "Y": 2 * (x > 0) + 0.02 * x + z + rng.normal(size=rows)}


def kang_schafer(seed, rows=1000):
    """Kang and Schafer's simulation (2007): the covariates are seen through curved functions. No effect."""
    rng = np.random.default_rng(seed)
    a, b, c, d = rng.normal(size=(4, rows))
    seen = {
        "A": np.exp(a / 2),
        "B": b / (1 + np.exp(a)) + 10,
        "C": (a * c / 25 + 0.6) ** 3,
        "D": (b + d + 20) ** 2,
    }
    x = coin(rng, expit(-a + 0.5 * b - 0.25 * c - 0.1 * d))
    return seen | {"X": x, "Y": 210 + 27.4 * a + 13.7 * (b + c + d) + rng.normal(size=rows)}


def body_mass(rng, rows):
    height = rng.normal(1.7, 0.1, rows)
    weight = rng.normal(80, 15, rows) + 60 * (height - 1.7)
    return weight, height, weight / height**2 > 30


def near_in_age(rng, rows):
    a, b = rng.uniform(20, 70, (2, rows))
    return a, b, abs(a - b) < 5


def two_thresholds(rng, rows):
    age, score = rng.normal(58, 12, rows).round(), rng.random(rows)
    return age, score, (age > 60) & (score > 0.5)


def site_trends(rng, rows):
    site, time = rng.integers(30, size=rows), rng.uniform(-1, 1, rows)
    return pd.Categorical(site), time, 0.4 + np.random.default_rng(0).normal(0, 0.7, 30)[site] * time


def nights(rng, rows):
    times = pd.Timestamp("2021-03-05") + pd.to_timedelta(rng.integers(365 * 86_400, size=rows), "s")
    return times, rng.normal(size=rows), times.hour < 6


def paydays(rng, rows):
    days = pd.Timestamp("2021-03-05") + pd.to_timedelta(rng.integers(1500, size=rows), "D")
    return days, rng.normal(size=rows), np.isin(days.day, (1, 2, 15, 16))


JOINT = {
    "a cut-off on a ratio": body_mass,
    "a narrow band": near_in_age,
    "two thresholds": two_thresholds,
    "a trend for each site": site_trends,
    "the hour of a timestamp": nights,
    "paydays": paydays,
}


def joint(draw, seed, rows=2000, binary=False):
    """One function of A and B confounds. The effect is 1, or 0 on a binary outcome."""
    rng = np.random.default_rng(seed)
    a, b, cause = draw(rng, rows)
    x = coin(rng, expit(1.8 * cause - 0.9))
    y = coin(rng, expit(1.8 * cause - 1)) if binary else x + 2 * cause + rng.normal(size=rows)
    return {"A": a, "B": b, "X": x, "Y": y}


def events(seed, rows=3000):
    """The rate is highest where controls are fewest. The rate ratio is exp(0.3)."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = coin(rng, expit(z))
    return {"Z": z, "X": x, "Y": rng.poisson(np.exp(z + 0.3 * x))}


def survey(seed, rows=1000):
    """A tenth of the population, with an effect of 4, is half of the sample."""
    rng = np.random.default_rng(seed)
    group, z = rng.integers(2, size=rows), rng.normal(size=rows)
    x = coin(rng, expit(z))
    return {"Z": z, "X": x, "Y": 4 * x * group + z + rng.normal(size=rows), "wt": np.where(group, 1, 9)}


def schools(seed, rows=1000, count=40):
    """Whole schools are treated, more often where Z is high. The effect is 1."""
    rng = np.random.default_rng(seed)
    z, school = rng.normal(size=count), rng.integers(count, size=rows)
    x, mean = coin(rng, expit(z / 2)), z + rng.normal(size=count)
    return {"Z": z[school], "X": x[school], "Y": (x + mean)[school] + rng.normal(size=rows), "school": school}


def clustered_front_door(seed, rows=2000, count=50):
    rng = np.random.default_rng(seed)
    school = rng.integers(count, size=rows)
    u = rng.normal(size=count)[school] + rng.normal(size=rows)
    x = coin(rng, expit(u))
    m = coin(rng, 0.2 + rng.uniform(0.4, 0.8, count)[school] * x)
    return {"X": x, "M": m, "Y": 2 * m + u + rng.normal(size=rows), "school": school}


def tabulated(graph, rows):
    """A table of counts, and its true risk ratio."""
    model = StructuralModel.random(graph, seed=1)

    def sample(seed):
        return model.frame(rows, seed=seed).value_counts().reset_index(name="Freq")

    return Scenario(graph, RISK_RATIO, sample, float(model.value(RISK_RATIO)), {"counts": "Freq"})


def treated(seed, rows=800):
    """The effect is 1.6 among the treated, and 0.4 among the others."""
    rng = np.random.default_rng(seed)
    z = rng.uniform(-1, 1, rows)
    x = coin(rng, 0.5 + 0.3 * z)
    return {"Z": z, "X": x, "Y": x * (1 + 3 * z) + z + rng.normal(size=rows)}


def mediated(seed, rows=1000):
    """Through M the effect is 0.8 * 1.5, and through N 0.9 * 0.5. The natural direct effect is 1."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = coin(rng, expit(0.7 * z))
    m = 0.8 * x + 0.5 * z + rng.normal(size=rows)
    y = x + m * (1 + 0.5 * x) + z + rng.normal(size=rows)
    n = 0.5 * x + 0.5 * m + rng.normal(size=rows)
    return {"Z": z, "X": x, "M": m, "N": n, "Y": y, "Y2": y + 0.5 * n}


def smooth_front_door(seed, rows=1000):
    """The effect is 2."""
    rng = np.random.default_rng(seed)
    u, z = rng.normal(size=(2, rows))
    x = coin(rng, expit(u + z / 2))
    m = x + z / 2 + rng.normal(size=rows)
    return {"Z": z, "X": x, "M": m, "Y": 2 * m + 2 * u + z + rng.normal(size=rows)}


def over_time(seed, rows=1200):
    """The effect of both treatments is 2. D is 1 for those who left before L was measured."""
    rng = np.random.default_rng(seed)
    z, u = rng.normal(size=(2, rows))
    first = coin(rng, expit(z / 2))
    marker = first + u + rng.normal(size=rows)
    second = coin(rng, expit(0.5 * marker + 0.3 * z - 0.25))
    y = first + second + z + u + rng.normal(size=rows)
    return {"Z": z, "X1": first, "D": coin(rng, expit(z * first - 2)), "L": marker, "X2": second, "Y": y}


def dropouts(seed, rows=1200):
    data = over_time(seed, rows)
    return data | {name: np.where(data["D"], np.nan, data[name]) for name in ("L", "X2", "Y")}


def missing_outcome(seed, rows=1000):
    """The effect is 1."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = coin(rng, expit(z / 2))
    seen = coin(rng, expit(1 - 0.7 * z + 0.5 * x))
    return {"Z": z, "X": x, "Y": np.where(seen, x * (1 + z) + z + rng.normal(size=rows), np.nan)}


def encouraged(seed, rows=800, strength=2.0, binary=True):
    """W confounds the instrument Z. The effect is 1."""
    rng = np.random.default_rng(seed)
    u, w = rng.normal(size=(2, rows))
    z = coin(rng, expit(w / 2)) if binary else w / 2 + rng.normal(size=rows)
    x = coin(rng, expit(strength * z - 1 + 2 * u)) if binary else strength * z + u + rng.normal(size=rows)
    return {"W": w, "Z": z, "X": x, "Y": x + 2 * u + w + rng.normal(size=rows)}


def discrete(graph, query, rows=2000, states=2, **options):
    model = StructuralModel.random(graph, seed=1, states=states)
    return Scenario(
        graph, query, lambda seed: model.sample(rows, seed=seed), float(model.value(query)), options
    )


def scenarios():
    def two(sample=curved, query=EFFECT, truth=2.5, **options):
        return Scenario(TWO_CONFOUNDERS, query, sample, truth, options)

    linear = {"propensity": LogisticRegression(C=1e6), "outcome": LinearRegression()}
    ratio = binary_risk(1) / binary_risk(0)
    subgroup = "E[Y | do(X=1), B=1] - E[Y | do(X=0), B=1]"
    return {
        "aipw, default models": two(),
        "aipw, default models, 200 rows": two(partial(curved, rows=200)),
        "aipw, both models right": two(propensity=RIGHT, outcome=RIGHT),
        "aipw, wrong propensity": two(propensity=WRONG, outcome=RIGHT),
        "aipw, wrong outcome": two(propensity=RIGHT, outcome=WRONG),
        "aipw, learners, wrong propensity": two(partial(curved, bend_y=0), **linear),
        "aipw, learners, wrong outcome": two(partial(curved, bend_x=0), **linear),
        "ipw": two(method="ipw", propensity=RIGHT),
        "ipw, default model": two(method="ipw"),
        "regression": two(method="regression", outcome=f"X * (A + B) + {RIGHT}"),
        "regression, default model": two(method="regression"),
        "conditional effect": two(query=subgroup, truth=3),
        "risk ratio": Scenario(BACK_DOOR, RISK_RATIO, binary, ratio, {}),
        "probability": Scenario(BACK_DOOR, "P(Y=1 | do(X=0))", binary, binary_risk(0), {}),
        "ratio of means, three arms": Scenario(
            BACK_DOOR, "E[Y | do(X=2)] / E[Y | do(X=0)]", three_arms, 1.8, {}
        ),
        "continuous treatment": Scenario(BACK_DOOR, EFFECT, dose, 1.5, {}),
        "discrete covariates": discrete(TWO_CONFOUNDERS, EFFECT, states={"A": 3}),
        "plugin, front door": discrete(FRONT_DOOR, RISK_RATIO),
        "plugin, front door, continuous outcome": Scenario(FRONT_DOOR, EFFECT, front_door, 1.2, {}),
        "plugin, napkin": Scenario(NAPKIN, EFFECT, napkin, 0.2, {}),
        "plugin, sequential": discrete(SEQUENTIAL, BOTH),
        "30 site codes": Scenario(BACK_DOOR, EFFECT, sites, 1, {}),
        "30 site codes, faint": Scenario(BACK_DOOR, EFFECT, partial(sites, rows=600, strength=0.3), 1, {}),
        "100 site codes": Scenario(BACK_DOOR, EFFECT, partial(sites, rows=1000, count=100), 1, {}),
        "a level with one row": two(rare_level),
        "a dose that is mostly 0": Scenario(BACK_DOOR, EFFECT, mostly_zero, 2.02, {}),
        "Kang and Schafer": Scenario(FOUR_CONFOUNDERS, EFFECT, kang_schafer, 0, {}),
        **{f"joint, {name}": two(partial(joint, draw), truth=1) for name, draw in JOINT.items()},
        "joint, binary outcome": two(partial(joint, body_mass, binary=True), truth=0),
        "rate ratio": Scenario(BACK_DOOR, "E[Y | do(X=1)] / E[Y | do(X=0)]", events, np.exp(0.3), {}),
        **{
            f"{design}, {method}": Scenario(BACK_DOOR, EFFECT, sample, truth, {"method": method, **options})
            for design, sample, truth, options in [
                ("weights", survey, 0.4, {"weights": "wt"}),
                ("40 clusters", schools, 1, {"cluster": "school"}),
            ]
            for method in ("aipw", "ipw", "regression")
        },
        "50 clusters, plugin": Scenario(FRONT_DOOR, EFFECT, clustered_front_door, 1.2, {"cluster": "school"}),
        "counts": tabulated(BACK_DOOR, 1000),
        "on the treated": Scenario(BACK_DOOR, ON_TREATED, treated, 1.6, {}),
        "on the untreated": Scenario(BACK_DOOR, "E[Y_{X=1} - Y_{X=0} | X=0]", treated, 0.4, {}),
        "natural indirect effect": Scenario(MEDIATED, INDIRECT, mediated, 1.2, {}),
        "natural direct effect": Scenario(MEDIATED, "E[Y_{X=1, M_{X=0}}] - E[Y_{X=0}]", mediated, 1, {}),
        "two mediators": Scenario(
            TWO_MEDIATORS, "E[Y2_{X=1}] - E[Y2_{X=1, M_{X=0}, N_{X=0}}]", mediated, 1.65, {}
        ),
        "front door, continuous mediator": Scenario(COVARIATE_FRONT_DOOR, EFFECT, smooth_front_door, 2, {}),
        "treatments over time": Scenario(OVER_TIME, BOTH, over_time, 2, {}),
        "treatments over time, ipw": Scenario(OVER_TIME, BOTH, over_time, 2, {"method": "ipw"}),
        "treatments over time, dropouts": Scenario(DROPOUTS, BOTH_UNCENSORED, dropouts, 2, {}),
        "outcome missing at random": Scenario(MISSING, EFFECT, missing_outcome, 1, {}),
        **{
            f"instrument, {kind}": Scenario(
                INSTRUMENT, EFFECT, partial(encouraged, **options), 1, {"method": "instrument"}
            )
            for kind, options in [
                ("binary", {}),
                ("binary and weak", {"strength": 0.2}),
                ("continuous", {"strength": 0.5, "binary": False}),
                ("continuous and weak", {"strength": 0.05, "binary": False}),
            ]
        },
    }


class Record(NamedTuple):
    coverage: float
    bias: float
    spread: float  # the standard deviation of the estimates
    claimed: float  # their root-mean-square standard error


def simulate(scenario, runs):
    estimates = [scenario.estimate(seed) for seed in range(runs)]
    values, errors = np.array([(each.value, each.standard_error) for each in estimates]).T
    covered = [each.interval[0] <= scenario.truth <= each.interval[1] for each in estimates]
    return Record(np.mean(covered), values.mean() - scenario.truth, values.std(), np.sqrt(np.mean(errors**2)))
