"""Does seeing transfer to imagining?"""
