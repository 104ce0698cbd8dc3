"""The image encoders whose features `compare` decodes."""
