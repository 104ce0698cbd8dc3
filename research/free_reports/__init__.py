"""Free reports, after Horikawa et al. 2013: from a table of sentences to what the EEG before each says of them."""
