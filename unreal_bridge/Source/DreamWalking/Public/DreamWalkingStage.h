#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "DreamWalkingStage.generated.h"

class APlayerController;
class FDreamWalkingPanels;
class FDreamWalkingShapes;
class UInputAction;
class UInputMappingContext;
class UNiagaraComponent;
class UWidgetComponent;

namespace dw
{
struct Buttons;
}

/** Put one in the level. It reads the buttons, turns the view black, and shows the world, the words and the cloud. */
UCLASS()
class DREAMWALKING_API ADreamWalkingStage : public AActor
{
	GENERATED_BODY()

public:
	ADreamWalkingStage();
	virtual void Tick(float DeltaSeconds) override;

	/** Stand ahead of the participant before a session, and after a recentre. Off, it stays put, seen along its X. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking")
	bool bStandAhead = true;

	/** The stars, the floor, the columns and the lamp. Turn it off in a level that has scenery of its own. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking")
	bool bScenery = true;

	/** If the player has no camera component, as in a blank project, give them a Dream Walking Pawn. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking")
	bool bProvidePawn = true;

	UPROPERTY(EditAnywhere, Category = "DreamWalking", meta = (ClampMin = "100", ClampMax = "200000"))
	int32 GpuParticles = 30000;

	/** Give it a Niagara system, and that draws the cloud in place of the stage's own material. */
	UPROPERTY(VisibleAnywhere, Category = "DreamWalking")
	TObjectPtr<UNiagaraComponent> Particles;

	/** Off, call the subsystem's Press, Speak, Flick, Undo and Drop yourself. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	bool bReadButtons = true;

	/** Added to the player at the start. Clear it if a context of yours maps the actions. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	TSoftObjectPtr<UInputMappingContext> MappingContext;

	/** Imagine, continue, or confirm a rating. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	TSoftObjectPtr<UInputAction> PressAction;

	/** Held while the word is said. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	TSoftObjectPtr<UInputAction> SpeakAction;

	/** Take the word back, or ask for the cue again. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	TSoftObjectPtr<UInputAction> UndoAction;

	/** Leave this object. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	TSoftObjectPtr<UInputAction> DropAction;

	/** An axis, from -1 for left to 1 for right. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking|Input")
	TSoftObjectPtr<UInputAction> StickAction;

protected:
	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type EndPlayReason) override;

private:
	UWidgetComponent* MakePanel(const TCHAR* PanelName, const FVector2D& Pixels);
	void MeetPlayer(APlayerController& Player);
	dw::Buttons ReadButtons(const APlayerController& Player) const;
	void Stand(const APlayerController& Player, const FVector& Eye, const FRotator& Gaze, bool bIdle);
	void SetBlack(APlayerController& Player, bool bOn);
	void SetResting(APlayerController& Player, bool bOn);

	UPROPERTY()
	TObjectPtr<UWidgetComponent> MainPanel;

	UPROPERTY()
	TObjectPtr<UWidgetComponent> CardPanel;

	UPROPERTY()
	TObjectPtr<UWidgetComponent> MarkPanel;

	/** Keeps the actions loaded. */
	UPROPERTY(Transient)
	TArray<TObjectPtr<UInputAction>> LoadedActions;

	/** What the player was not being shown before a rest. */
	UPROPERTY(Transient)
	TArray<TObjectPtr<AActor>> HiddenBefore;

	TSharedPtr<FDreamWalkingPanels> Panels;
	TSharedPtr<FDreamWalkingShapes> Shapes;
	/** From the floor to the stage, which is the middle of the cloud. */
	double HeightCm = 140.0;
	uint32 DrawnRevision = 0;
	bool bMetPlayer = false;
	bool bPlaced = false;
	bool bWasOpen = false;
	bool bBlack = false;
	bool bResting = false;
};
