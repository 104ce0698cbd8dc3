"""DreamWalking: from an imagined object in EEG to a particle cloud in VR."""
