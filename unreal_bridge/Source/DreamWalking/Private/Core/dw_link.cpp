#include "dw_link.h"

#include <utility>

namespace dw {
namespace {

constexpr int kProtocol = 1;
constexpr int kRefused = 1008;
constexpr double kRetry_s = 1;
// The server pings ten times a second, and a pulled cable closes nothing.
constexpr double kSilence_s = 5;

}  // namespace

bool Link::aim(std::string_view address, std::string_view pairing) {
    constexpr std::string_view kToken = "#token=", kSpace = " \t\r\n";
    const std::size_t start = address.find_first_not_of(kSpace);
    if (start == address.npos) return false;
    address = address.substr(start, address.find_last_not_of(kSpace) + 1 - start);
    const std::size_t host = address.substr(0, 7) == "http://" ? 7 : address.substr(0, 8) == "https://" ? 8 : 0;
    const std::string_view origin = address.substr(0, address.find_first_of("/#?", host));
    if (host == 0 || origin.size() == host) return false;
    origin_ = origin.substr(4);
    if (address.find(kToken) == address.npos && pairing.substr(0, pairing.find(kToken)) == origin) address = pairing;
    const std::size_t token = address.find(kToken);
    admit(token == address.npos ? std::string() : std::string(address.substr(token + kToken.size())));
    return true;
}

void Link::admit(std::string token) {
    hangUp();
    token_ = std::move(token);
    status_ = token_.empty() ? Status::Unpaired : Status::Connecting;
    refusal_.clear();
    due_s_.reset();
}

void Link::advance(double now_s) {
    if (status_ == Status::Unpaired || (due_s_ && now_s < *due_s_)) return;
    if (socket_ != Socket::None) return closed(0, now_s);
    socket_ = Socket::Dialling;
    due_s_ = now_s + kSilence_s;
    orders.push_back({Order::Kind::Connect, "ws" + origin_ + "/ws"});
}

void Link::opened(double now_s) {
    if (socket_ != Socket::Dialling) return;
    socket_ = Socket::Greeting;
    due_s_ = now_s + kSilence_s;
    const std::string fields = field("protocol", kProtocol) + field("token", jsonText(token_));
    orders.push_back({Order::Kind::SendText, R"({"type":"hello")" + fields + R"(,"clock":"own"})"});
}

void Link::closed(int code, double now_s) {
    if (socket_ == Socket::None) return;
    hangUp();
    if (code == kRefused) status_ = Status::Unpaired;
    if (status_ == Status::Open) status_ = Status::Lost;
    due_s_ = now_s + kRetry_s;
}

Json Link::text(std::string_view source, double now_s) {
    if (socket_ == Socket::None) return Json();
    due_s_ = now_s + kSilence_s;
    Json message = Json::parse(source);
    const std::string& type = message["type"].text();
    if (type == "welcome") socket_ = Socket::Welcomed;
    if (type == "ping" && message["id"].count()) {
        send("pong", field("id", *message["id"].count()) + field("time_s", jsonSeconds(now_s)));
    }
    if (type == "refusal" && socket_ == Socket::Greeting) {
        refusal_ = message["reason"].text();
        closed(kRefused, now_s);
    }
    return message;
}

Frame Link::binary(std::string_view piece, bool last, double now_s) {
    if (socket_ == Socket::None) return Frame();
    due_s_ = now_s + kSilence_s;
    const auto message = assembler_.add(piece, last);
    return message ? readFrame(*message) : Frame();
}

void Link::send(std::string_view type, const std::string& fields) {
    if (socket_ != Socket::Welcomed) return;
    orders.push_back({Order::Kind::SendText, "{\"type\":" + jsonText(type) + fields + "}"});
}

void Link::sendBinary(std::string message) {
    if (socket_ == Socket::Welcomed) orders.push_back({Order::Kind::SendBinary, std::move(message)});
}

void Link::hangUp() {
    if (socket_ != Socket::None) orders.push_back({Order::Kind::Disconnect, ""});
    socket_ = Socket::None;
    assembler_ = Assembler();
}

}  // namespace dw
