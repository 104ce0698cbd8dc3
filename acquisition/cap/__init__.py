"""The cap check: steady verdicts on a live stream, its traces and spectrum, and headset off against on."""
