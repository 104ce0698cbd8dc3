"""The speed-ups that reach into private parts of a library stop at its newest version that they were tested with."""

from importlib.metadata import version

NEWEST_TESTED = {"torch": (2, 16), "transformers": (5, 27)}


def is_tested(package: str) -> bool:
    """With a later version, the caller takes the library's public route, which is slower."""
    return tuple(map(int, version(package).split(".")[:2])) <= NEWEST_TESTED[package]
