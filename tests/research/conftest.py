"""The research tools are tried on the same small recordings as the evaluation."""

from dreamwalking.tests.evaluation.conftest import one_thread, studio

__all__ = ["one_thread", "studio"]
