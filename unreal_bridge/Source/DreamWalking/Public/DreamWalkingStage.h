#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "DreamWalkingStage.generated.h"

class APlayerController;
class FDreamWalkingPanels;
class FDreamWalkingShapes;
class UNiagaraComponent;
class UProceduralMeshComponent;
class UWidgetComponent;

/** Put one in the level. It reads the buttons, turns the view black, and shows the words, the cloud and the solid. */
UCLASS()
class DREAMWALKING_API ADreamWalkingStage : public AActor
{
	GENERATED_BODY()

public:
	ADreamWalkingStage();
	virtual void Tick(float DeltaSeconds) override;

	/** Stand ahead of the participant while connecting, and after a recentre. Off, it stays put, seen along its X. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking")
	bool bStandAhead = true;

	/** Off, call the subsystem's Press, Speak, Flick, Undo and Drop from input actions of your own. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking")
	bool bReadButtons = true;

	/** Whether the system on Particles follows the GPU recipe, or else the CPU one. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking")
	bool bGpuSystem = true;

	UPROPERTY(EditAnywhere, Category = "DreamWalking", meta = (ClampMin = "100", ClampMax = "200000"))
	int32 GpuParticles = 30000;

	/** For the CPU recipe and the fallback, which move every particle on the game thread. */
	UPROPERTY(EditAnywhere, Category = "DreamWalking", meta = (ClampMin = "100", ClampMax = "20000"))
	int32 CpuParticles = 3000;

	/** Give it a Niagara system. Without one, Grains draws the cloud. */
	UPROPERTY(VisibleAnywhere, Category = "DreamWalking")
	TObjectPtr<UNiagaraComponent> Particles;

	UPROPERTY(VisibleAnywhere, Category = "DreamWalking")
	TObjectPtr<UProceduralMeshComponent> Grains;

	UPROPERTY(VisibleAnywhere, Category = "DreamWalking")
	TObjectPtr<UProceduralMeshComponent> Solid;

protected:
	virtual void BeginPlay() override;
	virtual void EndPlay(const EEndPlayReason::Type EndPlayReason) override;

private:
	UWidgetComponent* MakePanel(const TCHAR* PanelName, const FVector2D& Pixels);
	void SetBlack(APlayerController& Player, bool bOn);
	void SetResting(APlayerController& Player, bool bOn);

	UPROPERTY()
	TObjectPtr<UWidgetComponent> MainPanel;

	UPROPERTY()
	TObjectPtr<UWidgetComponent> CardPanel;

	UPROPERTY()
	TObjectPtr<UWidgetComponent> MarkPanel;

	/** What the player was not being shown before a rest. */
	UPROPERTY(Transient)
	TArray<TObjectPtr<AActor>> HiddenBefore;

	TSharedPtr<FDreamWalkingPanels> Panels;
	TSharedPtr<FDreamWalkingShapes> Shapes;
	uint32 DrawnRevision = 0;
	bool bPlaced = false;
	bool bBlack = false;
	bool bResting = false;
};
