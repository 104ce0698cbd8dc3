"""Streams: finding them, pulling from them, recording them and playing them."""
