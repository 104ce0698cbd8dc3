#include "DreamWalkingPawn.h"

#include "Camera/CameraComponent.h"
#include "Components/SceneComponent.h"
#include "Engine/Engine.h"
#include "HeadMountedDisplayTypes.h"
#include "IXRTrackingSystem.h"
#include "Misc/EngineVersionComparison.h"

ADreamWalkingPawn::ADreamWalkingPawn()
{
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Floor")));
	Camera = CreateDefaultSubobject<UCameraComponent>(TEXT("Camera"));
	Camera->SetupAttachment(GetRootComponent());
	Camera->bLockToHmd = true;
	// For a monitor. A headset's pose takes the place of both.
	Camera->SetRelativeLocation(FVector(0.0, 0.0, 150.0));
	Camera->SetRelativeRotation(FRotator(-6.0, 0.0, 0.0));

	// A Quest does no post-processing. These have a computer show the same colours, and keep the night from going black.
	FPostProcessSettings& Look = Camera->PostProcessSettings;
	Look.bOverride_AutoExposureMethod = Look.bOverride_AutoExposureBias = true;
	Look.bOverride_AutoExposureApplyPhysicalCameraExposure = true;
	Look.AutoExposureMethod = AEM_Manual;
	Look.AutoExposureBias = 0.0f;
	Look.AutoExposureApplyPhysicalCameraExposure = false;
	Look.bOverride_ToneCurveAmount = Look.bOverride_ExpandGamut = Look.bOverride_BlueCorrection = true;
	Look.ToneCurveAmount = Look.ExpandGamut = Look.BlueCorrection = 0.0f;
	Look.bOverride_BloomIntensity = Look.bOverride_VignetteIntensity = Look.bOverride_MotionBlurAmount = true;
	Look.BloomIntensity = Look.VignetteIntensity = Look.MotionBlurAmount = 0.0f;
}

void ADreamWalkingPawn::BeginPlay()
{
	Super::BeginPlay();
	if (GEngine->XRSystem.IsValid())
	{
#if UE_VERSION_OLDER_THAN(5, 6, 0)
		GEngine->XRSystem->SetTrackingOrigin(EHMDTrackingOrigin::Stage);
#else
		GEngine->XRSystem->SetTrackingOrigin(EHMDTrackingOrigin::LocalFloor);
#endif
	}
}

ADreamWalkingGameMode::ADreamWalkingGameMode()
{
	DefaultPawnClass = ADreamWalkingPawn::StaticClass();
}
