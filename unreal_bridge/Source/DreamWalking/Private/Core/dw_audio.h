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

// Android reports nothing when a microphone is unplugged or taken by another app: its samples just stop coming.
class MicrophoneWatch {
public:
    // Call once a frame with whether any samples have come since, once the microphone has worked. Returns whether to
    // open it afresh. That takes longer than a frame, so it waits while the scene is `busy`.
    bool due(bool heard, bool busy, double now_s) {
        if (heard || !since_s_) since_s_ = now_s;
        if (busy || now_s - *since_s_ < 1) return false;
        since_s_ = now_s + 2;  // one that stays away is tried less often
        return true;
    }

private:
    std::optional<double> since_s_;
};

constexpr int kToneRate_hz = 48000;
std::vector<std::int16_t> toneSamples();

}  // namespace dw
