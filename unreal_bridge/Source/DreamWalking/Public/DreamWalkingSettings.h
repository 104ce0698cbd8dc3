#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"
#include "DreamWalkingSettings.generated.h"

/** Project Settings > Plugins > DreamWalking. */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "DreamWalking"))
class DREAMWALKING_API UDreamWalkingSettings : public UDeveloperSettings
{
	GENERATED_BODY()

public:
	virtual FName GetCategoryName() const override { return FName(TEXT("Plugins")); }

	/** Where the session runs. The default suits this computer, and a headset on USB after adb reverse. */
	UPROPERTY(Config, EditAnywhere, Category = "Session")
	FString Address = TEXT("http://127.0.0.1:8765");

	/** Accept any certificate on the socket, as a session on Wi-Fi signs its own. An impostor's passes too. */
	UPROPERTY(Config, EditAnywhere, Category = "Session")
	bool bAcceptSelfSigned = false;

	/** Off, the microphone is never opened, and words must be typed. */
	UPROPERTY(Config, EditAnywhere, Category = "Session")
	bool bUseMicrophone = true;

	/** From a frame's tick to its light. The default, two frames at 72 Hz, is an estimate: measure yours. */
	UPROPERTY(Config, EditAnywhere, Category = "Timing", meta = (ClampMin = "0", ClampMax = "0.2"))
	float DisplayDelaySeconds = 0.028f;
};
