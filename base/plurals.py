"""A number with its noun."""


def counted(count: int, one: str, many: str = "") -> str:
    """Return "1 trial" or "2 trials". `many` is for a plural that is more than an added s."""
    return f"{count} {one if count == 1 else many or f'{one}s'}"
