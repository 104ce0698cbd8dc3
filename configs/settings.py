"""Every setting, as one typed tree."""

from pydantic import ValidationError

from ..acquisition.file_settings import ChannelSettings, EventSettings
from ..acquisition.settings import AmplifierSettings, ClockSettings
from ..base.errors import InputError
from ..base.section import Section
from ..decoder.settings import AdaptationSettings, DecoderSettings
from ..generation.settings import MeshSettings
from ..generation.truth_settings import TruthSettings
from ..speech.settings import SpeechSettings
from .remote_settings import RemoteSettings
from .server_settings import ServerSettings
from .session_settings import CalibrationSettings, SessionSettings, StudySettings


class Settings(Section):
    session: SessionSettings = SessionSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    study: StudySettings = StudySettings()
    server: ServerSettings = ServerSettings()
    amplifier: AmplifierSettings = AmplifierSettings()
    channels: ChannelSettings = ChannelSettings()
    clock: ClockSettings = ClockSettings()
    events: EventSettings = EventSettings()
    decoder: DecoderSettings = DecoderSettings()
    adaptation: AdaptationSettings = AdaptationSettings()
    mesh: MeshSettings = MeshSettings()
    truth: TruthSettings = TruthSettings()
    speech: SpeechSettings = SpeechSettings()
    remote: RemoteSettings = RemoteSettings()

    def changed(self, section: str, **values: object) -> "Settings":
        """Return a copy with these values in one section, checked as a settings file's would be."""
        before = getattr(self, section)
        try:
            return self.model_copy(update={section: type(before).model_validate(dict(before) | values)})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"`{'.'.join([section, *map(str, fault['loc'][:1])])}`: {fault['msg']}.") from None
