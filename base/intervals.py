"""How far a measured share may lie from the true one. scipy.stats has this too, but takes half a second to load."""

from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def binomial_interval(hits: float, trials: float) -> tuple[float, float]:
    """Return Wilson's 95% interval of `hits / trials`. Effective counts are rounded to whole trials."""
    count = max(round(trials), 1)
    share, pull = round(hits / trials * count) / count, Z**2 / count
    middle, reach = share + pull / 2, Z * ((share * (1 - share) + pull / 4) / count) ** 0.5
    return 0.0 if share == 0 else (middle - reach) / (1 + pull), 1.0 if share == 1 else (middle + reach) / (1 + pull)
