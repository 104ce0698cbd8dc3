"""EEG in: amplifiers, files, clocks, channels, signal quality and the recorder."""
