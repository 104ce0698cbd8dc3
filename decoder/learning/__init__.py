"""Go on learning from spoken words."""
