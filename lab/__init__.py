"""The lab day: one program that the console leads from the amplifier to the next participant."""
