// What the server has sent, sorted out. Shapes may come before or after the state that they belong to.
#pragma once

#include "dw_frames.h"
#include "dw_state.h"

namespace dw {

class Snapshot {
public:
    void add(const Frame& frame);
    // Drops every cloud, solid and picture.
    void forget();

    // The trial whose guess or verdict is on display.
    std::optional<int> trial() const;
    // Each is null until it has come.
    std::shared_ptr<const Cloud> cloud() const;
    std::shared_ptr<const Solid> solid() const;
    std::shared_ptr<const Picture> picture(std::string_view key) const;
    // Whether a viewing trial still lacks its picture. Its onset is the first frame that has it.
    bool awaitsPicture() const;

    State state;

private:
    std::vector<std::shared_ptr<const Cloud>> clouds_;  // newest first
    std::vector<std::shared_ptr<const Solid>> solids_;
    std::vector<std::shared_ptr<const Picture>> slots_;
};

}  // namespace dw
