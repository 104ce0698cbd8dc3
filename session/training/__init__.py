"""From stored trials and words to a participant's model."""
