#include "dw_audio.h"

namespace dw {

void Voice::record(std::optional<int> trial, Link& link) {
    if (trial_) flush(true, link);
    trial_ = trial;
    first_ = true;
}

void Voice::hear(const float* samples, int frames, int channels, int rate_hz, Link& link) {
    // Unreal's socket thread may send only 30 messages a second, and ten of those are pongs.
    constexpr int kPiecesPerSecond = 8;
    if (!trial_ || channels < 1 || rate_hz < 8000 || rate_hz > 192000) return;
    rate_hz_ = rate_hz;
    for (int frame = 0; frame < frames; frame++) {
        float mean = 0;
        for (int channel = 0; channel < channels; channel++) mean += *samples++ / static_cast<float>(channels);
        const auto bits = static_cast<std::uint16_t>(std::lround(32767 * std::fmax(-1.0f, std::fmin(1.0f, mean))));
        batch_ += {static_cast<char>(bits), static_cast<char>(bits >> 8)};
        if (static_cast<int>(batch_.size() / 2) >= rate_hz / kPiecesPerSecond) flush(false, link);
    }
}

void Voice::flush(bool last, Link& link) {
    const std::string fields = field("trial", *trial_) + field("rate_hz", rate_hz_) +
                               field("samples", static_cast<int>(batch_.size() / 2)) +
                               field("first", jsonFlag(first_)) + field("last", jsonFlag(last));
    link.sendBinary(writeFrame(R"({"type":"audio")" + fields + "}", batch_));
    batch_.clear();
    first_ = false;
}

std::vector<std::int16_t> toneSamples() {
    constexpr double kPitch_hz = 660, kLength_s = 0.6, kAttack_s = 0.015;
    std::vector<std::int16_t> samples;
    for (int i = 0; i < kLength_s * kToneRate_hz; i++) {
        const double time_s = static_cast<double>(i) / kToneRate_hz;
        const double gain = 0.2 * std::fmin(time_s / kAttack_s, std::exp(-10 * (time_s - kAttack_s)));
        samples.push_back(static_cast<std::int16_t>(32767 * gain * std::sin(6.283185307 * kPitch_hz * time_s)));
    }
    return samples;
}

}  // namespace dw
