import itertools

import numpy
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from reports import statistics
from reports.statistics import estimate


def drawn(generator, cases, repeats=1):
    """Cases of 3 to 8 variants that share an effect, around a true mean of 0.4."""
    sample = {}
    for case in range(cases):
        effect = generator.normal(0.4, 0.25)
        for variant in range(generator.integers(3, 9)):
            centre = effect + generator.normal(0, 0.1)
            sample[str(case), str(variant)] = list(generator.normal(centre, 0.15, repeats))
    return sample


def covers(found, truth):
    return found.interval[0] <= truth <= found.interval[1]


def test_clustered_errors_intervals_and_p_values_agree_with_statsmodels():
    sample = drawn(numpy.random.default_rng(1), 12, repeats=3)
    means, groups = [numpy.mean(v) for v in sample.values()], [int(case) for case, _ in sample]
    fit = sm.OLS(means, numpy.ones(len(means))).fit(
        cov_type="cluster", cov_kwds={"groups": groups}, use_t=True
    )

    found = estimate(sample)

    assert found.basis == "cases"
    assert (found.mean, found.standard_error) == pytest.approx((fit.params[0], fit.bse[0]))
    assert found.interval == pytest.approx(fit.conf_int()[0])
    assert found.p_value() == pytest.approx(fit.pvalues[0])


def test_the_interval_covers_95_in_100_at_20_cases():
    generator = numpy.random.default_rng(2)

    covered = sum(covers(estimate(drawn(generator, 20)), 0.4) for _ in range(3000))

    assert 0.93 <= covered / 3000 <= 0.97


def test_with_few_cases_the_interval_is_welchs_over_seeds():
    first, second = [0.1, 0.5, 0.3], [0.9, 0.8, 0.85, 0.7]
    both = CompareMeans(DescrStatsW(first), DescrStatsW([-value for value in second]))

    found = estimate({("a", "base"): first, ("b", "base"): second})

    assert found.basis == "seeds"
    assert found.interval == pytest.approx(numpy.array(both.tconfint_diff(usevar="unequal")) / 2)


def test_the_interval_over_seeds_covers_the_mean_of_those_cases():
    generator, effects = numpy.random.default_rng(5), {"a": 0.1, "b": 0.9}

    def sample(variants, repeats):
        tasks = itertools.product(effects, variants)
        return {task: list(generator.normal(effects[task[0]], 0.2, repeats)) for task in tasks}

    for shape in (("xy", 3), ("vwxyz", 1)):
        assert (
            0.93 <= sum(covers(estimate(sample(*shape)), 0.5) for _ in range(2000)) / 2000 <= 0.97
        )


def test_one_run_gives_no_interval():
    assert estimate({("a", "base"): [0.5]}) == (0.5, None, None, None, None)


def test_the_bootstrap_repeats_and_is_narrower_because_it_ignores_cases():
    sample = drawn(numpy.random.default_rng(3), 20)
    means = [values[0] for values in sample.values()]

    found = estimate(sample, "bootstrap")

    assert found == estimate(sample, "bootstrap")
    assert found.interval == pytest.approx(DescrStatsW(means).tconfint_mean(), abs=0.005)
    assert found.standard_error < estimate(sample).standard_error


def test_the_detectable_difference_is_found_four_times_in_five():
    values = numpy.random.default_rng(4).normal(0, 0.3, 20)

    size = estimate({(str(n), ""): [value] for n, value in enumerate(values)}).detectable()

    assert TTestPower().power(size / values.std(ddof=1), 20, 0.05) == pytest.approx(0.8, abs=0.01)


def test_holm_agrees_with_statsmodels():
    p_values = [0.04, 0.001, 0.03, 0.6, 0.011, 0.7]

    assert statistics.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(("passed", "k"), [(0, 1), (1, 3), (2, 2), (3, 3), (4, 5), (5, 5)])
def test_pass_rates_equal_a_count_over_every_draw(passed, k):
    draws = list(itertools.combinations([True] * passed + [False] * (5 - passed), k))

    assert statistics.pass_at_k(5, passed, k) == pytest.approx(numpy.mean(list(map(any, draws))))
    assert statistics.pass_all_k(5, passed, k) == pytest.approx(numpy.mean(list(map(all, draws))))
