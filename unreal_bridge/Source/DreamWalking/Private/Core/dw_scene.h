// The participant's side of a session: what they can do, when the world is black, and what the server is told.
//
// Report what happens through these methods, then carry out takeOrders(). Use one thread, and one steady clock.
#pragma once

#include "dw_audio.h"
#include "dw_snapshot.h"

namespace dw {

// What only this scene knows to have gone wrong.
enum class Notice { None, NotTaken, NoMicrophone, BadAddress, WrongCode, NoServer };

struct Buttons {
    bool press = false, speak = false, undo = false;
    float stick = 0;  // -1 is left
    bool drop = false;
};

class Scene {
public:
    static constexpr std::size_t kCodeDigits = 6;

    void connect(std::string_view address, std::string_view pairing = {});
    void pair(std::string_view code);
    // `status` is 0 if there was no answer.
    void paired(int status, std::string_view body);

    void opened(double now_s) { link_.opened(now_s); }
    void closed(int code, double now_s);
    void text(std::string_view source, double now_s);
    void binary(std::string_view piece, bool last, double now_s);

    // Call once a frame, after the buttons and before drawing. The frame will be seen at `display_s`.
    void advance(double now_s, double display_s);

    // Give the buttons as they are on each frame, or call what they stand for.
    void poll(const Buttons& buttons, double now_s);
    void press(double now_s);
    void speak(bool held);
    void flick(int direction);
    void undo();
    void drop();
    void type(std::string_view word);
    void rate(int vividness);
    void choose(std::string_view conceptId, bool autoplay);
    // The scene is out of sight or out of focus.
    void interrupt();
    void hear(const float* samples, int frames, int channels, int rate_hz);

    std::vector<Order> takeOrders();

    const Link& link() const { return link_; }
    const Snapshot& snapshot() const { return snapshot_; }
    // While it is true, draw nothing at all.
    bool black() const { return blackout_ || imagining(); }
    // While it is true, draw the caption alone.
    bool resting() const;
    // While lag is measured, whether the photodiode's patch is lit. The scene is `resting`, with no caption.
    std::optional<bool> patch() const { return open() ? snapshot_.state.patch : std::nullopt; }
    // Whether no session is under way, so that the headset may be changing heads.
    bool idle() const;
    bool speaking() const { return voice_.recording(); }
    Notice notice() const { return notice_; }
    std::optional<int> vividness() const { return vividness_; }
    // The digits of a pairing code so far. The stick turns the last one.
    const std::string& code() const { return code_; }
    // Changes whenever there may be something else to draw.
    unsigned revision() const { return revision_; }

    bool hasMicrophone = false;

private:
    // The blackout that a press starts. It is timed by our clock, so the network cannot shorten or delay it.
    struct Blackout {
        State pressedOn;
        std::optional<double> end_s;
        bool taken = false;
    };

    void takeState(State next);
    void refuseBlackout();
    void endBlackout();
    void followLink();
    void tell(Notice notice);
    // Once the server is out of reach, nobody is left waiting in the dark.
    bool imagining() const { return open() && snapshot_.state.phase == "imagine"; }
    bool open() const { return link_.status() == Link::Status::Open; }
    bool unpaired() const { return link_.status() == Link::Status::Unpaired; }
    // Whether the participant can see the state, and answer it.
    bool attending() const { return open() && !black(); }

    Link link_;
    Link::Status followed_ = Link::Status::Unpaired;
    Snapshot snapshot_;
    Voice voice_;
    Buttons buttons_;
    std::optional<Blackout> blackout_;
    std::optional<int> shownStep_, vividness_;
    std::optional<double> showAgain_s_;
    Notice notice_ = Notice::None;
    std::string code_ = "0";
    unsigned revision_ = 1;
    bool leaning_ = false;
    // Whether eyes may be closed, with no blackout of our own to end in a tone.
    bool toneOwed_ = false;
};

}  // namespace dw
