"""Means with their uncertainty. Repeats are averaged, and then tasks weigh equally."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

Method = Literal["clustered", "bootstrap"]
# What an interval generalises over: new cases, new seeds of these cases, or resampled tasks.
Basis = Literal["cases", "seeds", "bootstrap"]
# Each task's values, one for each repeat, by (case, task).
Sample = Mapping[tuple[str, str], Sequence[float]]

ALPHA = 0.05
POWER = 0.8
ENOUGH_CASES = 5
RESAMPLES = 10_000


def mean(values: Iterable[float]) -> float:
    values = list(values)
    return math.fsum(values) / len(values)


def variance(values: Sequence[float]) -> float:
    centre = mean(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def t_quantile(probability: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))


class Estimate(NamedTuple):
    """A mean. The rest is None where the data cannot say how far off it may be."""

    mean: float
    standard_error: float | None = None
    interval: tuple[float, float] | None = None
    basis: Basis | None = None
    freedom: float | None = None

    def p_value(self, null: float = 0.0) -> float | None:
        """Two-sided."""
        from scipy.special import stdtr

        if self.standard_error is None or self.freedom is None:
            return None
        gap = abs(self.mean - null)
        if self.standard_error < 1e-12:
            return float(gap < 1e-9)
        return float(2 * stdtr(self.freedom, -gap / self.standard_error))

    def detectable(self) -> float | None:
        """The smallest true difference that this much evidence finds four times in five."""
        if self.standard_error is None or self.freedom is None:
            return None
        quantiles = t_quantile(1 - ALPHA / 2, self.freedom) + t_quantile(POWER, self.freedom)
        return quantiles * self.standard_error


def _t(centre: float, error: float, freedom: float, basis: Basis) -> Estimate:
    half = t_quantile(1 - ALPHA / 2, freedom) * error
    return Estimate(centre, error, (centre - half, centre + half), basis, freedom)


def over_cases(sample: Sample) -> Estimate:
    """The cluster-robust (CR1) error, with a t interval on one less than the number of cases."""
    centre = mean(map(mean, sample.values()))
    residuals: dict[str, float] = defaultdict(float)
    for (case, _), values in sample.items():
        residuals[case] += mean(values) - centre
    cases = len(residuals)
    if cases < 2:
        return Estimate(centre)
    squares = math.fsum(residual**2 for residual in residuals.values())
    return _t(centre, math.sqrt(squares * cases / (cases - 1)) / len(sample), cases - 1, "cases")


def _over_seeds(centre: float, strata: Iterable[tuple[float, Sequence[float]]]) -> Estimate:
    """Fixed strata, each a weight and its draws. Degrees of freedom by Welch and Satterthwaite."""
    parts = [(weight**2 * variance(draws) / len(draws), len(draws) - 1) for weight, draws in strata]
    total = math.fsum(part for part, _ in parts)
    spread = math.fsum(part**2 / freedom for part, freedom in parts)
    freedom = total**2 / spread if spread else sum(freedom for _, freedom in parts)
    return _t(centre, math.sqrt(total), freedom, "seeds")


def _bootstrap(means: Sequence[float]) -> Estimate:
    """Percentiles of resampled tasks, from a fixed seed so that a report repeats."""
    import numpy

    generator, values = numpy.random.default_rng(0), numpy.array(means)
    batches = 1 + len(means) // 100
    shape = RESAMPLES // batches + 1, len(means)
    drawn = numpy.concatenate([generator.choice(values, shape).mean(1) for _ in range(batches)])
    low, high = numpy.quantile(drawn, [ALPHA / 2, 1 - ALPHA / 2])
    return Estimate(mean(means), float(drawn.std(ddof=1)), (float(low), float(high)), "bootstrap")


def estimate(sample: Sample, method: Method = "clustered") -> Estimate:
    """The mean over tasks, with the interval that the sample can bear."""
    means = [mean(sample[task]) for task in sorted(sample)]
    if method == "bootstrap" and len(means) > 1:
        return _bootstrap(means)
    cases = defaultdict(list)
    for (case, _), values in sample.items():
        cases[case].append(mean(values))
    if len(cases) < ENOUGH_CASES:
        if all(len(values) > 1 for values in sample.values()):
            return _over_seeds(mean(means), ((1 / len(means), one) for one in sample.values()))
        # Without repeats, a case's variants stand in for its seeds: too wide, if anything.
        # Variants that all score the same say nothing about seeds.
        variants = cases.values()
        if min(map(len, variants)) > 1 and any(len(set(one)) > 1 for one in variants):
            return _over_seeds(mean(means), ((len(one) / len(means), one) for one in variants))
    return over_cases(sample)


def run_to_run(sample: Sample) -> float | None:
    """The standard deviation between repeats of one task, pooled over tasks."""
    repeated = [values for values in sample.values() if len(values) > 1]
    if not repeated:
        return None
    squares = math.fsum(variance(values) * (len(values) - 1) for values in repeated)
    return math.sqrt(squares / sum(len(values) - 1 for values in repeated))


def pass_at_k(runs: int, passed: int, k: int) -> float:
    """The chance that some of `k` runs, drawn without replacement, passed."""
    return 1 - math.comb(runs - passed, k) / math.comb(runs, k)


def pass_all_k(runs: int, passed: int, k: int) -> float:
    """The chance that all of `k` runs, drawn without replacement, passed."""
    return math.comb(passed, k) / math.comb(runs, k)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays at ALPHA."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
        adjusted[place] = highest
    return adjusted


def correlation(points: Sequence[tuple[float, float]]) -> float | None:
    """Pearson's. None with under three points, or if either side never varies."""
    import statistics

    xs, ys = [x for x, _ in points], [y for _, y in points]
    if len(points) < 3 or len(set(xs)) == 1 or len(set(ys)) == 1:
        return None
    return statistics.correlation(xs, ys)
