"""Settings for painting a picture of the spoken word."""

from pydantic import Field, field_validator

from ..base.section import Section


class TruthSettings(Section):
    """Where the picture of a spoken word comes from."""

    model: str | None = Field(default=None, min_length=1)
    """A diffusers text-to-image model, such as "stabilityai/sd-turbo", or its folder. It needs the `truth` extra.
    With none, truth is the concept's pictures in the catalogue."""

    prompt: str = "a photo of a single {word}, whole and centred, on a plain background"
    """What the model is asked for. {word} stands for the spoken word."""

    steps: int = Field(default=4, ge=1, le=200)
    """Denoising steps. The default suits turbo and schnell models; an undistilled one needs about 30."""

    guidance: float = Field(default=0.0, ge=0)
    """Guidance scale. The default suits turbo and schnell models; an undistilled one needs about 7.5."""

    size: int = Field(default=512, ge=16, le=2048, multiple_of=16)
    """The picture's side in pixels."""

    seed: int = Field(default=0, ge=0, lt=2**63)
    """On one machine, a word and a seed always give the same picture."""

    @field_validator("prompt")
    @classmethod
    def _names_the_word(cls, prompt: str) -> str:
        if "{word}" not in prompt:
            raise ValueError("must contain {word}, or every word would get the same picture")
        return prompt
