"""When is the concept in the EEG?"""
