"""Studies in which a careless default gives a confident wrong number."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from prover import InputError, estimate
from tests.estimation.scenarios import (
    BACK_DOOR,
    EFFECT,
    JOINT,
    TWO_CONFOUNDERS,
    body_mass,
    coin,
    curved,
    joint,
    schools,
    sites,
)

TREES = {
    "propensity": GradientBoostingClassifier(n_estimators=30, max_depth=2),
    "outcome": GradientBoostingRegressor(n_estimators=40, max_depth=2),
}


def confounded(z, effect):
    """The effect of X is 1."""
    rng = np.random.default_rng(1)
    x = coin(rng, expit(effect - effect.mean()))
    return pd.DataFrame({"Z": z, "X": x, "Y": x + 2 * effect + rng.normal(size=len(z))})


@pytest.mark.parametrize("cluster", ["Z", "school", "room"])
@pytest.mark.parametrize("models", [{}, TREES], ids=["default", "learners"])
def test_site_codes_that_are_also_the_clusters(cluster, models):
    data = pd.DataFrame(sites(0, 3000))
    data = data.assign(school=data.Z, room=2 * data.Z + data.index % 2)
    assert estimate(BACK_DOOR, EFFECT, data, cluster=cluster, **models).value == pytest.approx(1, abs=0.12)


def test_trees_learn_many_small_sites():
    assert estimate(BACK_DOOR, EFFECT, sites(0, 3000, 100), **TREES).value == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("cuts", [[65], [50, 75]])
def test_a_confounder_that_acts_in_steps(cuts):
    age = np.random.default_rng(0).uniform(40, 90, 10_000)
    result = estimate(BACK_DOOR, EFFECT, confounded(age, 2.0 * (np.digitize(age, cuts) % 2)))
    assert "step(Z)" in result.to_dict()["models"]["propensity"]
    assert result.value == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("years", [3, 10])
def test_a_confounder_that_acts_by_the_season(years):
    day = np.random.default_rng(0).integers(365 * years, size=10_000)
    result = estimate(BACK_DOOR, EFFECT, confounded(day, np.sin(2 * np.pi * day / 365)))
    assert "cycle(Z)" in result.to_dict()["models"]["propensity"]
    assert result.value == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_the_noise_of_clusters_is_no_cycle(seed):
    assert "cycle" not in str(
        estimate(BACK_DOOR, EFFECT, schools(seed), cluster="school").to_dict()["models"]
    )


def test_a_confounder_that_acts_by_the_weekday():
    day = np.random.default_rng(0).integers(1500, size=4000)
    assert estimate(BACK_DOOR, EFFECT, confounded(day, 1.0 * (day % 7 > 4))).value == pytest.approx(
        1, abs=0.1
    )


@pytest.mark.parametrize(("rows", "is_warned"), [(20_000, False), (3000, True)])
def test_more_codes_than_a_model_has_room_for(rows, is_warned):
    rng = np.random.default_rng(0)
    site = rng.integers(700, size=rows)
    result = estimate(BACK_DOOR, EFFECT, confounded(10_000 + 7 * site, 0.5 * rng.normal(size=700)[site]))
    assert result.value == pytest.approx(1, abs=0.15 if is_warned else 0.05)
    assert ("too many to adjust for fully" in " ".join(result.warnings)) == is_warned


def test_many_codes_in_any_order_and_by_any_method():
    site = np.tile(np.arange(2500), 16)
    data = confounded(site, 0.5 * np.random.default_rng(0).normal(size=2500)[site])
    assert estimate(BACK_DOOR, EFFECT, data).value == pytest.approx(1, abs=0.05)
    assert "act as codes" in " ".join(estimate(BACK_DOOR, EFFECT, data, method="regression").warnings)
    with pytest.raises(InputError, match="too many for ipw to adjust for: use the default method"):
        estimate(BACK_DOOR, EFFECT, data, method="ipw")


def test_ipw_refuses_codes_that_a_binary_outcome_barely_shows():
    rng = np.random.default_rng(0)
    site = rng.integers(700, size=2000)
    data = confounded(site, 1.8 * (rng.random(700) < 0.4)[site])
    data["Y"] = coin(rng, expit(data.Y / 3 - 1))
    with pytest.raises(InputError, match="too many for ipw"):
        estimate(BACK_DOOR, EFFECT, data, method="ipw")


def test_ipw_takes_whole_amounts():
    income = np.random.default_rng(0).integers(1000, size=5000)
    result = estimate(BACK_DOOR, EFFECT, confounded(income, income / 500), method="ipw")
    assert result.value == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", JOINT)
def test_covariates_that_confound_together(name, binary):
    result = estimate(TWO_CONFOUNDERS, EFFECT, joint(JOINT[name], 0, 5000, binary))
    assert result.value == pytest.approx(0 if binary else 1, abs=0.035 if binary else 0.08)


@pytest.mark.parametrize("options", [{}, {"method": "ipw"}, {"method": "regression"}, {"cluster": "home"}])
def test_a_boundary_is_found_by_any_method_and_the_same_each_time(options):
    data = joint(body_mass, 1, 12_000) | {"home": np.arange(12_000) // 3}
    result, again = (estimate(TWO_CONFOUNDERS, EFFECT, data, **options) for _ in range(2))
    assert "region(A, B)" in str(result)
    assert result.value == again.value == pytest.approx(1, abs=0.06)


def test_times_in_a_file_keep_their_hours(tmp_path):
    pd.DataFrame(joint(JOINT["the hour of a timestamp"], 0)).to_csv(path := tmp_path / "study.csv")
    assert "region(hour(A))" in str(estimate(TWO_CONFOUNDERS, EFFECT, path))


@pytest.mark.parametrize("seed", range(5))
def test_noise_makes_no_region(seed):
    assert "region" not in str(estimate(TWO_CONFOUNDERS, EFFECT, curved(seed)))
    assert "region" not in str(estimate(BACK_DOOR, EFFECT, schools(seed), cluster="school"))


def test_copies_of_a_row_make_no_code():
    income = np.random.default_rng(0).integers(100_000, size=2000)
    data = confounded(income, income / 50_000)
    result = estimate(BACK_DOOR, EFFECT, pd.concat([data, data, data]))
    assert "mean residual" not in str(result)


def test_a_scale_that_runs_to_nine_has_no_code():
    z = np.random.default_rng(0).integers(-9, 10, 1000)
    assert not estimate(BACK_DOOR, EFFECT, confounded(z, z / 9)).warnings


def test_yes_beside_one_is_questioned():
    z = np.random.default_rng(0).integers(4, size=400)
    data = confounded(np.array(["0", "1", "no", "yes"])[z], z % 2)
    assert "count as two states" in " ".join(estimate(BACK_DOOR, EFFECT, data, categorical=["Z"]).warnings)


def test_a_mark_that_is_not_used_is_noted():
    z = np.random.default_rng(0).normal(size=200)
    result = estimate("Z -> X -> Y; Z [adjusted]", EFFECT, confounded(z, 0 * z))
    assert "The mark [adjusted] on Z is not used" in str(result)


@pytest.mark.parametrize("codes", [[-99], [999], [998, 999], [777, 999], [-9], [-7, -8, -9]])
def test_a_code_for_no_answer_among_amounts(codes):
    z = np.random.default_rng(0).uniform(0, 100, 1000)
    data = confounded(z, z / 50)
    assert not estimate(BACK_DOOR, EFFECT, data).warnings
    data.loc[:39, "Z"] = np.resize(codes, 40)
    assert f"Is Z={codes[-1]} a code for no answer?" in " ".join(estimate(BACK_DOOR, EFFECT, data).warnings)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_dates_are_days_in_any_file(tmp_path, suffix):
    days = np.random.default_rng(0).integers(700, size=400)
    data, path = confounded(pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), days / 400), tmp_path
    (data.to_csv if suffix == "csv" else data.to_excel)(path := path / f"study.{suffix}", index=False)
    assert estimate(BACK_DOOR, EFFECT, path).value == pytest.approx(estimate(BACK_DOOR, EFFECT, data).value)
    data = data.astype({"Z": str})
    data.loc[5, "Z"] = "2020-02-30"
    with pytest.raises(InputError, match="'2020-02-30', which is no date"):
        estimate(BACK_DOOR, EFFECT, data)


def test_stata_s_labels_of_0_and_1_keep_their_numbers(tmp_path):
    data = pd.DataFrame(sites(0, 500, 3))
    data = data.assign(Y=(data.Y > 0).astype(int), unused=data.Z)
    labels = {"X": {0: "usual", 1: "new"}, "Y": {0: "well", 1: "ill"}, "unused": {1: "other", 2: "other"}}
    data.to_stata(path := tmp_path / "study.dta", value_labels=labels)
    for query in (EFFECT, "P(Y=ill | do(X=new)) - P(Y=ill | do(X=usual))"):
        assert estimate(BACK_DOOR, query, path).value == pytest.approx(
            estimate(BACK_DOOR, EFFECT, data).value
        )
