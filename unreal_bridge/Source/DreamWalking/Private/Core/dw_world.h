// All that goes dark, as meshes and the numbers for their materials: sky, stars, floor, lamp, columns, solid and cloud.
#pragma once

#include "dw_look.h"
#include "dw_scene.h"

namespace dw {

// Numbers that a vertex function looks up, in whole rows of DwTableWidth.
using Texels = std::vector<float4>;

struct int3 {
    int x, y, level;
    int3(int column, int row, int mip) : x(column), y(row), level(mip) {}
};

struct Texture2D {
    const Texels* table;
    float4 Load(int3 at) const;
};

// The surfaces all take the same arguments, whether they use them or not.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
#include "../../../../Shaders/DreamWalkingWorld.ush"
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

// One mesh in one material. The mesh and the table never change: they are replaced.
struct Layer {
    std::string surface;  // as in the shader's function names
    bool mirrored = false;
    std::shared_ptr<const Mesh> mesh;
    std::shared_ptr<const Texels> table;
    bool visible = false;
    DwNow now;
};

struct Viewpoint {
    float3 eye, ahead{0, 0, -1};
    float cloudHeight_m = 1.4f;
    float pixel_rad = 0.001f;  // about that of a Quest 3
};

class World {
public:
    // Without `scenery` there are only the cloud and the solid.
    World(int particles, bool scenery);

    // Call once a frame, after Scene::advance.
    void advance(const Scene& scene, float elapsed_s, const Viewpoint& from);

    Look look;
    // Always the same ones. The translucent ones are to be drawn in this order.
    std::vector<Layer> layers;

private:
    void add(const char* surface, bool mirrored, std::shared_ptr<const Mesh> mesh = {},
             std::shared_ptr<const Texels> table = {});
    float3 glow(float elapsed_s);

    int particles_;
    std::shared_ptr<const Cloud> tabled_;
    std::shared_ptr<const Texels> cloudTable_;
    float3 meanColour_, glowColour_;
    float brightness_ = 0, assembly_ = 0;
};

}  // namespace dw
