"""Benchmarks and asset builders. Run one as `python -m dreamwalking.scripts.<name>` in a checkout."""
