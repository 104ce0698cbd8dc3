#include "DreamWalkingStage.h"

#include "Camera/CameraComponent.h"
#include "Camera/PlayerCameraManager.h"
#include "Components/SceneComponent.h"
#include "Components/WidgetComponent.h"
#include "Core/dw_caption.h"
#include "DreamWalkingPanel.h"
#include "DreamWalkingPawn.h"
#include "DreamWalkingShapes.h"
#include "DreamWalkingSubsystem.h"
#include "Engine/GameInstance.h"
#include "Engine/LocalPlayer.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "EnhancedInputSubsystems.h"
#include "EnhancedPlayerInput.h"
#include "GameFramework/PlayerController.h"
#include "InputAction.h"
#include "InputCoreTypes.h"
#include "InputMappingContext.h"
#include "Misc/CoreDelegates.h"
#include "NiagaraComponent.h"

namespace
{
FSoftObjectPath DreamWalkingAsset(const TCHAR* Name)
{
	return FSoftObjectPath(FString::Printf(TEXT("/Game/DreamWalking/%s.%s"), Name, Name));
}

/** From the participant's eye to the middle of the cloud, as they face it. */
FVector DreamWalkingAhead()
{
	return FVector(210.0, 0.0, -10.0);
}
}

ADreamWalkingStage::ADreamWalkingStage()
{
	// After input and the camera, so that a press turns this very frame black.
	PrimaryActorTick.bCanEverTick = true;
	PrimaryActorTick.TickGroup = TG_PostUpdateWork;
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Root")));

	Particles = CreateDefaultSubobject<UNiagaraComponent>(TEXT("Particles"));
	Particles->SetupAttachment(GetRootComponent());
	Particles->bAutoActivate = false;

	MappingContext = TSoftObjectPtr<UInputMappingContext>(DreamWalkingAsset(TEXT("IMC_DreamWalking")));
	PressAction = TSoftObjectPtr<UInputAction>(DreamWalkingAsset(TEXT("IA_DreamWalkingPress")));
	SpeakAction = TSoftObjectPtr<UInputAction>(DreamWalkingAsset(TEXT("IA_DreamWalkingSpeak")));
	UndoAction = TSoftObjectPtr<UInputAction>(DreamWalkingAsset(TEXT("IA_DreamWalkingUndo")));
	DropAction = TSoftObjectPtr<UInputAction>(DreamWalkingAsset(TEXT("IA_DreamWalkingDrop")));
	StickAction = TSoftObjectPtr<UInputAction>(DreamWalkingAsset(TEXT("IA_DreamWalkingStick")));

	MainPanel = MakePanel(TEXT("MainPanel"), FVector2D(1400.0, 1100.0));
	CardPanel = MakePanel(TEXT("CardPanel"), FVector2D(640.0, 1300.0));
	MarkPanel = MakePanel(TEXT("MarkPanel"), FVector2D(640.0, 160.0));
	CardPanel->SetRelativeLocation(FVector(-60.0, 135.0, 0.0));
	CardPanel->SetRelativeRotation(FRotator(0.0, 222.0, 0.0));
}

UWidgetComponent* ADreamWalkingStage::MakePanel(const TCHAR* PanelName, const FVector2D& Pixels)
{
	UWidgetComponent* Panel = CreateDefaultSubobject<UWidgetComponent>(PanelName);
	Panel->SetupAttachment(GetRootComponent());
	Panel->SetRelativeRotation(FRotator(0.0, 180.0, 0.0));
	Panel->SetRelativeScale3D(FVector(0.1));
	Panel->SetDrawSize(Pixels);
	Panel->SetBlendMode(EWidgetBlendMode::Transparent);
	Panel->SetCollisionEnabled(ECollisionEnabled::NoCollision);
	Panel->SetCastShadow(false);
	// Drawn on request, even straight after a blackout, and later in the frame than the stage's tick.
	Panel->SetManuallyRedraw(true);
	Panel->SetTickWhenOffscreen(true);
	Panel->PrimaryComponentTick.TickGroup = TG_PostUpdateWork;
	return Panel;
}

void ADreamWalkingStage::BeginPlay()
{
	Super::BeginPlay();
	Panels = MakeShared<FDreamWalkingPanels>();
	Shapes = MakeShared<FDreamWalkingShapes>(*this);
	for (UWidgetComponent* Panel : {MainPanel.Get(), CardPanel.Get(), MarkPanel.Get()})
	{
		Panel->AddTickPrerequisiteActor(this);
	}
	FCoreDelegates::VRHeadsetRecenter.AddWeakLambda(this, [this]() { bPlaced = false; });
}

void ADreamWalkingStage::EndPlay(const EEndPlayReason::Type EndPlayReason)
{
	FCoreDelegates::VRHeadsetRecenter.RemoveAll(this);
	if (APlayerController* Player = GetWorld()->GetFirstPlayerController())
	{
		SetBlack(*Player, false);
		SetResting(*Player, false);
	}
	Panels.Reset();
	Super::EndPlay(EndPlayReason);
}

void ADreamWalkingStage::Tick(float DeltaSeconds)
{
	Super::Tick(DeltaSeconds);
	APlayerController* Player = GetWorld()->GetFirstPlayerController();
	UDreamWalkingSubsystem* Session = UGameInstance::GetSubsystem<UDreamWalkingSubsystem>(GetGameInstance());
	if (Player == nullptr || Session == nullptr || !Panels.IsValid())
	{
		return;
	}
	if (!bMetPlayer)
	{
		// The view is that of a new pawn only from the next frame.
		MeetPlayer(*Player);
		return;
	}
	const dw::Scene& Scene = Session->BeginFrame(bReadButtons ? ReadButtons(*Player) : dw::Buttons());
	SetBlack(*Player, Scene.black());
	SetResting(*Player, Scene.resting());

	FVector Eye;
	FRotator Gaze;
	Player->GetPlayerViewPoint(Eye, Gaze);
	// While pairing, the headset is often still in the operator's hands.
	const bool bOpen = Scene.link().status() == dw::Link::Status::Open;
	bPlaced = bPlaced && (bWasOpen || !bOpen);
	bWasOpen = bWasOpen || bOpen;
	Stand(*Player, Eye, Gaze, Scene.idle());
	const FQuat Facing = Gaze.Quaternion() * FRotator(0.0, 180.0, 0.0).Quaternion();
	MarkPanel->SetWorldLocationAndRotation(Eye + Gaze.RotateVector(FVector(150.0, 0.0, 62.0)), Facing);

	Shapes->Advance(Scene, DeltaSeconds, Eye, Gaze, HeightCm);
	// Lettering takes milliseconds, which the first black frame cannot spare.
	if (!bBlack && DrawnRevision != Scene.revision())
	{
		DrawnRevision = Scene.revision();
		const dw::Caption Caption = dw::captionOf(Scene);
		MainPanel->SetRelativeLocation(Caption.low ? FVector(-80.0, 0.0, -62.0) : FVector(-40.0, 0.0, 10.0));
		Panels->Show(*MainPanel, Caption.main);
		Panels->Show(*CardPanel, Caption.card);
		Panels->Show(*MarkPanel, Caption.mark);
	}
}

void ADreamWalkingStage::MeetPlayer(APlayerController& Player)
{
	bMetPlayer = true;
	// Without a camera component, the view point leaves out the head's position.
	const AActor* Viewer = Player.GetViewTarget();
	if (bProvidePawn && (Viewer == nullptr || Viewer->FindComponentByClass<UCameraComponent>() == nullptr))
	{
		APawn* Old = Player.GetPawn();
		// As near as can be told, the floor is under the old pawn's collision.
		const FVector Floor = Old ? Old->GetActorLocation() - FVector(0.0, 0.0, Old->GetSimpleCollisionHalfHeight())
			: FVector::ZeroVector;
		Player.Possess(GetWorld()->SpawnActor<ADreamWalkingPawn>(Floor, FRotator(0.0, GetActorRotation().Yaw, 0.0)));
		if (Old != nullptr)
		{
			Old->SetActorHiddenInGame(true);
		}
	}
	if (!bReadButtons)
	{
		return;
	}
	for (const TSoftObjectPtr<UInputAction>& Action : {PressAction, SpeakAction, UndoAction, DropAction, StickAction})
	{
		LoadedActions.Add(Action.LoadSynchronous());
	}
	const UInputMappingContext* Context = MappingContext.LoadSynchronous();
	auto* Input = ULocalPlayer::GetSubsystem<UEnhancedInputLocalPlayerSubsystem>(Player.GetLocalPlayer());
	if (Context != nullptr && Input != nullptr)
	{
		Input->AddMappingContext(Context, /*Priority=*/0);
	}
}

// OpenXR reports the controllers as input actions in a project with default mapping contexts, and otherwise as keys.
dw::Buttons ADreamWalkingStage::ReadButtons(const APlayerController& Player) const
{
	const UEnhancedPlayerInput* Input = Cast<UEnhancedPlayerInput>(Player.PlayerInput);
	const auto ValueOf = [Input](const TSoftObjectPtr<UInputAction>& Action)
	{
		const UInputAction* Loaded = Action.Get();
		return Input && Loaded ? Input->GetActionValue(Loaded) : FInputActionValue();
	};
	const auto Down = [&Player](std::initializer_list<FKey> Keys)
	{
		bool bAny = false;
		for (const FKey& Key : Keys)
		{
			bAny = bAny || Player.IsInputKeyDown(Key) || Player.WasInputKeyJustPressed(Key);
		}
		return bAny;
	};
	dw::Buttons Buttons;
	Buttons.press = ValueOf(PressAction).Get<bool>()
		|| Down({EKeys::OculusTouch_Right_A_Click, EKeys::OculusTouch_Left_X_Click, EKeys::SpaceBar});
	Buttons.speak = ValueOf(SpeakAction).Get<bool>()
		|| Down({EKeys::OculusTouch_Right_B_Click, EKeys::OculusTouch_Left_Y_Click, EKeys::Enter});
	Buttons.undo = ValueOf(UndoAction).Get<bool>()
		|| Down({EKeys::OculusTouch_Right_Thumbstick_Click, EKeys::OculusTouch_Left_Thumbstick_Click, EKeys::BackSpace});
	Buttons.drop = ValueOf(DropAction).Get<bool>()
		|| Down({EKeys::OculusTouch_Right_Grip_Click, EKeys::OculusTouch_Left_Grip_Click, EKeys::Delete});
	const float ByAction = ValueOf(StickAction).Get<float>();
	const float ByKeys = Player.GetInputAnalogKeyState(EKeys::OculusTouch_Right_Thumbstick_X)
		+ Player.GetInputAnalogKeyState(EKeys::OculusTouch_Left_Thumbstick_X)
		+ (Down({EKeys::Right}) ? 1.0f : 0.0f) - (Down({EKeys::Left}) ? 1.0f : 0.0f);
	Buttons.stick = FMath::Abs(ByAction) > FMath::Abs(ByKeys) ? ByAction : ByKeys;
	return Buttons;
}

// A world that followed the head would make people sick, so it jumps, and between sessions only if it is far out.
void ADreamWalkingStage::Stand(const APlayerController& Player, const FVector& Eye, const FRotator& Gaze, bool bIdle)
{
	const FVector Expected = GetActorLocation() - GetActorRotation().RotateVector(DreamWalkingAhead());
	const bool bTurned = FMath::Abs(FRotator::NormalizeAxis(Gaze.Yaw - GetActorRotation().Yaw)) > 70.0;
	if (!bStandAhead || (bPlaced && !(bIdle && (bTurned || FVector::Dist(Eye, Expected) > 40.0))))
	{
		return;
	}
	bPlaced = true;
	const FRotator Heading(0.0, Gaze.Yaw, 0.0);
	SetActorLocationAndRotation(Eye + Heading.RotateVector(DreamWalkingAhead()), Heading);
	// A headset's pawn has its origin on the floor. The limits keep the floor in its place for any other.
	const AActor* Viewer = Player.GetViewTarget();
	HeightCm = FMath::Clamp(Viewer ? GetActorLocation().Z - Viewer->GetActorLocation().Z : HeightCm, 95.0, 190.0);
}

void ADreamWalkingStage::SetBlack(APlayerController& Player, bool bOn)
{
	if (bBlack == bOn)
	{
		return;
	}
	bBlack = bOn;
	// A fade needs post-processing, which a headset may lack, so nothing is drawn either. The fade covers sky and fog.
	Player.bRenderPrimitiveComponents = !bOn;
	if (APlayerCameraManager* Camera = Player.PlayerCameraManager)
	{
		Camera->SetManualCameraFade(bOn ? 1.0f : 0.0f, FLinearColor::Black, /*bInFadeAudio=*/false);
	}
}

void ADreamWalkingStage::SetResting(APlayerController& Player, bool bOn)
{
	if (bResting == bOn)
	{
		return;
	}
	bResting = bOn;
	if (!bOn)
	{
		Player.HiddenActors = HiddenBefore;
		return;
	}
	HiddenBefore = Player.HiddenActors;
	for (TActorIterator<AActor> Other(GetWorld()); Other; ++Other)
	{
		if (*Other != this)
		{
			Player.HiddenActors.Add(*Other);
		}
	}
}
