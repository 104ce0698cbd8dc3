// Everything that there is to read, in the session's language. Prompts and names come from the server, translated.
#pragma once

#include "dw_scene.h"

namespace dw {

struct Line {
    enum class Style { Cue, Title, Prompt, Notice, Detail, Good, Bad, Bar };
    Style style;
    std::string text;
    float fraction = 0;  // of a bar
};

struct Panel {
    std::vector<std::shared_ptr<const Picture>> pictures;  // in a row, above the lines
    std::vector<Line> lines;
    bool example = false;  // the pictures only stand for a kind, so they are drawn faint
};

struct Caption {
    Panel main;  // in the middle of the view, or under the cloud if `low`
    Panel card;  // beside the cloud
    Panel mark;  // always in view
    bool low = false;
};

Caption captionOf(const Scene& scene);

// Rounding never makes a guess look certain, or impossible.
std::string percent(float probability);

}  // namespace dw
