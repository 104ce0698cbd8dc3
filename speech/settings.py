"""Settings for hearing the participant's word."""

from typing import Annotated, Literal

from pydantic import Field

from ..base.languages import CODE
from ..base.section import Section


class SpeechSettings(Section):
    """How a spoken word becomes text."""

    enabled: bool = True
    """Whether to listen at all. The operator can always type the word."""

    backend: Literal["transformers", "openai-whisper"] = "transformers"
    """What runs Whisper. "openai-whisper" needs the extra of that name."""

    model: Annotated[str, Field(min_length=1)] | None = None
    """For transformers, a hub id or a folder. For openai-whisper, a name such as "base" or a checkpoint file. Without
    it, whisper-base for English and whisper-small for any other language."""

    language: str = Field(default="en", pattern=CODE)
    """The code of the participant's language. English and Italian are built in; `dreamwalking language` adds others."""

    keep_audio: bool = False
    """Whether to store each utterance with the session. A voice identifies a person, so this needs their consent."""

    max_seconds: float = Field(default=10.0, gt=0, le=30)
    """The longest utterance that is heard. Whisper's own limit is 30 s."""

    @property
    def whisper(self) -> str:
        return self.model or f"openai/whisper-{'base' if self.language == 'en' else 'small'}"
