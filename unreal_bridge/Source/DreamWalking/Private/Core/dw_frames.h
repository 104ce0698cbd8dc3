// Binary messages: DWLK, a uint32 header length, a JSON header padded to four bytes, then the payload.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dw_motion.h"

namespace dw {

// Points in the protocol's axes, within [-1, 1]. Colours are sRGB, from 0 to 1.
struct Points {
    std::vector<float3> positions, normals, colours;
};

struct Cloud : Points {
    struct Group {
        int particles;
        float probability;
    };
    int trial = 0;
    float coherence = 0;
    std::vector<Group> groups;
};

struct Mesh : Points {
    std::vector<int> indices;
};

struct Solid : Mesh {
    int trial = 0;
    std::string picture;
};

struct Picture {
    int slot = 0;
    std::string key, file;
};

// At most one is set: none for a damaged message, or one of an unknown type.
struct Frame {
    std::shared_ptr<const Cloud> cloud;
    std::shared_ptr<const Solid> solid;
    std::shared_ptr<const Picture> picture;
};

Frame readFrame(std::string_view message);
std::string writeFrame(std::string header, std::string_view payload);

// Joins the pieces in which a socket delivers a message.
class Assembler {
public:
    static constexpr std::size_t kMaxBytes = 64 << 20;

    // Returns the message at its last piece. One past the limit is dropped, and comes back empty.
    std::optional<std::string> add(std::string_view piece, bool last);

private:
    std::string held_;
    bool tooLarge_ = false;
};

}  // namespace dw
