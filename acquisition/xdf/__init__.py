"""XDF, the format that sessions are recorded in."""
