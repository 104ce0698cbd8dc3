// From a guess and its confidence to what the particles and the solid are to do. The motion itself is in the shader.
#pragma once

#include "dw_snapshot.h"

namespace dw {

struct Particle {
    float3 home;     // in the protocol's axes
    float3 colour;   // linear, and lit
    float3 normal;
    float odds = 0;  // its hypothesis's probability over the leader's
};

// Moves towards `goal` at a pace that covers 0 to 1 in `span_s`.
inline void approach(float& value, float goal, float elapsed_s, float span_s) {
    value = std::fmin(value + elapsed_s / span_s, std::fmax(value - elapsed_s / span_s, goal));
}

class Look {
public:
    // Of a larger cloud, `budget` particles are kept, in the same proportions.
    explicit Look(int budget) : budget_(budget) {}

    // Call once a frame. In the `dark` nothing is visible, and nothing moves.
    void advance(const Snapshot& snapshot, bool dark, float elapsed_s);

    // A particle on its way from `before` to `now`.
    Particle morphed(std::size_t index) const;

    // The arguments of DwPlace. A particle goes from `before` to `now`, which change only when `cloud` does.
    std::vector<Particle> now, before;
    float3 form, change;
    float seconds = 0;

    std::shared_ptr<const Cloud> cloud;
    std::shared_ptr<const Solid> solid;
    bool cloudVisible = false;
    bool given = false;  // the solid was not decoded

    // How much of the solid has appeared, from 0 to 1.
    float solidity() const { return change.z; }

private:
    void followCloud(const Snapshot& snapshot);
    void followSolid(const Snapshot& snapshot);
    void load(const Cloud& next);

    int budget_;
    Verdict verdict_;
    bool withheld_ = false;
};

}  // namespace dw
