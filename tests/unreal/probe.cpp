// The core with a pipe in place of its socket and its clock. Each line in gets one line of JSON back.

#include <iostream>
#include <utility>

#include "render.h"
#include "terminal.h"

namespace {

std::string fromHex(const std::string& hex) {
    std::string bytes;
    const auto digit = [&hex](std::size_t at) { return hex[at] <= '9' ? hex[at] - '0' : hex[at] - 'a' + 10; };
    for (std::size_t at = 0; at + 1 < hex.size(); at += 2) bytes += static_cast<char>(16 * digit(at) + digit(at + 1));
    return bytes;
}

std::string hexJson(const std::string& bytes) {
    std::string hex;
    for (const char byte : bytes) hex += {"0123456789abcdef"[(byte >> 4) & 15], "0123456789abcdef"[byte & 15]};
    return dw::jsonText(hex);
}

std::string triple(dw::float3 value) {
    return std::to_string(value.x) + "," + std::to_string(value.y) + "," + std::to_string(value.z);
}

template <class Items, class Write>
std::string listJson(const Items& items, Write write) {
    std::string text;
    for (const auto& item : items) text.append(",").append(write(item));
    return "[" + text.erase(0, 1) + "]";
}

std::string pointsJson(const dw::Points& points) {
    return dw::field("positions", listJson(points.positions, triple)) +
           dw::field("normals", listJson(points.normals, triple)) +
           dw::field("colours", listJson(points.colours, triple));
}

std::string frameJson(const dw::Frame& frame) {
    const auto number = [](int value) { return std::to_string(value); };
    if (const auto& cloud = frame.cloud) {
        return R"({"type":"cloud")" + dw::field("trial", cloud->trial) +
               dw::field("coherence", std::to_string(cloud->coherence)) + pointsJson(*cloud) + "}";
    }
    if (const auto& solid = frame.solid) {
        return R"({"type":"solid")" + dw::field("trial", solid->trial) +
               dw::field("picture", dw::jsonText(solid->picture)) +
               dw::field("indices", listJson(solid->indices, number)) + pointsJson(*solid) + "}";
    }
    if (const auto& picture = frame.picture) {
        return R"({"type":"picture")" + dw::field("slot", picture->slot) +
               dw::field("key", dw::jsonText(picture->key)) + dw::field("file", hexJson(picture->file)) + "}";
    }
    return "null";
}

struct Probe {
    dw::Scene scene;
    dw::World world{1000, false};
    const dw::Look& look = world.look;
    dw::MicrophoneWatch watch;
    dw::Viewpoint from;
    Camera camera;
    double now_s = 0;

    // In memory of exactly its size, so that the sanitizer sees a read of even one byte too many.
    void deliver(const std::string& bytes, bool binary, bool last = true) {
        const std::vector<char> exact(bytes.begin(), bytes.end());
        if (binary) scene.binary({exact.data(), exact.size()}, last, now_s);
        else scene.text({exact.data(), exact.size()}, now_s);
    }

    void frame(double time_s) {
        const auto elapsed_s = static_cast<float>(time_s - std::exchange(now_s, time_s));
        scene.advance(now_s, now_s + 0.025);
        world.advance(scene, elapsed_s, from);
    }

    // The whole world, from a camera: its eye, its target, its field of view and size; then the cloud's height.
    template <class Next>
    void stage(Next number) {
        const auto next = [&number] { return static_cast<float>(number()); };
        camera = {{next(), next(), next()}, {next(), next(), next()}, next(), int(next()), int(next())};
        from = {camera.eye, normalize(camera.target - camera.eye), next(),
                2 * std::tan(camera.fieldOfView_rad / 2) / static_cast<float>(camera.height)};
        world = dw::World(30000, true);
    }

    dw::DwSprite sprite(std::size_t index) const {
        const dw::Particle own = look.morphed(index);
        return dw::DwPlace(int(index), own.home, own.colour, own.odds, look.form, look.change, look.seconds, 6);
    }

    std::string sprites() const {
        std::string text;
        for (std::size_t index = 0; index < look.now.size(); index++) {
            const dw::DwSprite placed = sprite(index);
            text += ",[" + triple(placed.Position) + "," + std::to_string(placed.Opacity) + "]";
        }
        return "[" + text.erase(0, 1) + "]";
    }

    // Takes a message through all that a frame does with it. Returns whether it was accepted.
    bool survive(const std::string& bytes, bool binary) {
        deliver(bytes, binary);
        scene.flick(1);
        frame(now_s + 0.01);
        dw::captionOf(scene);
        if (!look.now.empty()) sprite(look.now.size() - 1);
        if (look.solid) {
            for (const int index : look.solid->indices) triple(look.solid->normals[static_cast<std::size_t>(index)]);
        }
        scene.takeOrders();
        return binary ? frameJson(dw::readFrame(bytes)) != "null" : dw::Json::parse(bytes).isObject();
    }

    // Every truncation, and at every byte one seeded change and one seeded deletion or insertion.
    std::string damage(const std::string& whole, bool binary) {
        const std::string telling("\"\\{}[],:-9e.u\0\x7f\xff", 16);
        int cut = 0, changed = 0;
        for (std::size_t at = 0; at < whole.size(); at++) {
            const auto pick = static_cast<std::size_t>(256 * dw::DwSeed(static_cast<int>(at), 0));
            const char other = pick % 2 ? telling[pick / 16] : static_cast<char>(pick);
            cut += survive(whole.substr(0, at), binary);
            changed += survive(std::string(whole).replace(at, 1, 1, other), binary);
            changed += survive(std::string(whole).replace(at, pick % 3 == 0, pick % 3 * 5, other), binary);
        }
        return "{\"tried\":" + std::to_string(3 * whole.size()) + dw::field("cut", cut) +
               dw::field("changed", changed) + "}";
    }

    void hear(std::string line) {
        const int rate_hz = std::stoi(takeWord(line)), channels = std::stoi(takeWord(line));
        const std::string bytes = fromHex(line);
        std::vector<float> samples(bytes.size() / sizeof(float));
        bytes.copy(reinterpret_cast<char*>(samples.data()), bytes.size());
        scene.hear(samples.data(), static_cast<int>(samples.size()) / channels, channels, rate_hz);
    }

    std::string answer(std::string line) {
        const std::string verb = takeWord(line);
        const auto number = [&line] { return std::stod(takeWord(line)); };
        if (verb == "decode") return frameJson(dw::readFrame(fromHex(line)));
        if (verb == "damage-binary" || verb == "damage-text") return damage(fromHex(line), verb == "damage-binary");
        if (verb == "sprites") return sprites();
        if (verb == "render") return hexJson(render(world.layers, camera));
        if (verb == "watch") {
            const bool heard = number() > 0, busy = number() > 0;
            return dw::jsonFlag(watch.due(heard, busy, number()));
        }
        if (verb == "tone") return listJson(dw::toneSamples(), [](int value) { return std::to_string(value); });
        if (verb == "flow") {
            const dw::float3 place{float(number()), float(number()), float(number())};
            return "[" + triple(dw::DwCurlNoise(place, 12.5f)) + "]";
        }

        if (verb == "frame") frame(number());
        else if (verb == "restart") scene = dw::Scene(), scene.connect(takeWord(line), "http://127.0.0.1:8765#token=new");
        else if (verb == "stage") stage(number);
        else if (verb == "opened") scene.opened(now_s);
        else if (verb == "closed") scene.closed(static_cast<int>(number()), now_s);
        else if (verb == "text") deliver(line, false);
        else if (verb == "piece" || verb == "binary") deliver(fromHex(line), true, verb == "binary");
        else if (verb == "flood") deliver(std::string(dw::Assembler::kMaxBytes + 1, ' '), true, false);
        else if (verb == "microphone") scene.hasMicrophone = true;
        else if (verb == "hear") hear(line);
        else if (verb == "buttons") scene.poll({number() > 0, number() > 0, number() > 0, float(number())}, now_s);
        else if (verb == "paired") {
            const int status = static_cast<int>(number());
            scene.paired(status, line);
        } else if (!obey(scene, verb, line, now_s)) std::abort();

        const auto order = [](const dw::Order& given) {
            static const char* const kKinds[] = {"connect", "disconnect", "text", "binary", "pair", "tone", "keep"};
            return "[" + dw::jsonText(kKinds[static_cast<int>(given.kind)]) + "," + hexJson(given.data) + "]";
        };
        return "{\"orders\":" + listJson(scene.takeOrders(), order) + dw::field("view", viewJson(scene, look)) + "}";
    }
};

}  // namespace

int main() {
    Probe probe;
    for (std::string line; std::getline(std::cin, line);) printLine(probe.answer(line));
}
