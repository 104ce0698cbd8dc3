// The plugin's core on libwebsockets, the library under Unreal's own sockets. For Linux, and plain `http` links.
//
//     client 'http://127.0.0.1:8765/#token=...'
//
// terminal.h has the commands. It prints the view whenever that changes, and ends when its input does.

#include <libwebsockets.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "terminal.h"

namespace {

double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

class Client {
public:
    dw::Scene scene;

    Client() {
        static const lws_protocols kProtocols[] = {{"ws", onEvent, 0, 65536, 0, nullptr, 0}, {}};
        lws_context_creation_info info{};
        info.port = CONTEXT_PORT_NO_LISTEN;
        info.protocols = kProtocols;
        info.user = this;
        unsetenv("http_proxy");  // the library would send even this computer's own address there
        lws_set_log_level(LLL_ERR, nullptr);
        context_ = lws_create_context(&info);
    }

    ~Client() { lws_context_destroy(context_); }

    void serve() {
        lws_service(context_, -1);
        for (dw::Order& order : scene.takeOrders()) carryOut(order);
    }

private:
    using Kind = dw::Order::Kind;
    lws_context* context_ = nullptr;
    lws* socket_ = nullptr;
    std::vector<dw::Order> unsent_;
    std::string text_;

    void carryOut(dw::Order& order) {
        if (order.kind == Kind::Connect) {
            dial(order.data);
        } else if (order.kind == Kind::Disconnect) {
            if (socket_) lws_set_timeout(socket_, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
            socket_ = nullptr;
            unsent_.clear();
            text_.clear();
        } else if (order.kind == Kind::Pair) {
            scene.paired(0, "");  // this client takes its token from the link
        } else if (order.kind == Kind::Tone) {
            printLine(R"({"tone":true})");
        } else if (socket_ && order.kind != Kind::KeepPairing) {
            unsent_.push_back(order);
            lws_callback_on_writable(socket_);
        }
    }

    void dial(std::string url) {
        lws_client_connect_info info{};
        const char *scheme = nullptr, *path = nullptr;
        if (lws_parse_uri(url.data(), &scheme, &info.address, &info.port, &path) != 0) return;
        info.context = context_;
        info.host = info.origin = info.address;
        info.path = "/ws";
        info.pwsi = &socket_;
        lws_client_connect_via_info(&info);
    }

    void receive(std::string_view piece) {
        const bool last = lws_is_final_fragment(socket_) && lws_remaining_packet_payload(socket_) == 0;
        if (lws_frame_is_binary(socket_)) return scene.binary(piece, last, now());
        text_ += piece;
        if (!last) return;
        scene.text(text_, now());
        text_.clear();
    }

    int write() {
        if (unsent_.empty()) return 0;
        const dw::Order order = unsent_.front();
        unsent_.erase(unsent_.begin());
        if (!unsent_.empty()) lws_callback_on_writable(socket_);
        std::string padded = std::string(LWS_PRE, '\0') + order.data;
        auto* start = reinterpret_cast<unsigned char*>(padded.data()) + LWS_PRE;
        const auto kind = order.kind == Kind::SendBinary ? LWS_WRITE_BINARY : LWS_WRITE_TEXT;
        return lws_write(socket_, start, order.data.size(), kind) < 0 ? -1 : 0;
    }

    static int onEvent(lws* from, lws_callback_reasons reason, void*, void* data, std::size_t size) {
        Client* self = from ? static_cast<Client*>(lws_context_user(lws_get_context(from))) : nullptr;
        if (!self || from != self->socket_) return 0;
        if (reason == LWS_CALLBACK_CLIENT_ESTABLISHED) self->scene.opened(now());
        if (reason == LWS_CALLBACK_CLIENT_RECEIVE) self->receive({static_cast<const char*>(data), size});
        if (reason == LWS_CALLBACK_CLIENT_WRITEABLE) return self->write();
        if (reason == LWS_CALLBACK_CLIENT_CLOSED || reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR) {
            self->socket_ = nullptr;
            self->scene.closed(0, now());
        }
        return 0;
    }
};

// Waits a few milliseconds for commands. Returns false at the end of the input.
bool readCommands(dw::Scene& scene, std::string& pending) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, 5) <= 0) return true;
    char buffer[512];
    const ssize_t size = read(STDIN_FILENO, buffer, sizeof buffer);
    if (size <= 0) return false;
    pending.append(buffer, static_cast<std::size_t>(size));
    for (std::size_t end = 0; (end = pending.find('\n')) != pending.npos; pending.erase(0, end + 1)) {
        std::string line = pending.substr(0, end);
        const std::string verb = takeWord(line);
        if (!obey(scene, verb, line, now())) std::fprintf(stderr, "There is no command \"%s\".\n", verb.c_str());
    }
    return true;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 2) {
        std::fputs("Give the Scene link that the session printed.\n", stderr);
        return 2;
    }
    Client client;
    dw::Scene& scene = client.scene;
    dw::Look look(3000);
    std::string pending, printed;
    scene.connect(arguments[1]);
    for (double before_s = now(); readCommands(scene, pending);) {
        client.serve();
        const double now_s = now();
        scene.advance(now_s, now_s);
        look.advance(scene.snapshot(), scene.black() || scene.resting(), static_cast<float>(now_s - before_s));
        before_s = now_s;
        if (const std::string view = viewJson(scene, look); view != printed) printLine(printed = view);
        client.serve();
    }
}
