"""Settings for hearing the participant's word."""

from typing import Literal

from pydantic import Field

from ..base.section import Section


class SpeechSettings(Section):
    """How a spoken word becomes text."""

    enabled: bool = True
    """Whether to listen at all. The operator can always type the word."""

    backend: Literal["transformers", "openai-whisper"] = "transformers"
    """What runs Whisper. "openai-whisper" needs the extra of that name."""

    model: str = Field(default="openai/whisper-base", min_length=1)
    """For transformers, a hub id or a folder. For openai-whisper, a name such as "base" or a checkpoint file."""

    language: Literal["en", "it"] = "en"
    """The language that the participant speaks: English or Italian."""

    keep_audio: bool = False
    """Whether to store each utterance with the session. A voice identifies a person, so this needs their consent."""

    max_seconds: float = Field(default=10.0, gt=0, le=30)
    """The longest utterance that is heard. Whisper's own limit is 30 s."""
