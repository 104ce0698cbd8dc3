#include "dw_look.h"

#include <utility>

namespace dw {
namespace {

// The light is baked in, so that an unlit material will do and the level needs no lamp.
float3 litColour(const Points& points, std::size_t index) {
    const float3 srgb = points.colours[index];
    const float light = 0.68f + 0.4f * saturate(dot(points.normals[index], float3(-0.4f, 0.7f, 0.6f)));
    return float3(pow(srgb.x, 2.2f), pow(srgb.y, 2.2f), pow(srgb.z, 2.2f)) * light + float3(0.012f, 0.02f, 0.045f);
}

// The leader stands in the middle. Its rivals stand behind it, left and right in turn, as large as they are likely.
float3 seated(float3 position, int rank, float odds) {
    if (rank == 0) return position;
    const int row = (rank - 1) / 2, depth = row / 2;
    const float side = rank % 2 ? -1.0f : 1.0f, level = row % 2 ? -1.0f : 1.0f;
    const float scale = 0.2f + 0.48f * sqrt(odds);
    const float3 seat((1.2f + scale) * side, 0.55f * level, 0.6f * level * side - 0.5f - static_cast<float>(depth));
    return seat + position * scale;
}

}  // namespace

void Look::advance(const Snapshot& snapshot, bool dark, float elapsed_s) {
    if (dark) {
        // The cloud keeps its form, in case the next one is a repeat.
        withheld_ = true;
        cloudVisible = false;
        change.z = 0;
        return;
    }
    followCloud(snapshot);
    followSolid(snapshot);
    const bool cloudWanted = snapshot.cloud() != nullptr, solidWanted = snapshot.solid() != nullptr;
    approach(form.x, cloudWanted ? 1.0f : 0.0f, elapsed_s, cloudWanted ? 2.2f : 1.2f);
    approach(form.y, cloud ? cloud->coherence : 0.0f, elapsed_s, 3);
    const std::string& outcome = verdict_.outcome;
    const bool flows = outcome == "given" && verdict_.rightKind;
    approach(form.z, outcome == "dissolve" || (outcome == "given" && !flows) ? 1.0f : 0.0f, elapsed_s, 2.6f);
    approach(change.x, 1, elapsed_s, 1.8f);
    approach(change.y, outcome == "solid" || flows ? 1.0f : 0.0f, elapsed_s, 0.9f);
    // A solid that the cloud flows into waits for it.
    approach(change.z, solidWanted ? 1.0f : 0.0f, flows && change.x < 1 ? 0 : elapsed_s, solidWanted ? 1.6f : 0.8f);
    seconds = std::fmod(seconds + elapsed_s, 628.3185f);
    cloudVisible = !withheld_ && form.x > 0 && form.z < 1;
}

void Look::followCloud(const Snapshot& snapshot) {
    const State& state = snapshot.state;
    const auto next = snapshot.cloud();
    // The last trial's cloud may fade from an empty stage, but never stands in for one that is on its way.
    withheld_ = !next && (snapshot.trial() || withheld_);
    if (!next) return;
    verdict_ = state.verdict && state.verdict->trial == next->trial ? *state.verdict : Verdict();
    if (next == cloud) return;
    const bool repeat = state.guess && state.guess->repeats > 1;
    const bool continues = cloud && form.x > 0 && (next->trial == cloud->trial || repeat);
    load(*next);
    cloud = next;
    if (continues) {
        change.x = 0;
    } else {
        form = float3(0, next->coherence, 0);
        change = float3(1, 0, change.z);
    }
}

void Look::followSolid(const Snapshot& snapshot) {
    const auto next = snapshot.solid();
    // A better mesh of the same object takes its place without appearing anew.
    if (solid && next && next->picture != solid->picture) change.z = 0;
    if (solid && snapshot.trial() && snapshot.trial() != solid->trial) change.z = 0;
    if (!next) return;
    solid = next;
    given = snapshot.state.verdict->outcome == "given";
}

void Look::load(const Cloud& next) {
    const double kept = std::fmin(1.0, budget_ / std::fmax(1.0, static_cast<double>(next.positions.size())));
    std::vector<Particle> goals;
    std::size_t first = 0;
    int rank = 0;
    for (const Cloud::Group& group : next.groups) {
        const float leading = std::fmax(next.groups[0].probability, 1e-9f);
        const float odds = rank == 0 ? 1.0f : std::fmin(0.99f, group.probability / leading);
        const std::size_t end = first + static_cast<std::size_t>(kept * group.particles);
        for (std::size_t i = first; i < end; i++) {
            goals.push_back({seated(next.positions[i], rank, odds), litColour(next, i), next.normals[i], odds});
        }
        first += static_cast<std::size_t>(group.particles);
        rank++;
    }
    // The start is wherever the last morph had got to.
    std::vector<Particle> starts = goals;
    for (std::size_t i = 0; i < starts.size() && i < now.size(); i++) starts[i] = morphed(i);
    before = std::move(starts);
    now = std::move(goals);
}

Particle Look::morphed(std::size_t index) const {
    const Particle &from = before[index], &to = now[index];
    const float part = DwMorphed(static_cast<int>(index), change.x);
    return {lerp(from.home, to.home, part), lerp(from.colour, to.colour, part),
            lerp(from.normal, to.normal, part), lerp(from.odds, to.odds, part)};
}

}  // namespace dw
