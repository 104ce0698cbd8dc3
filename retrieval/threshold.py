from pydantic import BaseModel


class Thresholds(BaseModel):
    """The least cosine between hypothesis and truth that counts as the same concept."""

    mean: float
    picture: float
