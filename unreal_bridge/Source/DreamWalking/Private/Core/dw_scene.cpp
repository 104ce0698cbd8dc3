#include "dw_scene.h"

#include <utility>

namespace dw {

void Scene::connect(std::string_view address, std::string_view pairing) {
    tell(link_.aim(address, pairing) ? Notice::None : Notice::BadAddress);
    followLink();
}

void Scene::pair(std::string_view code) {
    link_.orders.push_back({Order::Kind::Pair, "{\"code\":" + jsonText(code) + "}"});
    code_ = "0";
    tell(Notice::None);
}

void Scene::paired(int status, std::string_view body) {
    const std::string token = Json::parse(body)["token"].text();
    if (status == 200 && !token.empty()) {
        link_.admit(token);
        link_.orders.push_back({Order::Kind::KeepPairing, link_.pairing()});
    } else {
        tell(status == 403 ? Notice::WrongCode : Notice::NoServer);
    }
    followLink();
}

void Scene::closed(int code, double now_s) {
    link_.closed(code, now_s);
    followLink();
}

void Scene::text(std::string_view source, double now_s) {
    const Json message = link_.text(source, now_s);
    const std::string& kind = message["type"].text();
    if (kind == "welcome") shownStep_.reset();
    if (kind == "refusal") {
        refuseBlackout();
        // A `shown` is refused while the clock is measured afresh, and the session would wait for it for ever.
        showAgain_s_ = now_s + 0.3;
    }
    if (kind == "state") {
        if (auto state = readState(message)) takeState(std::move(*state));
    }
    followLink();
}

void Scene::binary(std::string_view piece, bool last, double now_s) {
    snapshot_.add(link_.binary(piece, last, now_s));
    if (last) revision_++;
}

void Scene::advance(double now_s, double display_s) {
    link_.advance(now_s);
    followLink();
    const std::string time = field("time_s", jsonSeconds(display_s)) + field("timed_by", jsonText("estimate"));
    if (blackout_ && !blackout_->end_s) {
        blackout_->end_s = display_s + blackout_->pressedOn.blackout_s;
        link_.send("press", field("step", blackout_->pressedOn.step) + time);
    } else if (blackout_ && display_s >= *blackout_->end_s) {
        endBlackout();
    }
    if (showAgain_s_ && now_s >= *showAgain_s_) {
        showAgain_s_.reset();
        shownStep_.reset();
    }
    if ((attending() || imagining()) && shownStep_ != snapshot_.state.step && !snapshot_.awaitsPicture()) {
        shownStep_ = snapshot_.state.step;
        link_.send("shown", field("step", *shownStep_) + time);
    }
}

void Scene::poll(const Buttons& buttons, double now_s) {
    const Buttons before = std::exchange(buttons_, buttons);
    if (buttons.speak != before.speak) speak(buttons.speak);
    if (buttons.press && !before.press) press(now_s);
    if (buttons.undo && !before.undo) undo();
    if (buttons.drop && !before.drop) drop();
    const bool leaned = std::exchange(leaning_, std::fabs(buttons.stick) > (leaning_ ? 0.3f : 0.7f));
    if (leaning_ && !leaned) flick(buttons.stick < 0 ? -1 : 1);
}

void Scene::press(double now_s) {
    const State& state = snapshot_.state;
    if (unpaired() && code_.size() == kCodeDigits) return pair(code_);
    if (unpaired()) {
        code_ += '0';
        revision_++;
    }
    if (!attending() || speaking()) return;
    tell(Notice::None);
    if (vividness_) rate(*vividness_);
    else if (state.action == "imagine") blackout_ = Blackout{state, std::nullopt, false};
    else if (state.action == "continue") {
        link_.send("press", field("step", state.step) + field("time_s", jsonSeconds(now_s)));
    }
}

void Scene::speak(bool held) {
    const bool wanted = held && attending() && snapshot_.state.canSpeak;
    if (wanted == speaking()) return;
    if (wanted && !hasMicrophone) return tell(Notice::NoMicrophone);
    voice_.record(wanted ? std::optional(snapshot_.state.trial.value_or(0)) : std::nullopt, link_);
    tell(Notice::None);
}

void Scene::flick(int direction) {
    const State& state = snapshot_.state;
    const int way = direction < 0 ? -1 : 1;
    if (unpaired()) {
        code_.back() = static_cast<char>('0' + (code_.back() - '0' + 10 + way) % 10);
    } else if (attending() && state.phase == "rating") {
        // No rating is marked beforehand, so that none is suggested.
        const int next = vividness_ ? *vividness_ + way : 3;
        if (next >= 1 && next <= 5) vividness_ = next;
    } else if (attending() && state.demo && !state.demo->concepts.empty()) {
        const int count = static_cast<int>(state.demo->concepts.size());
        const int next = (state.demo->chosen + way + 2 * count) % count;
        choose(state.demo->concepts[static_cast<std::size_t>(next)], state.demo->autoplay);
    }
    revision_++;
}

void Scene::undo() {
    if (unpaired() && code_.size() > 1) {
        code_.pop_back();
        revision_++;
    }
    if (!attending()) return;
    const State& state = snapshot_.state;
    if (state.canMiss) link_.send("missed", field("step", state.step));
    else if (state.undoable) link_.send("correct", field("trial", *state.undoable) + field("text", "null"));
}

void Scene::drop() {
    if (attending() && snapshot_.state.canDrop) link_.send("drop", field("step", snapshot_.state.step));
}

void Scene::type(std::string_view word) {
    const State& state = snapshot_.state;
    if (!attending() || !state.canType || word.find_first_not_of(" \t\r\n") == word.npos) return;
    link_.send("word", field("trial", *state.trial) + field("text", jsonText(word)));
}

void Scene::rate(int vividness) {
    const State& state = snapshot_.state;
    if (!attending() || state.phase != "rating" || !state.trial || vividness < 1 || vividness > 5) return;
    link_.send("rate", field("trial", *state.trial) + field("vividness", vividness));
}

void Scene::choose(std::string_view conceptId, bool autoplay) {
    const std::string chosen = conceptId.empty() ? std::string("null") : jsonText(conceptId);
    link_.send("choose", field("concept", chosen) + field("autoplay", jsonFlag(autoplay)));
}

void Scene::interrupt() {
    speak(false);
    link_.send("interrupt");
    endBlackout();
}

void Scene::hear(const float* samples, int frames, int channels, int rate_hz) {
    voice_.hear(samples, frames, channels, rate_hz, link_);
}

std::vector<Order> Scene::takeOrders() { return std::exchange(link_.orders, std::vector<Order>()); }

bool Scene::resting() const {
    return snapshot_.state.phase == "rest-open" || snapshot_.state.phase == "rest-closed" || patch().has_value();
}

bool Scene::idle() const {
    const std::string& phase = snapshot_.state.phase;
    return phase.empty() || phase == "waiting" || phase == "finished";
}

void Scene::takeState(State next) {
    const State before = std::exchange(snapshot_.state, std::move(next));
    const State& state = snapshot_.state;
    // Between sessions. The next one's trials are numbered as the last one's were.
    if (state.phase == "waiting") snapshot_.forget();
    link_.gotState();
    revision_++;
    if (state.step != before.step) {
        if (toneOwed_) link_.orders.push_back({Order::Kind::Tone, ""});
        toneOwed_ = state.phase == "rest-closed" || (state.phase == "imagine" && !blackout_);
        notice_ = Notice::None;
        vividness_.reset();
    }
    if (!state.canSpeak || state.canType != before.canType || state.trial != before.trial) speak(false);
    if (blackout_ && !blackout_->taken) {
        const State& pressedOn = blackout_->pressedOn;
        // A client that falls behind is sent the latest state only, and so may miss `imagine` itself.
        blackout_->taken = state.phase == "imagine" || state.step > pressedOn.step + 1;
        const bool same = state.step == pressedOn.step && state.notice == pressedOn.notice;
        if (!same || state.action != "imagine") refuseBlackout();
    }
}

void Scene::refuseBlackout() {
    if (blackout_ && !blackout_->taken) endBlackout();
}

void Scene::endBlackout() {
    if (!blackout_) return;
    const bool taken = blackout_->taken;
    blackout_.reset();
    link_.orders.push_back({Order::Kind::Tone, ""});
    // Should the server take the press after all, its trial would have light in it.
    if (!taken) link_.send("interrupt");
    tell(taken || !snapshot_.state.notice.empty() ? Notice::None : Notice::NotTaken);
}

void Scene::followLink() {
    if (std::exchange(followed_, link_.status()) == link_.status()) return;
    revision_++;
    if (!open()) speak(false);
    // Another run numbers its trials from 0 again, so nothing of this one may be left to match them.
    if (unpaired() || link_.status() == Link::Status::Connecting) snapshot_ = Snapshot();
}

void Scene::tell(Notice notice) {
    notice_ = notice;
    revision_++;
}

}  // namespace dw
