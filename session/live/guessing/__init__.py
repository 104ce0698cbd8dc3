"""From a trial's samples to the guess that is shown."""
