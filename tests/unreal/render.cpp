// A plain rasteriser that runs the world's shaders, as a stand-in for the engine's.

#include "render.h"

#include <algorithm>
#include <map>

namespace {

using dw::float3;

struct Material {
    decltype(&dw::DwSkyVertex) vertex;
    decltype(&dw::DwSkyPixel) pixel;
    bool translucent;
};

const std::map<std::string, Material> kMaterials = {
    {"Sky", {dw::DwSkyVertex, dw::DwSkyPixel, false}},
    {"Columns", {dw::DwColumnsVertex, dw::DwColumnsPixel, false}},
    {"Patch", {dw::DwPatchVertex, dw::DwPatchPixel, false}},
    {"Solid", {dw::DwSolidVertex, dw::DwSolidPixel, false}},
    {"Stars", {dw::DwStarsVertex, dw::DwStarsPixel, true}},
    {"Lamp", {dw::DwLampVertex, dw::DwLampPixel, true}},
    {"Floor", {dw::DwFloorVertex, dw::DwFloorPixel, true}},
    {"Cloud", {dw::DwCloudVertex, dw::DwCloudPixel, true}},
};

class Canvas {
public:
    explicit Canvas(const Camera& camera)
        : camera_(camera), colours_(static_cast<std::size_t>(camera.width * camera.height)),
          depths_(colours_.size(), INFINITY) {}

    void draw(const dw::Layer& layer, const Material& material) {
        const float3 ahead = normalize(camera_.target - camera_.eye), right = normalize(cross(ahead, {0, 1, 0}));
        const dw::Mesh& mesh = *layer.mesh;
        std::vector<dw::DwVertex> seen;
        for (std::size_t i = 0; i < mesh.positions.size(); i++) {
            const dw::DwSource source{mesh.positions[i], mesh.normals[i], mesh.colours[i]};
            dw::DwVertex vertex = material.vertex(source, {layer.table.get()}, layer.now);
            const float3 ray = vertex.Place * float3(1, layer.mirrored ? -1 : 1, 1) - camera_.eye;
            vertex.Place = {dot(ray, right), dot(ray, cross(right, ahead)), dot(ray, ahead)};
            seen.push_back(vertex);
        }
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const auto corner = [&](std::size_t which) { return seen[static_cast<std::size_t>(mesh.indices[i + which])]; };
            fill(corner(0), corner(1), corner(2), material, layer.now);
        }
    }

    std::string bytes() const {
        std::string all;
        for (const float3 colour : colours_) {
            for (const float level : {colour.x, colour.y, colour.z}) {
                const float srgb = level < 0.0031308f ? 12.92f * level : 1.055f * std::pow(level, 1 / 2.4f) - 0.055f;
                all += static_cast<char>(std::lround(255 * dw::saturate(srgb)));
            }
        }
        return all;
    }

private:
    const Camera& camera_;
    std::vector<float3> colours_;
    std::vector<float> depths_;

    // Each pixel's ray is tested against the triangle in space, so one that reaches behind the eye needs no clipping.
    void fill(const dw::DwVertex& a, const dw::DwVertex& b, const dw::DwVertex& c, const Material& material,
              const dw::DwNow& now) {
        const float width = static_cast<float>(camera_.width), height = static_cast<float>(camera_.height);
        const float focal = 0.5f * height / std::tan(0.5f * camera_.fieldOfView_rad);
        const auto [nearest, farthest] = std::minmax({a.Place.z, b.Place.z, c.Place.z});
        const float3 ab = b.Place - a.Place, ac = c.Place - a.Place, normal = cross(ab, ac);
        if (farthest <= 0 || !(dot(normal, normal) > 0)) return;
        const auto span = [&, behind = nearest < 0.01f](float float3::*axis, float scale, float size) {
            const auto on = [&](const dw::DwVertex& of) { return 0.5f * size + scale * (of.Place.*axis) / of.Place.z; };
            const auto [low, high] = behind ? std::pair(0.0f, size) : std::minmax({on(a), on(b), on(c)});
            return std::pair(static_cast<int>(std::clamp(low, 0.0f, size)), static_cast<int>(std::clamp(high + 1, 0.0f, size)));
        };
        const auto [left, right] = span(&float3::x, focal, width);
        const auto [top, bottom] = span(&float3::y, -focal, height);
        const float3 towardsB = cross(ac, a.Place), towardsC = cross(a.Place, ab);
        for (int y = top; y < bottom; y++) {
            for (int x = left; x < right; x++) {
                const float3 ray((static_cast<float>(x) + 0.5f - 0.5f * width) / focal,
                                 (0.5f * height - static_cast<float>(y) - 0.5f) / focal, 1);
                const float slope = dot(ray, normal), depth = dot(a.Place, normal) / slope;
                const float partB = dot(ray, towardsB) / slope, partC = dot(ray, towardsC) / slope;
                const auto at = static_cast<std::size_t>(y * camera_.width + x);
                if (!(partB >= 0 && partC >= 0 && partB + partC <= 1 && depth > 0.1f && depth < depths_[at])) continue;
                const auto mixed = [&](float3 dw::DwVertex::*of) {
                    return a.*of * (1 - partB - partC) + b.*of * partB + c.*of * partC;
                };
                const dw::float4 out =
                    material.pixel(mixed(&dw::DwVertex::A), mixed(&dw::DwVertex::B), mixed(&dw::DwVertex::C), now);
                colours_[at] = material.translucent || out.w > 0 ? dw::DwFirstThree(out) + colours_[at] * (1 - out.w)
                                                                 : colours_[at];
                if (!material.translucent && out.w > 0) depths_[at] = depth;
            }
        }
    }
};

}  // namespace

std::string render(const std::vector<dw::Layer>& layers, const Camera& camera) {
    Canvas canvas(camera);
    for (const bool translucent : {false, true}) {
        for (const dw::Layer& layer : layers) {
            const Material& material = kMaterials.at(layer.surface);
            if (layer.visible && material.translucent == translucent) canvas.draw(layer, material);
        }
    }
    return canvas.bytes();
}
