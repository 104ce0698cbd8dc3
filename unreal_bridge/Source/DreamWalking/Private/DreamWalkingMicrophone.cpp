#include "DreamWalkingMicrophone.h"

#include "Core/dw_scene.h"
#include "DreamWalkingLog.h"
#include "Misc/ScopeLock.h"
#include "Modules/ModuleManager.h"

#if PLATFORM_ANDROID
#include "AndroidPermissionFunctionLibrary.h"
#endif

bool FDreamWalkingMicrophone::Open()
{
	if (Capture.IsValid())
	{
		return true;
	}
#if PLATFORM_ANDROID
	const FString Permission = TEXT("android.permission.RECORD_AUDIO");
	if (!UAndroidPermissionFunctionLibrary::CheckPermission(Permission))
	{
		const TArray<FString> Wanted = {Permission};
		UAndroidPermissionFunctionLibrary::AcquirePermissions(Wanted);
		return false;
	}
	FModuleManager::Get().LoadModule(TEXT("AudioCaptureAndroid"));
#endif
	// A capture picks its back end when it is made, so that must be loaded first.
	FModuleManager::Get().LoadModule(TEXT("AudioCapture"));
	Capture = MakeUnique<Audio::FAudioCapture>();

	Audio::FOnAudioCaptureFunction OnAudio =
		[this](const void* Heard, int32 Frames, int32 HeardChannels, int32 HeardRateHz, double, bool)
	{
		FScopeLock Guard(&Lock);
		bHeard = true;
		if (bListening && HeardChannels > 0)
		{
			Samples.Append(static_cast<const float*>(Heard), Frames * HeardChannels);
			Channels = HeardChannels;
			RateHz = HeardRateHz;
		}
	};
	const Audio::FAudioCaptureDeviceParams Defaults = Audio::FAudioCaptureDeviceParams();
	if (!Capture->OpenAudioCaptureStream(Defaults, MoveTemp(OnAudio), 1024) || !Capture->StartStream())
	{
		Close();
	}
	bHasWorked = bHasWorked || Capture.IsValid();
	return Capture.IsValid();
}

void FDreamWalkingMicrophone::Revive(dw::Scene& Scene, double Now)
{
	bool bAlive = Capture.IsValid() && Capture->IsCapturing();
	{
		FScopeLock Guard(&Lock);
		bAlive = bAlive && bHeard;
		bHeard = false;
	}
	if (bHasWorked && Watch.due(bAlive, Scene.black() || Scene.resting(), Now))
	{
		Close();
		Scene.hasMicrophone = Open();
		UE_LOG(LogDreamWalking, Warning, TEXT("The microphone had stopped. %s"),
			Scene.hasMicrophone ? TEXT("It was opened again.") : TEXT("It cannot be opened."));
	}
}

void FDreamWalkingMicrophone::Close()
{
	if (Capture.IsValid() && Capture->IsStreamOpen())
	{
		Capture->StopStream();
		Capture->CloseStream();
	}
	Capture.Reset();
}

void FDreamWalkingMicrophone::Listen(bool bOn)
{
	FScopeLock Guard(&Lock);
	bListening = bOn;
}

void FDreamWalkingMicrophone::Deliver(dw::Scene& Scene)
{
	FScopeLock Guard(&Lock);
	Scene.hear(Samples.GetData(), Samples.Num() / Channels, Channels, RateHz);
	Samples.Reset();
}
