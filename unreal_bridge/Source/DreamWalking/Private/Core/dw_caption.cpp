#include "dw_caption.h"

#include <map>

#include "dw_wording.h"

namespace dw {
namespace {

class CaptionWriter {
public:
    explicit CaptionWriter(const Scene& scene) : scene_(scene), state_(scene.snapshot().state) {}

    Caption write() {
        if (scene_.patch().has_value()) return out_;
        const Link::Status status = scene_.link().status();
        out_.low = scene_.snapshot().trial().has_value();
        if (state_.simulated) add(out_.mark, Style::Notice, say(Word::Simulated));
        if (state_.mode == "replay") add(out_.mark, Style::Notice, say(Word::Replay));

        if (status == Link::Status::Unpaired) {
            pairing();
        } else if (status == Link::Status::Connecting) {
            add(out_.main, Style::Detail, say(Word::Connecting));
        } else if (status == Link::Status::Lost && state_.phase != "finished") {
            add(out_.main, Style::Notice, say(Word::Lost));
        } else if (state_.phase == "rest-open") {
            add(out_.main, Style::Cue, "+");
        } else {
            middle();
            card();
        }
        return out_;
    }

private:
    using Style = Line::Style;
    static constexpr std::size_t kListedHypotheses = 4, kListedCandidates = 12;
    const Scene& scene_;
    const State& state_;
    Caption out_;

    // Puts a value in the place of each word in braces.
    std::string say(Word word, const std::map<std::string, std::string>& values = {}) const {
        const Wording* wording = kWordings;
        for (const Wording& each : kWordings) {
            if (state_.language == each.language) wording = &each;
        }
        std::string text;
        std::string_view rest = state_.captions[kWordKeys[static_cast<std::size_t>(word)]].text();
        if (rest.empty()) rest = wording->captions[static_cast<std::size_t>(word)];
        while (!rest.empty()) {
            const std::size_t close = rest[0] == '{' ? rest.find('}') : rest.npos;
            const auto value = close == rest.npos ? values.end() : values.find(std::string(rest.substr(1, close - 1)));
            text += value == values.end() ? rest.substr(0, 1) : std::string_view(value->second);
            rest.remove_prefix(value == values.end() ? 1 : close + 1);
        }
        return text;
    }

    static void add(Panel& panel, Style style, const std::string& text, float fraction = 0) {
        if (!text.empty()) panel.lines.push_back({style, text, fraction});
    }

    void addPicture(Panel& panel, const std::string& key) const {
        if (const auto picture = scene_.snapshot().picture(key)) panel.pictures.push_back(picture);
    }

    void addBar(const std::string& label, float probability) {
        add(out_.card, Style::Bar, label + ": " + percent(probability), probability);
    }

    std::string notice() const {
        switch (scene_.notice()) {
            case Notice::None: break;
            case Notice::NotTaken: return say(Word::NotTaken);
            case Notice::NoMicrophone: return say(Word::NoMicrophone);
            case Notice::BadAddress: return say(Word::BadAddress);
            case Notice::WrongCode: return say(Word::WrongCode);
            case Notice::NoServer: return say(Word::NoServer, {{"address", scene_.link().pairUrl()}});
        }
        return "";
    }

    void pairing() {
        const std::string& code = scene_.code();
        std::string digits = code.substr(0, code.size() - 1) + "[" + code.back() + "]";
        for (std::size_t i = code.size(); i < Scene::kCodeDigits; i++) digits += " _";
        add(out_.main, Style::Notice, scene_.notice() == Notice::None ? scene_.link().refusal() : notice());
        add(out_.main, Style::Prompt, say(Word::EnterCode));
        add(out_.main, Style::Title, digits);
        const std::string back = say(Word::PressStick) + ": " + say(Word::Back);
        add(out_.main, Style::Detail, chooseHint() + " · A/X: " + say(Word::Next) + " · " + back);
    }

    void middle() {
        Panel& panel = out_.main;
        for (const std::string& key : state_.pictures) addPicture(panel, key);
        add(panel, Style::Cue, state_.cue);
        if (state_.verdict) verdict(*state_.verdict);
        else if (state_.guess) claim(state_.guess->claim);
        add(panel, state_.phase == "rest-closed" ? Style::Detail : Style::Prompt, state_.prompt);
        add(panel, Style::Notice, state_.notice);
        add(panel, Style::Notice, notice());
        if (state_.phase == "rating") {
            std::string scale;
            for (int mark = 1; mark <= 5; mark++) {
                const std::string digit = std::to_string(mark);
                scale += mark == scene_.vividness() ? "[" + digit + "]" : " " + digit + " ";
            }
            add(panel, Style::Title, scale);
        }
        // Steps that end by themselves are part of the experiment, so nothing extra is shown in them.
        if (state_.duration_s && state_.action.empty()) return;
        if (const auto& progress = state_.progress; progress && progress->total > 0) {
            const std::string done = std::to_string(progress->done), total = std::to_string(progress->total);
            const float fraction = static_cast<float>(progress->done) / static_cast<float>(progress->total);
            add(panel, Style::Bar, say(Word::Progress, {{"done", done}, {"total", total}}), fraction);
        }
        if (scene_.speaking()) add(panel, Style::Notice, say(Word::Speaking));
        else hints();
    }

    void verdict(const Verdict& found) {
        Panel& panel = out_.main;
        if (found.rightKind) add(panel, Style::Good, say(Word::RightKind));
        else if (found.outcome == "solid") add(panel, Style::Good, say(Word::Solid));
        else if (found.outcome == "dissolve") add(panel, Style::Bad, say(Word::Dissolve));
        else if (found.outcome == "given") add(panel, Style::Notice, say(Word::Given));
        else if (found.outcome == "unknown") add(panel, Style::Notice, say(Word::Unknown));
        if (!found.heard.empty()) add(panel, Style::Title, "“" + found.heard + "”");
        add(panel, Style::Detail, found.sense);
    }

    void claim(const std::optional<Claim>& made) {
        if (!made) return add(out_.main, Style::Title, say(Word::Fog));
        std::string name = made->name;
        if (!name.empty() && name[0] >= 'a' && name[0] <= 'z') name[0] = static_cast<char>(name[0] - 'a' + 'A');
        add(out_.main, Style::Title, say(Word::Claim, {{"name", name}, {"percent", percent(made->probability)}}));
        if (!made->example.empty()) add(out_.main, Style::Prompt, say(Word::Perhaps, {{"name", made->example}}));
    }

    std::string chooseHint() const { return say(Word::Stick) + ": " + say(Word::Choose); }

    std::string action() const {
        if (scene_.vividness()) return say(Word::Confirm);
        if (state_.action == "continue") return say(Word::Continue);
        if (state_.action != "imagine") return "";
        return state_.phase == "cloud" ? say(Word::Again) : say(Word::Imagine);
    }

    void hints() {
        if (const auto& demo = state_.demo; demo && demo->chosen >= 0) {
            const std::string& name = demo->names[static_cast<std::size_t>(demo->chosen)];
            add(out_.main, Style::Detail, say(Word::Imagines, {{"name", name}}));
        }
        std::string all;
        const auto hint = [&all](const std::string& text) { all += (all.empty() ? "" : " · ") + text; };
        if (state_.canSpeak) hint("B/Y: " + say(Word::Speak));
        if (state_.phase == "rating" || state_.demo) hint(chooseHint());
        if (!action().empty()) hint("A/X: " + action());
        if (state_.canDrop) hint(say(Word::Grip) + ": " + say(Word::Drop));
        const Word undo = state_.canMiss ? Word::Missed : state_.phase == "listening" ? Word::Cancel : Word::Undo;
        if (state_.canMiss || state_.undoable) hint(say(Word::PressStick) + ": " + say(undo));
        add(out_.main, Style::Detail, all);
    }

    void card() {
        if (state_.verdict && state_.verdict->outcome == "given" && !state_.verdict->picture.empty()) {
            addPicture(out_.card, state_.verdict->picture);
            add(out_.card, Style::Notice, say(Word::Given));
            if (state_.verdict->rightKind && state_.guess && state_.guess->claim) {
                addBar(state_.guess->claim->name, state_.guess->claim->probability);
            }
        } else if (state_.guess && !state_.guess->hypotheses.empty()) {
            guess(*state_.guess);
            if (state_.candidates) candidates(*state_.candidates, !state_.guess->claim);
        } else if (const auto& told = state_.candidates; state_.phase == "ready" && state_.mode != "calibration") {
            if (told && !(told->names.empty() && told->favoured.empty())) candidates(*told, true);
        }
    }

    void guess(const Guess& made) {
        if (const auto& claimed = made.claim) {
            const bool isKind = !claimed->example.empty();
            out_.card.example = isKind && !(state_.verdict && state_.verdict->outcome == "solid");
            addPicture(out_.card, made.hypotheses[0].picture);
            add(out_.card, Style::Detail, say(isKind ? Word::AKind : Word::AConcept));
            addBar(claimed->name, claimed->probability);
            add(out_.card, Style::Detail, say(Word::WithoutEeg, {{"percent", percent(claimed->chance)}}));
        } else {
            add(out_.card, Style::Detail, say(Word::Guess));
        }
        const std::vector<Hypothesis>& rest = made.claim ? made.claim->rivals : made.hypotheses;
        for (std::size_t i = 0; i < rest.size() && i + made.claim.has_value() < kListedHypotheses; i++) {
            addBar(rest[i].name, rest[i].probability);
        }
        if (made.repeats > 1) {
            add(out_.card, Style::Detail, say(Word::Repeats, {{"count", std::to_string(made.repeats)}}));
        }
    }

    void candidates(const Candidates& among, bool withChance) {
        if (withChance) addBar(say(Word::Chance, {{"count", std::to_string(among.count)}}), among.chance);
        const std::vector<std::string>& all = among.favoured.empty() ? among.names : among.favoured;
        std::string names;
        for (std::size_t i = 0; i < all.size() && i < kListedCandidates; i++) names += (i > 0 ? ", " : "") + all[i];
        if (all.size() > kListedCandidates) {
            names += ", " + say(Word::More, {{"count", std::to_string(all.size() - kListedCandidates)}});
        }
        add(out_.card, Style::Detail, among.favoured.empty() ? names : say(Word::Mostly, {{"names", names}}));
    }
};

}  // namespace

Caption captionOf(const Scene& scene) { return CaptionWriter(scene).write(); }

std::string percent(float probability) {
    if (probability > 0.99f) return ">99%";
    if (probability < 0.001f) return "<0.1%";
    if (probability < 0.0095f) return "0." + std::to_string(std::lround(1000 * probability)) + "%";
    return std::to_string(std::lround(100 * probability)) + "%";
}

}  // namespace dw
