"""What a cloud claims, how that looks, and the prior that it is measured against."""
