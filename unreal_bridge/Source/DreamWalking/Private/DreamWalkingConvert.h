// Between the core's types and the engine's.
#pragma once

#include "CoreMinimal.h"

#include <string>

#include "Core/dw_motion.h"

namespace dw
{
inline FString FromUtf8(const std::string& Text) { return FString(UTF8_TO_TCHAR(Text.c_str())); }
inline std::string ToUtf8(const FString& Text) { return std::string(TCHAR_TO_UTF8(*Text)); }
inline FVector ToVector(float3 Value) { return FVector(Value.x, Value.y, Value.z); }
inline FLinearColor ToColour(float3 Value, float Alpha) { return FLinearColor(Value.x, Value.y, Value.z, Alpha); }
}
