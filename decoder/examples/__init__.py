"""Two decoders to name in `decoder.recipe`, or to copy. docs/own-decoder.md explains them."""
