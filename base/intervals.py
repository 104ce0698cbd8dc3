"""How far a measured share may lie from the true one."""


def binomial_interval(hits: float, trials: float) -> tuple[float, float]:
    """Return Wilson's 95% interval of `hits / trials`. Effective counts are rounded to whole trials."""
    from scipy.stats import binomtest  # slow to import, and most commands never get here

    count = max(round(trials), 1)
    low, high = binomtest(round(hits / trials * count), count).proportion_ci(method="wilson")
    return float(low), float(high)
