"""Benchmarks and asset builders, which run in a checkout."""
