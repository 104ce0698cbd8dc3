#pragma once

#include "CoreMinimal.h"
#include "GameFramework/GameModeBase.h"
#include "GameFramework/Pawn.h"
#include "DreamWalkingPawn.generated.h"

class UCameraComponent;

/** The participant: it stands on the floor, and its camera follows the headset. */
UCLASS()
class DREAMWALKING_API ADreamWalkingPawn : public APawn
{
	GENERATED_BODY()

public:
	ADreamWalkingPawn();

	UPROPERTY(VisibleAnywhere, Category = "DreamWalking")
	TObjectPtr<UCameraComponent> Camera;

protected:
	virtual void BeginPlay() override;
};

/** Starts the player as a Dream Walking Pawn. */
UCLASS()
class DREAMWALKING_API ADreamWalkingGameMode : public AGameModeBase
{
	GENERATED_BODY()

public:
	ADreamWalkingGameMode();
};
