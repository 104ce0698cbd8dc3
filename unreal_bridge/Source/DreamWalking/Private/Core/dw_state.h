// The server's `state` message. protocol/state.py explains each field. Text that is null there is empty here.
#pragma once

#include "dw_json.h"

namespace dw {

struct Hypothesis {
    std::string name, picture;
    float probability = 0;
};

struct Claim {
    std::string name, example;  // a concept has no example
    float probability = 0, chance = 0;
    std::vector<Hypothesis> rivals;
};

struct Guess {
    int trial = 0, repeats = 1;
    float confidence = 0, coherence = 0;
    std::vector<Hypothesis> hypotheses;
    std::optional<Claim> claim;  // none for fog
};

struct Verdict {
    int trial = 0;
    std::string outcome, heard, sense, picture;
    bool rightKind = false;
};

struct Candidates {
    int count = 0;
    float chance = 0;
    std::vector<std::string> names, favoured;
};

struct Progress {
    int done = 0, total = 0;
};

struct Demo {
    std::vector<std::string> concepts, names;
    int chosen = -1;  // its place in both lists
    bool autoplay = false;
};

struct State {
    int step = -1;  // until the first state comes
    std::string mode, phase, language, prompt, notice, action, cue;
    Json captions;  // a lab's own wording, by key
    bool simulated = false, canSpeak = false, canType = false, canDrop = false, canMiss = false;
    double blackout_s = 0;
    std::optional<double> duration_s;
    std::optional<int> trial, undoable;
    std::optional<bool> patch;
    std::vector<std::string> pictures;
    std::optional<Progress> progress;
    std::optional<Candidates> candidates;
    std::optional<Guess> guess;
    std::optional<Verdict> verdict;
    std::optional<Demo> demo;
};

// Returns nothing if the message lacks what no scene can do without.
std::optional<State> readState(const Json& message);

}  // namespace dw
