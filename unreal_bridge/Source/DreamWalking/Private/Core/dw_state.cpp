#include "dw_state.h"

namespace dw {
namespace {

std::vector<std::string> readTexts(const Json& list) {
    std::vector<std::string> texts;
    for (const Json& item : list.items()) texts.push_back(item.text());
    return texts;
}

Hypothesis readHypothesis(const Json& from) {
    return {from["name"].text(), from["picture"].text(), from["probability"].probability().value_or(0.0f)};
}

Claim readClaim(const Json& from) {
    Claim claim;
    claim.name = from["name"].text();
    claim.example = from["example"].text();
    claim.probability = from["probability"].probability().value_or(0.0f);
    claim.chance = from["chance"].probability().value_or(0.0f);
    for (const Json& item : from["rivals"].items()) claim.rivals.push_back(readHypothesis(item));
    return claim;
}

Guess readGuess(const Json& from) {
    Guess guess;
    guess.trial = from["trial"].count().value_or(0);
    guess.repeats = from["repeats"].count().value_or(1);
    guess.confidence = from["confidence"].probability().value_or(0.0f);
    guess.coherence = from["coherence"].probability().value_or(0.0f);
    for (const Json& item : from["hypotheses"].items()) guess.hypotheses.push_back(readHypothesis(item));
    if (from["claim"].isObject()) guess.claim = readClaim(from["claim"]);
    return guess;
}

Demo readDemo(const Json& from) {
    Demo demo;
    demo.autoplay = from["autoplay"].isTrue();
    for (const Json& option : from["options"].items()) {
        if (option["concept"].text() == from["chosen"].text()) demo.chosen = static_cast<int>(demo.concepts.size());
        demo.concepts.push_back(option["concept"].text());
        demo.names.push_back(option["name"].text());
    }
    return demo;
}

}  // namespace

std::optional<State> readState(const Json& message) {
    State state;
    state.step = message["step"].count().value_or(-1);
    state.phase = message["phase"].text();
    state.blackout_s = message["blackout_s"].number().value_or(0);
    if (state.step < 0 || state.phase.empty() || state.blackout_s <= 0) return std::nullopt;

    state.mode = message["mode"].text();
    state.language = message["language"].text();
    state.captions = message["captions"];
    state.prompt = message["prompt"].text();
    state.notice = message["notice"].text();
    state.action = message["action"].text();
    state.cue = message["cue"].text();
    state.simulated = message["simulated"].isTrue();
    state.duration_s = message["duration_s"].number();
    state.trial = message["trial"].count();
    state.undoable = message["undoable"].count();
    state.canSpeak = (state.trial || message["demo"].isObject()) && message["can_speak"].isTrue();
    state.canDrop = message["can_drop"].isTrue();
    state.canMiss = message["can_miss"].isTrue();
    state.canType = state.trial && message["can_type"].isTrue();
    state.patch = message["patch"].flag();
    state.pictures = readTexts(message["pictures"]);

    if (const Json& from = message["progress"]; from.isObject()) {
        state.progress = Progress{from["done"].count().value_or(0), from["total"].count().value_or(0)};
    }
    if (const Json& from = message["candidates"]; from.isObject()) {
        const float chance = from["chance"].probability().value_or(0.0f);
        state.candidates = Candidates{from["count"].count().value_or(0), chance, readTexts(from["names"]),
                                      readTexts(from["favoured"])};
    }
    if (const Json& from = message["verdict"]; from.isObject()) {
        state.verdict = Verdict{from["trial"].count().value_or(0), from["outcome"].text(), from["heard"].text(),
                                from["sense"].text(), from["picture"].text(), from["right_kind"].isTrue()};
    }
    if (message["guess"].isObject()) state.guess = readGuess(message["guess"]);
    if (message["demo"].isObject()) state.demo = readDemo(message["demo"]);
    return state;
}

}  // namespace dw
