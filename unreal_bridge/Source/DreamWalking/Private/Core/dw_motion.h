// The little of HLSL that the cloud's shader uses, and then that shader, as C++.
#pragma once

#include <cmath>
#include <cstdint>

namespace dw {

struct float3 {
    float x = 0, y = 0, z = 0;
    float3() = default;
    float3(float across, float up, float out) : x(across), y(up), z(out) {}
};

inline float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float3 lerp(float3 a, float3 b, float part) { return a * (1 - part) + b * part; }
inline float lerp(float a, float b, float part) { return a * (1 - part) + b * part; }
inline float saturate(float value) { return value < 0 ? 0 : value > 1 ? 1 : value; }
inline float step(float edge, float value) { return value < edge ? 0.0f : 1.0f; }
inline float frac(float value) { return value - std::floor(value); }

inline float smoothstep(float low, float high, float value) {
    const float part = saturate((value - low) / (high - low));
    return part * part * (3 - 2 * part);
}

using uint = std::uint32_t;
using std::cos;
using std::floor;
using std::pow;
using std::sin;
using std::sqrt;

#include "../../../../Shaders/DreamWalkingCloud.ush"

}  // namespace dw
