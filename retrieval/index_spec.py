"""How a large catalogue is searched. The build chooses it, and records how well it does."""

from pydantic import BaseModel, ConfigDict


class IndexSpec(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    recipe: str
    """FAISS's factory string."""
    probes: int
    """How many of the index's lists a query reads."""
    shortlist: int
    """How many of its best guesses are then ranked by their exact vectors."""
    recall: dict[str, float]
    """Recall@10 against exact search for each kind of query, on queries that chose nothing."""
