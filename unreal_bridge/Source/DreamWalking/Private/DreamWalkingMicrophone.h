#pragma once

#include "AudioCaptureCore.h"
#include "Core/dw_audio.h"
#include "CoreMinimal.h"
#include "HAL/CriticalSection.h"

namespace dw
{
class Scene;
}

/** Carries samples from the audio thread to the game thread. The stream stays open, so that no word loses its start. */
class FDreamWalkingMicrophone
{
public:
	/** Returns whether it works. On Android it first asks for permission, and works on a later call. */
	bool Open();
	void Close();
	/** Nothing is kept while this is off. */
	void Listen(bool bOn);
	void Deliver(dw::Scene& Scene);
	/** Call once a frame. A stream that has stopped is opened again, and the scene told whether it works. */
	void Revive(dw::Scene& Scene, double Now);

private:
	FCriticalSection Lock;
	TArray<float> Samples;
	int32 Channels = 1;
	int32 RateHz = 0;
	bool bListening = false;
	bool bHeard = false;
	bool bHasWorked = false;
	dw::MicrophoneWatch Watch;
	TUniquePtr<Audio::FAudioCapture> Capture;
};
