#include "DreamWalkingStage.h"

#include "Camera/PlayerCameraManager.h"
#include "Components/SceneComponent.h"
#include "Components/WidgetComponent.h"
#include "Core/dw_caption.h"
#include "DreamWalkingPanel.h"
#include "DreamWalkingShapes.h"
#include "DreamWalkingSubsystem.h"
#include "Engine/GameInstance.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/PlayerController.h"
#include "InputCoreTypes.h"
#include "Materials/MaterialInterface.h"
#include "Misc/CoreDelegates.h"
#include "NiagaraComponent.h"
#include "ProceduralMeshComponent.h"
#include "UObject/ConstructorHelpers.h"

namespace
{
dw::Buttons DreamWalkingButtons(const APlayerController& Player)
{
	const auto Down = [&Player](const FKey& Key)
	{
		return Player.IsInputKeyDown(Key) || Player.WasInputKeyJustPressed(Key);
	};
	dw::Buttons Buttons;
	Buttons.press = Down(EKeys::OculusTouch_Right_A_Click) || Down(EKeys::OculusTouch_Left_X_Click)
		|| Down(EKeys::SpaceBar);
	Buttons.speak = Down(EKeys::OculusTouch_Right_B_Click) || Down(EKeys::OculusTouch_Left_Y_Click)
		|| Down(EKeys::Enter);
	Buttons.undo = Down(EKeys::OculusTouch_Right_Thumbstick_Click) || Down(EKeys::OculusTouch_Left_Thumbstick_Click)
		|| Down(EKeys::BackSpace);
	Buttons.drop = Down(EKeys::OculusTouch_Right_Grip_Click) || Down(EKeys::OculusTouch_Left_Grip_Click)
		|| Down(EKeys::Delete);
	Buttons.stick = Player.GetInputAnalogKeyState(EKeys::OculusTouch_Right_Thumbstick_X)
		+ Player.GetInputAnalogKeyState(EKeys::OculusTouch_Left_Thumbstick_X)
		+ (Down(EKeys::Right) ? 1.0f : 0.0f) - (Down(EKeys::Left) ? 1.0f : 0.0f);
	return Buttons;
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

	// The engine's own material that shows vertex colours as light. Finding it here also has it packaged.
	static ConstructorHelpers::FObjectFinder<UMaterialInterface> VertexColours(
		TEXT("/Engine/EngineDebugMaterials/VertexColorMaterial.VertexColorMaterial"));
	Grains = CreateDefaultSubobject<UProceduralMeshComponent>(TEXT("Grains"));
	Solid = CreateDefaultSubobject<UProceduralMeshComponent>(TEXT("Solid"));
	for (UProceduralMeshComponent* Mesh : {Grains.Get(), Solid.Get()})
	{
		Mesh->SetupAttachment(GetRootComponent());
		Mesh->SetCollisionEnabled(ECollisionEnabled::NoCollision);
		Mesh->SetCastShadow(false);
		Mesh->SetMaterial(0, VertexColours.Object);
	}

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
	const dw::Scene& Scene = Session->BeginFrame(bReadButtons ? DreamWalkingButtons(*Player) : dw::Buttons());
	SetBlack(*Player, Scene.black());
	SetResting(*Player, Scene.resting());

	FVector Eye;
	FRotator Gaze;
	Player->GetPlayerViewPoint(Eye, Gaze);
	if (bStandAhead && !bPlaced)
	{
		const FRotator Heading(0.0, Gaze.Yaw, 0.0);
		SetActorLocationAndRotation(Eye + Heading.RotateVector(FVector(210.0, 0.0, -10.0)), Heading);
		bPlaced = Scene.link().status() == dw::Link::Status::Open;
	}
	const FQuat Facing = Gaze.Quaternion() * FRotator(0.0, 180.0, 0.0).Quaternion();
	MarkPanel->SetWorldLocationAndRotation(Eye + Gaze.RotateVector(FVector(150.0, 0.0, 62.0)), Facing);

	Shapes->Advance(Scene.snapshot(), bBlack || bResting, DeltaSeconds, Eye);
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
