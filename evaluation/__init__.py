"""Is there a signal? Splits, statistics, controls and the report."""
