"""Benchmarks. Run one as `python -m dreamwalking.scripts.benchmarks.<name>` in a checkout."""
