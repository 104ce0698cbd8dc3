"""The slow back ends, which are other programs."""
