#include "dw_world.h"

#include <utility>

#include "dw_scenery.h"

namespace dw {
namespace {

constexpr int kStars = 3200;
// The reflection of the cloud is a sample of wider particles.
constexpr int kReflectOneIn = 6;
constexpr float kReflectedWidth = 2.2f;

std::shared_ptr<const Texels> inWholeRows(Texels table) {
    const auto width = static_cast<std::size_t>(DwTableWidth);
    table.resize((table.size() + width - 1) / width * width);
    return std::make_shared<const Texels>(std::move(table));
}

std::shared_ptr<const Texels> tableOf(const Look& look, int particles) {
    Texels table;
    table.reserve(static_cast<std::size_t>(DwTexelsPerParticle * particles + DwTableWidth));
    for (std::size_t i = 0; i < look.now.size(); i++) {
        for (const Particle& each : {look.now[i], look.before[i]}) {
            table.insert(table.end(), {float4(each.home, each.odds), float4(each.colour, 1), float4(each.normal, 0)});
        }
    }
    table.resize(static_cast<std::size_t>(DwTexelsPerParticle * particles));
    return inWholeRows(std::move(table));
}

float3 lampAt(float seconds) {
    const float heading = 0.85f * sin(0.06f * seconds - 0.9f);
    return {5.2f * sin(heading), 2.3f + 0.3f * sin(0.11f * seconds), -5.2f * cos(heading)};
}

}  // namespace

float4 Texture2D::Load(int3 at) const { return (*table)[static_cast<std::size_t>(at.y * DwTableWidth + at.x)]; }

World::World(int particles, bool scenery) : look(particles), particles_(particles) {
    if (scenery) {
        Texels pieces;
        const auto stone = std::make_shared<const Mesh>(columns(pieces));
        const auto poses = inWholeRows(std::move(pieces));
        const auto stars = std::make_shared<const Mesh>(squares(kStars, 1));
        const auto lamp = std::make_shared<const Mesh>(squares(1, 1));
        add("Sky", false, std::make_shared<const Mesh>(skySphere()));
        add("Solid", true);
        for (const bool mirrored : {false, true}) add("Columns", mirrored, stone, poses);
        for (const bool mirrored : {false, true}) add("Stars", mirrored, stars);
        add("Cloud", true, std::make_shared<const Mesh>(squares(particles, kReflectOneIn)));
        for (const bool mirrored : {false, true}) add("Lamp", mirrored, lamp);
        add("Floor", false, std::make_shared<const Mesh>(floorDisc()));
    }
    add("Patch", false, std::make_shared<const Mesh>(squares(1, 1)));
    add("Solid", false);
    add("Cloud", false, std::make_shared<const Mesh>(squares(particles, 1)));
}

void World::add(const char* surface, bool mirrored, std::shared_ptr<const Mesh> mesh,
                std::shared_ptr<const Texels> table) {
    layers.push_back({surface, mirrored, std::move(mesh), std::move(table), false, DwNow()});
}

void World::advance(const Scene& scene, float elapsed_s, const Viewpoint& from) {
    const bool dark = scene.black() || scene.resting();
    const bool guessing = scene.snapshot().trial().has_value();
    look.advance(scene.snapshot(), dark, elapsed_s);
    // The light comes back slowly, on columns that have fallen unseen. They rise with the cloud.
    approach(brightness_, 1, elapsed_s, 0.7f);
    approach(assembly_, guessing ? 1.0f : 0.0f, elapsed_s, guessing ? 3.5f : 6.0f);
    if (dark) brightness_ = assembly_ = 0;

    if (look.cloud != tabled_) {
        tabled_ = look.cloud;
        cloudTable_ = tableOf(look, particles_);
        meanColour_ = float3();
        for (const float3 colour : tabled_->colours) meanColour_ = meanColour_ + colour;
        meanColour_ = meanColour_ * (1 / max(1, static_cast<float>(tabled_->colours.size())));
    }
    DwNow now;
    now.Centre = {0, from.cloudHeight_m, 0};
    now.Lamp = lampAt(look.seconds);
    now.Glow = glow(elapsed_s);
    now.Form = look.form;
    now.Change = look.change;
    now.Display = {look.seconds, brightness_, from.pixel_rad};
    for (Layer& layer : layers) {
        layer.now = now;
        layer.now.Eye = {from.eye.x, layer.mirrored ? -from.eye.y : from.eye.y, from.eye.z};
        layer.now.Pose = {assembly_, look.given ? 1.0f : 0.0f, layer.mirrored ? kReflectedWidth : 1.0f};
        layer.visible = !dark;
        if (layer.surface == "Cloud") {
            layer.table = cloudTable_;
            layer.visible = look.cloudVisible;
        } else if (layer.surface == "Solid") {
            layer.mesh = look.solid;
            layer.visible = look.solidity() > 0;
        } else if (layer.surface == "Patch") {
            layer.now.Centre = from.eye + from.ahead;
            layer.visible = scene.patch().value_or(false);
        }
    }
}

// Fog casts a blue light, and a firm shape its own colour.
float3 World::glow(float elapsed_s) {
    const float presence = look.cloudVisible ? look.form.x * (1 - look.form.z) : 0;
    const float firmness = max(look.form.y, look.change.y);
    glowColour_ = lerp(glowColour_, meanColour_, saturate(elapsed_s));
    return lerp(float3(0.12f, 0.2f, 0.6f), glowColour_, firmness) * (presence * (0.5f + 0.5f * firmness));
}

}  // namespace dw
