"""Two decoders to name in `decoder.recipe`, or to copy. docs/guides/own-decoder.md explains them."""
