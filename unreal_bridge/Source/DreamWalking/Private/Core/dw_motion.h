// The little of HLSL that the shaders use, and then the cloud's shader, as C++.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace dw {

struct float3 {
    float x = 0, y = 0, z = 0;
    float3() = default;
    float3(float across, float up, float out) : x(across), y(up), z(out) {}
};

struct float4 {
    float x = 0, y = 0, z = 0, w = 0;
    float4() = default;
    float4(float3 three, float fourth) : x(three.x), y(three.y), z(three.z), w(fourth) {}
};

inline float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline float length(float3 a) { return std::sqrt(dot(a, a)); }
inline float3 normalize(float3 a) { return a * (1 / length(a)); }
inline float3 lerp(float3 a, float3 b, float part) { return a * (1 - part) + b * part; }
inline float lerp(float a, float b, float part) { return a * (1 - part) + b * part; }
inline float max(float a, float b) { return a > b ? a : b; }
inline float saturate(float value) { return value < 0 ? 0 : value > 1 ? 1 : value; }
inline float step(float edge, float value) { return value < edge ? 0.0f : 1.0f; }
inline float frac(float value) { return value - std::floor(value); }

inline float4 lerp(float4 a, float4 b, float part) {
    return {lerp(float3(a.x, a.y, a.z), float3(b.x, b.y, b.z), part), lerp(a.w, b.w, part)};
}

inline float smoothstep(float low, float high, float value) {
    const float part = saturate((value - low) / (high - low));
    return part * part * (3 - 2 * part);
}

using uint = std::uint32_t;
using std::abs;
using std::cos;
using std::exp;
using std::floor;
using std::pow;
using std::sin;
using std::sqrt;

#include "../../../../Shaders/DreamWalkingCloud.ush"

}  // namespace dw
