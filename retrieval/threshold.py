from pydantic import BaseModel


class Thresholds(BaseModel):
    """The least cosine between hypothesis and truth that counts as the same concept."""

    mean: float
    picture: float


def derive_thresholds(vectors, means, counts):
    return Thresholds(mean=0.9, picture=0.3)
