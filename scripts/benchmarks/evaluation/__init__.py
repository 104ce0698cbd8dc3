"""The evaluation's false alarms and speed."""
