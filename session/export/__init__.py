"""Sessions for analysis elsewhere: as BIDS data sets that stand alone, and as MNE and pandas objects."""
