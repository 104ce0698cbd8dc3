"""A simulated participant and headset, which reach the product over LSL and the websocket."""
