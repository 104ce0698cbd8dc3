// The spoken word on its way out, and the tone that says "open your eyes".
#pragma once

#include "dw_link.h"

namespace dw {

// Sends what the microphone hears during an utterance, and keeps nothing at any other time.
class Voice {
public:
    // Ends the utterance under way and, given a trial, starts one about it.
    void record(std::optional<int> trial, Link& link);
    // `samples` holds `frames` times `channels` values, interleaved.
    void hear(const float* samples, int frames, int channels, int rate_hz, Link& link);
    bool recording() const { return trial_.has_value(); }

private:
    void flush(bool last, Link& link);

    std::optional<int> trial_;
    std::string batch_;
    int rate_hz_ = 48000;
    bool first_ = true;
};

constexpr int kToneRate_hz = 48000;
std::vector<std::int16_t> toneSamples();

}  // namespace dw
