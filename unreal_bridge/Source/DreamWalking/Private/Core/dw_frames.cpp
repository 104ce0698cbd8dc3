#include "dw_frames.h"

#include <cstring>
#include <utility>

#include "dw_json.h"

namespace dw {
namespace {

constexpr std::string_view kMagic = "DWLK";
constexpr int kPictureSlots = 64;

// Reads little-endian numbers at any alignment. Past the end it gives zeros, and is no longer `sound`.
struct Bytes {
    std::string_view rest;
    bool sound = true;

    std::uint32_t integer(std::size_t size) {
        sound = sound && rest.size() >= size;
        if (!sound) return 0;
        std::uint32_t value = 0;
        for (std::size_t i = size; i-- > 0;) value = value << 8 | static_cast<unsigned char>(rest[i]);
        rest.remove_prefix(size);
        return value;
    }

    float fixed16() { return static_cast<float>(static_cast<std::int16_t>(integer(2))) / 32767; }
    float fixed8() { return static_cast<float>(static_cast<std::int8_t>(integer(1))) / 127; }
    float channel() { return static_cast<float>(integer(1)) / 255; }

    // The bits are tested, because under Unreal's fast maths a comparison need not notice a NaN.
    float real() {
        constexpr std::uint32_t kTwo = 0x40000000;
        const std::uint32_t bits = integer(4);
        sound = sound && (bits & 0x7FFFFFFF) < kTwo;
        float value = 0;
        std::memcpy(&value, &bits, sizeof value);
        return value;
    }

    std::vector<float3> triples(std::uint64_t count, float (Bytes::*read)()) {
        std::vector<float3> values(static_cast<std::size_t>(count));
        for (float3& value : values) {
            value.x = (this->*read)();
            value.y = (this->*read)();
            value.z = (this->*read)();
        }
        return values;
    }
};

std::shared_ptr<const Cloud> readCloud(const Json& header, Bytes payload) {
    const auto cloud = std::make_shared<Cloud>();
    std::uint64_t total = 0;
    for (const Json& group : header["groups"].items()) {
        const auto particles = group["particles"].count();
        const auto probability = group["probability"].probability();
        if (!particles || !probability) return nullptr;
        cloud->groups.push_back({*particles, *probability});
        total += static_cast<std::uint64_t>(*particles);
    }
    const auto trial = header["trial"].count();
    const auto coherence = header["coherence"].probability();
    if (!trial || !coherence || payload.rest.size() != 12 * total) return nullptr;
    cloud->trial = *trial;
    cloud->coherence = *coherence;
    cloud->positions = payload.triples(total, &Bytes::fixed16);
    cloud->normals = payload.triples(total, &Bytes::fixed8);
    cloud->colours = payload.triples(total, &Bytes::channel);
    return cloud;
}

std::shared_ptr<const Solid> readSolid(const Json& header, Bytes payload) {
    const auto trial = header["trial"].count(), vertices = header["vertices"].count();
    const auto triangles = header["triangles"].count();
    if (!trial || !vertices || !triangles) return nullptr;
    const auto points = static_cast<std::uint64_t>(*vertices), corners = 3 * static_cast<std::uint64_t>(*triangles);
    if (payload.rest.size() != 27 * points + 4 * corners) return nullptr;

    const auto solid = std::make_shared<Solid>();
    solid->trial = *trial;
    solid->picture = header["picture"].text();
    solid->positions = payload.triples(points, &Bytes::real);
    solid->normals = payload.triples(points, &Bytes::real);
    for (std::uint64_t i = 0; i < corners; i++) {
        const std::uint32_t index = payload.integer(4);
        if (index >= points) return nullptr;
        solid->indices.push_back(static_cast<int>(index));
    }
    solid->colours = payload.triples(points, &Bytes::channel);
    return payload.sound ? solid : nullptr;
}

std::shared_ptr<const Picture> readPicture(const Json& header, std::string_view file) {
    const auto slot = header["slot"].count(), size = header["size"].count();
    if (!slot || *slot >= kPictureSlots || !size || file.size() != static_cast<std::size_t>(*size)) return nullptr;
    return std::make_shared<Picture>(Picture{*slot, header["key"].text(), std::string(file)});
}

}  // namespace

Frame readFrame(std::string_view message) {
    Frame frame;
    if (message.substr(0, kMagic.size()) != kMagic) return frame;
    Bytes bytes{message.substr(kMagic.size())};
    const std::size_t length = bytes.integer(4);
    if (length > bytes.rest.size()) return frame;
    const Json header = Json::parse(bytes.rest.substr(0, length));
    bytes.rest.remove_prefix(length);

    const std::string& type = header["type"].text();
    if (type == "cloud") frame.cloud = readCloud(header, bytes);
    if (type == "solid") frame.solid = readSolid(header, bytes);
    if (type == "picture") frame.picture = readPicture(header, bytes.rest);
    return frame;
}

std::string writeFrame(std::string header, std::string_view payload) {
    header.append((4 - header.size() % 4) % 4, ' ');
    std::string message(kMagic);
    for (int shift = 0; shift < 32; shift += 8) message += static_cast<char>(header.size() >> shift);
    return message.append(header).append(payload);
}

std::optional<std::string> Assembler::add(std::string_view piece, bool last) {
    tooLarge_ = tooLarge_ || piece.size() > kMaxBytes - held_.size();
    if (tooLarge_) held_.clear();
    else held_.append(piece);
    if (!last) return std::nullopt;
    tooLarge_ = false;
    return std::exchange(held_, std::string());
}

}  // namespace dw
