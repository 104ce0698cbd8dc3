"""Which image encoder's vectors can best be decoded?"""
