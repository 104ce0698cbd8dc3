#include "dw_scenery.h"

#include <functional>

namespace dw {
namespace {

constexpr float kTurn = 6.2831853f;
constexpr float kRing_m = 6.6f, kShaft_m = 0.27f, kDrum_m = 0.52f, kPlinth_m = 0.2f;
constexpr int kFlutes = 16;

// A place for each pair of numbers from 0 to 1.
using Surface = std::function<float3(float, float)>;

// Adds a sheet of `across` by `along` cells. Without a `flat` normal, each vertex gets the surface's own.
void addSheet(Mesh& mesh, int across, int along, const Surface& place, std::optional<float3> flat) {
    const int first = static_cast<int>(mesh.positions.size());
    const float du = 1 / static_cast<float>(across), dv = 1 / static_cast<float>(along);
    for (int row = 0; row <= along; row++) {
        for (int column = 0; column <= across; column++) {
            const float u = du * static_cast<float>(column), v = dv * static_cast<float>(row);
            mesh.positions.push_back(place(u, v));
            mesh.normals.push_back(
                flat ? *flat : normalize(cross(place(u + du, v) - place(u - du, v), place(u, 1) - place(u, 0))));
            if (row == along || column == across) continue;
            const int here = first + row * (across + 1) + column, above = here + across + 1;
            mesh.indices.insert(mesh.indices.end(), {here, here + 1, above + 1, here, above + 1, above});
        }
    }
}

float3 onCircle(float turns, float radius, float height) {
    return {radius * sin(kTurn * turns), height, radius * cos(kTurn * turns)};
}

// `side` goes round, and then up. The ends are closed to the axis.
void addClosed(Mesh& mesh, int segments, const Surface& side) {
    addSheet(mesh, segments, 1, side, std::nullopt);
    for (const float end : {0.0f, 1.0f}) {
        const float3 middle(0, 0.5f * (side(0, end).y + side(0.5f, end).y), 0);
        const auto lid = [&](float u, float v) { return lerp(middle, side(u, end), v); };
        addSheet(mesh, segments, 1, lid, float3(0, 2 * end - 1, 0));
    }
}

void addPlinth(Mesh& mesh, float heading) {
    const float start = 0.125f - heading / kTurn, reach = 0.55f;
    const auto corner = [=](int which, float v) {
        return onCircle(start + 0.25f * static_cast<float>(which), reach, kPlinth_m * (v - 0.5f));
    };
    for (int side = 0; side < 4; side++) {
        const auto face = [&](float u, float v) { return lerp(corner(side, v), corner(side + 1, v), u); };
        addSheet(mesh, 1, 1, face, std::nullopt);
    }
    const auto top = [&](float u, float v) {
        return lerp(lerp(corner(0, 1), corner(1, 1), u), lerp(corner(3, 1), corner(2, 1), u), v);
    };
    addSheet(mesh, 1, 1, top, float3(0, 1, 0));
    addClosed(mesh, 32, [](float u, float v) { return onCircle(u, kShaft_m + lerp(0.09f, 0.04f, v), 0.1f + 0.1f * v); });
}

// The uneven edge where two drums meet, as a height.
float fracture(int joint, float depth_m, float turns) {
    const float x = sin(kTurn * turns), z = cos(kTurn * turns), tilt = 6 * DwSeed(joint, 0);
    return depth_m * (x * cos(tilt) + z * sin(tilt) + 0.4f * sin(4 * x + 6 * DwSeed(joint, 1)) +
                      0.25f * sin(9 * z + 3 * x + 6 * DwSeed(joint, 2)));
}

struct Column {
    float heading;
    int drums, unfallen;
};

void addDrum(Mesh& mesh, const Column& column, int level, int joint) {
    const auto edge = [&](int above, float turns) {
        const bool broken = level + above == column.unfallen || level + above == column.drums;
        return fracture(joint + above, broken ? 0.15f : 0.03f, turns);
    };
    addClosed(mesh, 4 * kFlutes, [&](float u, float v) {
        const float flute = abs(sin(0.5f * kTurn * kFlutes * u));
        const float radius = kShaft_m * (1 - 0.02f * (static_cast<float>(level) + v - 0.5f)) * (1 - 0.08f * flute);
        return onCircle(u, radius, (v - 0.5f) * (kDrum_m - 0.01f) + lerp(edge(0, u), edge(1, u), v));
    });
}

// Gives the vertices that were added since the last piece their number, and the piece its poses.
void endPiece(Mesh& mesh, Texels& poses, float4 standing, float4 fallen) {
    mesh.colours.resize(mesh.positions.size(), float3(static_cast<float>(poses.size() / 2) / 255, 0, 0));
    poses.insert(poses.end(), {standing, fallen});
}

Mesh sheetAlone(int across, int along, const Surface& place) {
    Mesh mesh;
    addSheet(mesh, across, along, place, float3(0, 1, 0));
    mesh.colours.resize(mesh.positions.size());
    return mesh;
}

}  // namespace

Mesh squares(int count, int stride) {
    Mesh mesh;
    for (int number = 0; number < count; number += stride) {
        const float z = static_cast<float>(number) / DwSquares;
        addSheet(mesh, 1, 1, [z](float u, float v) { return float3(2 * u - 1, 2 * v - 1, z); }, float3(0, 0, 1));
    }
    mesh.colours.resize(mesh.positions.size());
    return mesh;
}

Mesh skySphere() {
    return sheetAlone(72, 48, [](float u, float v) {
        return onCircle(u, DwSkyRadius * sin(0.5f * kTurn * v), DwSkyRadius * cos(0.5f * kTurn * v));
    });
}

Mesh floorDisc() {
    return sheetAlone(48, 1, [](float u, float v) { return onCircle(u, DwSkyRadius * v, 0); });
}

Mesh columns(Texels& poses) {
    Mesh mesh;
    for (const Column column : {Column{-0.72f, 6, 2}, Column{-0.47f, 5, 3}, Column{0.47f, 6, 4}, Column{0.72f, 5, 2}}) {
        const auto at = [&](float y) { return onCircle(0.5f - column.heading / kTurn, kRing_m, y); };
        addPlinth(mesh, column.heading);
        endPiece(mesh, poses, float4(at(kPlinth_m / 2), 0), float4(at(kPlinth_m / 2), 0));
        for (int level = 0; level < column.drums; level++) {
            const int piece = static_cast<int>(poses.size() / 2);
            const float height = static_cast<float>(level);
            const float3 standing = at(kPlinth_m + (height + 0.5f) * kDrum_m);
            const float bearing = (4 * column.heading + 2.2f * height + DwSeed(piece + 100, 0)) / kTurn;
            const float3 fallen = at(kShaft_m - 0.03f) + onCircle(bearing, 0.95f + 0.4f * DwSeed(piece + 100, 1), 0);
            const float lateness =
                static_cast<float>(level - column.unfallen) / static_cast<float>(column.drums - column.unfallen);
            addDrum(mesh, column, level, piece);
            endPiece(mesh, poses, float4(standing, lateness),
                     float4(level < column.unfallen ? standing : fallen, kTurn * DwSeed(piece + 100, 2)));
        }
    }
    return mesh;
}

}  // namespace dw
