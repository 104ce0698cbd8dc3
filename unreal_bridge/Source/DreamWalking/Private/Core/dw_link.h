// The connection: its address and token, hello, the answers that give the server our clock, and reconnection.
#pragma once

#include "dw_frames.h"
#include "dw_json.h"

namespace dw {

// The core does no input or output. It asks for them.
struct Order {
    enum class Kind {
        Connect,     // open a new socket to the URL in `data`
        Disconnect,  // close the socket, and report nothing more from it
        SendText,
        SendBinary,
        Pair,  // POST the JSON in `data` to Link::pairUrl(), and give the answer to Scene::paired
        Tone,
        KeepPairing,  // store `data`, and give it to Scene::connect when the app next starts
    };
    Kind kind;
    std::string data;
};

class Link {
public:
    enum class Status { Unpaired, Connecting, Open, Lost };

    // Takes the link that a session prints. Without its `#token=`, a `pairing` with the same address is used, or
    // else the status is Unpaired. False if it is no link.
    bool aim(std::string_view address, std::string_view pairing);
    void admit(std::string token);
    std::string pairing() const { return "http" + origin_ + "#token=" + token_; }
    std::string pairUrl() const { return "http" + origin_ + "/pair"; }

    void advance(double now_s);
    void opened(double now_s);
    void closed(int code, double now_s);
    // Returns the message, after answering it if it is a ping.
    Json text(std::string_view source, double now_s);
    Frame binary(std::string_view piece, bool last, double now_s);
    // A connection counts from its first state, since the one from before may be stale.
    void gotState() { status_ = Status::Open; }

    // Nothing is queued while the link is down: a late press or word would be taken for a new one.
    void send(std::string_view type, const std::string& fields = "");
    void sendBinary(std::string message);

    Status status() const { return status_; }
    // Why the server turned us away.
    const std::string& refusal() const { return refusal_; }

    std::vector<Order> orders;

private:
    enum class Socket { None, Dialling, Greeting, Welcomed };

    void hangUp();

    Status status_ = Status::Unpaired;
    Socket socket_ = Socket::None;
    std::string origin_;  // what follows "http" or "ws"
    std::string token_, refusal_;
    std::optional<double> due_s_;  // when to dial or, with a socket, to give it up
    Assembler assembler_;
};

// One member of a JSON object, to follow another.
inline std::string field(const char* name, const std::string& value) { return ",\"" + (name + ("\":" + value)); }
inline std::string field(const char* name, int value) { return field(name, std::to_string(value)); }

}  // namespace dw
