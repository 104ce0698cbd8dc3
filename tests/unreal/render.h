#pragma once

#include "dw_world.h"

struct Camera {
    dw::float3 eye, target;
    float fieldOfView_rad = 1;  // from top to bottom
    int width = 0, height = 0;
};

// Draws the layers as Unreal is asked to, blending in linear colours. Returns rows of sRGB bytes, from the top.
std::string render(const std::vector<dw::Layer>& layers, const Camera& camera);
