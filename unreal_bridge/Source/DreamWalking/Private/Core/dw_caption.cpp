#include "dw_caption.h"

namespace dw {
namespace {

class CaptionWriter {
public:
    explicit CaptionWriter(const Scene& scene) : scene_(scene), state_(scene.snapshot().state) {}

    Caption write() {
        const Link::Status status = scene_.link().status();
        out_.low = scene_.snapshot().trial().has_value();
        if (state_.simulated) add(out_.mark, Style::Notice, say("SIMULATED", "SIMULATO"));
        if (state_.mode == "replay") add(out_.mark, Style::Notice, say("REPLAY", "REPLICA"));

        if (status == Link::Status::Unpaired) {
            pairing();
        } else if (status == Link::Status::Connecting) {
            add(out_.main, Style::Detail, "Waiting for the session…");
        } else if (status == Link::Status::Lost && state_.phase != "finished") {
            add(out_.main, Style::Notice,
                say("The connection is lost. Trying again…", "Connessione persa. Nuovo tentativo…"));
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

    std::string say(const char* english, const char* italian) const {
        return state_.language == "it" ? italian : english;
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
            case Notice::NotTaken:
                return say("That press did not reach the session. Please try again.",
                           "Il comando non è arrivato alla sessione. Riprova.");
            case Notice::NoMicrophone:
                return say("The microphone is not available. Allow it for this app, or have the word typed.",
                           "Il microfono non è disponibile. Consentilo per questa app, oppure fai digitare la parola.");
            case Notice::BadAddress: return "The address must look like http://127.0.0.1:8765.";
            case Notice::WrongCode: return "That code is wrong, used or too old. The operator can make a new one.";
            case Notice::NoServer: return "No session answers at " + scene_.link().pairUrl() + ".";
        }
        return "";
    }

    void pairing() {
        const std::string& code = scene_.code();
        std::string digits = code.substr(0, code.size() - 1) + "[" + code.back() + "]";
        for (std::size_t i = code.size(); i < Scene::kCodeDigits; i++) digits += " _";
        add(out_.main, Style::Notice, scene_.notice() == Notice::None ? scene_.link().refusal() : notice());
        add(out_.main, Style::Prompt, "Enter the pairing code.");
        add(out_.main, Style::Title, digits);
        add(out_.main, Style::Detail, "Stick: Choose · A/X: Next · Press stick: Back");
    }

    void middle() {
        Panel& panel = out_.main;
        for (const std::string& key : state_.pictures) addPicture(panel, key);
        add(panel, Style::Cue, state_.cue);
        if (state_.verdict) verdict(*state_.verdict);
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
            add(panel, Style::Bar, done + say(" of ", " di ") + total, fraction);
        }
        if (scene_.speaking()) add(panel, Style::Notice, say("Speak now…", "Parla ora…"));
        else hints();
    }

    void verdict(const Verdict& found) {
        Panel& panel = out_.main;
        if (found.outcome == "solid") add(panel, Style::Good, say("Confirmed", "Confermato"));
        if (found.outcome == "dissolve") add(panel, Style::Bad, say("Not a match", "Non corrisponde"));
        if (found.outcome == "given") add(panel, Style::Notice, given());
        if (found.outcome == "unknown") add(panel, Style::Notice, say("Unknown word", "Parola sconosciuta"));
        if (!found.heard.empty()) add(panel, Style::Title, "“" + found.heard + "”");
        add(panel, Style::Detail, found.sense);
    }

    std::string given() const { return say("Given, not decoded", "Dato, non decodificato"); }

    std::string action() const {
        if (scene_.vividness()) return say("Confirm", "Conferma");
        if (state_.action == "continue") return say("Continue", "Continua");
        if (state_.action != "imagine") return "";
        return state_.phase == "cloud" ? say("Imagine again", "Immagina ancora") : say("Imagine", "Immagina");
    }

    void hints() {
        if (const auto& demo = state_.demo; demo && demo->chosen >= 0) {
            const std::string who = say("The simulated participant imagines: ", "Il partecipante simulato immagina: ");
            add(out_.main, Style::Detail, who + demo->names[static_cast<std::size_t>(demo->chosen)]);
        }
        std::string all;
        const auto hint = [&all](const std::string& text) { all += (all.empty() ? "" : " · ") + text; };
        if (state_.canSpeak) hint(say("B/Y: Hold to speak", "B/Y: Tieni premuto e parla"));
        if (state_.phase == "rating" || state_.demo) hint(say("Stick: Choose", "Levetta: Scegli"));
        if (!action().empty()) hint("A/X: " + action());
        if (state_.undoable) hint(say("Press stick: Undo the word", "Premi la levetta: Annulla la parola"));
        add(out_.main, Style::Detail, all);
    }

    void card() {
        if (state_.verdict && state_.verdict->outcome == "given") {
            addPicture(out_.card, state_.verdict->picture);
            add(out_.card, Style::Notice, given());
        } else if (state_.guess && !state_.guess->hypotheses.empty()) {
            guess(*state_.guess);
            if (state_.candidates) candidates(*state_.candidates);
        } else if (state_.phase == "ready" && state_.mode != "calibration" && state_.candidates) {
            if (!state_.candidates->names.empty()) candidates(*state_.candidates);
        }
    }

    void guess(const Guess& made) {
        addPicture(out_.card, made.hypotheses[0].picture);
        add(out_.card, Style::Detail, say("Best guess", "Ipotesi migliore"));
        add(out_.card, Style::Title, made.hypotheses[0].name);
        addBar(say("Confidence", "Probabilità"), made.confidence);
        if (made.kind) addBar(say("Probably ", "Probabilmente ") + made.kind->name, made.kind->probability);
        for (std::size_t i = 1; i < made.hypotheses.size() && i < kListedHypotheses; i++) {
            addBar(made.hypotheses[i].name, made.hypotheses[i].probability);
        }
        const std::string repeats = say("From ", "Da ") + std::to_string(made.repeats) + say(" imaginings", " prove");
        if (made.repeats > 1) add(out_.card, Style::Detail, repeats);
    }

    void candidates(const Candidates& among) {
        addBar(say("Chance, among ", "A caso, tra ") + std::to_string(among.count), among.chance);
        std::string names;
        for (std::size_t i = 0; i < among.names.size() && i < kListedCandidates; i++) {
            names += (i > 0 ? ", " : "") + among.names[i];
        }
        if (among.names.size() > kListedCandidates) {
            const std::string unlisted = std::to_string(among.names.size() - kListedCandidates);
            names += say(", and ", ", e altri ") + unlisted + say(" more", "");
        }
        add(out_.card, Style::Detail, names);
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
