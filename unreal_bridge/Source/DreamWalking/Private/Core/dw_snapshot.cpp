#include "dw_snapshot.h"

namespace dw {
namespace {

template <class Shape>
void keepShape(std::vector<Shape>& shapes, const Shape& newest, const Shape& onDisplay) {
    constexpr std::size_t kKept = 3;
    shapes.insert(shapes.begin(), newest);
    if (shapes.size() > kKept) shapes.erase(shapes.end() - (shapes.back() == onDisplay ? 2 : 1));
}

}  // namespace

void Snapshot::add(const Frame& frame) {
    if (frame.cloud) keepShape(clouds_, frame.cloud, cloud());
    if (frame.solid) keepShape(solids_, frame.solid, solid());
    if (frame.picture) {
        const auto slot = static_cast<std::size_t>(frame.picture->slot);
        if (slots_.size() <= slot) slots_.resize(slot + 1);
        slots_[slot] = frame.picture;
    }
}

void Snapshot::forget() {
    clouds_.clear();
    solids_.clear();
    slots_.clear();
}

std::optional<int> Snapshot::trial() const {
    if (state.guess) return state.guess->trial;
    if (state.verdict) return state.verdict->trial;
    return std::nullopt;
}

std::shared_ptr<const Cloud> Snapshot::cloud() const {
    for (const auto& held : clouds_) {
        if (held->trial == trial()) return held;
    }
    return nullptr;
}

std::shared_ptr<const Solid> Snapshot::solid() const {
    for (const auto& held : solids_) {
        if (held->trial == trial() && state.verdict && held->picture == state.verdict->picture) return held;
    }
    return nullptr;
}

std::shared_ptr<const Picture> Snapshot::picture(std::string_view key) const {
    for (const auto& held : slots_) {
        if (held && held->key == key) return held;
    }
    return nullptr;
}

bool Snapshot::awaitsPicture() const {
    if (!state.cue.empty()) return false;
    for (const std::string& key : state.pictures) {
        if (!picture(key)) return true;
    }
    return false;
}

}  // namespace dw
