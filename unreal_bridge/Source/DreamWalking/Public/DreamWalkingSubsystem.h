#pragma once

#include "CoreMinimal.h"
#include "Subsystems/GameInstanceSubsystem.h"
#include "DreamWalkingSubsystem.generated.h"

class FDreamWalkingMicrophone;
class IWebSocket;
class UAudioComponent;

namespace dw
{
class Scene;
struct Buttons;
}

/** What a Blueprint may want to know. Text that does not apply is empty. */
USTRUCT(BlueprintType)
struct DREAMWALKING_API FDreamWalkingState
{
	GENERATED_BODY()

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	bool bConnected = false;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	bool bSimulated = false;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	bool bCanType = false;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	FString Phase;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	FString Prompt;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	FString Cue;

	/** The name of the leading hypothesis. Where the claim is a kind, it is only an example. */
	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	FString Guess;

	/** The probability that the guess is right. */
	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	float Confidence = 0.0f;

	/** What the cloud stands behind, such as "an animal". Empty for fog. */
	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	FString Claim;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	float ClaimProbability = 0.0f;

	/** The claim's probability, rescaled so that its chance is 0. */
	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	float Coherence = 0.0f;

	/** One of solid, dissolve, given and unknown. */
	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	FString Outcome;

	UPROPERTY(BlueprintReadOnly, Category = "DreamWalking")
	bool bRightKind = false;
};

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FDreamWalkingStateEvent, const FDreamWalkingState&, State);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FDreamWalkingBlackoutEvent, bool, bBlack);

/** The socket, the microphone and the tone. It connects once a DreamWalking Stage is in the level. */
UCLASS()
class DREAMWALKING_API UDreamWalkingSubsystem : public UGameInstanceSubsystem
{
	GENERATED_BODY()

public:
	virtual void Initialize(FSubsystemCollectionBase& Collection) override;
	virtual void Deinitialize() override;

	/** The session has moved to another step. */
	UPROPERTY(BlueprintAssignable, Category = "DreamWalking")
	FDreamWalkingStateEvent OnStep;

	/** Anything has changed, the connection included. */
	UPROPERTY(BlueprintAssignable, Category = "DreamWalking")
	FDreamWalkingStateEvent OnChanged;

	/** In the first black frame, and in the first frame after the last. Silence your own sounds here. */
	UPROPERTY(BlueprintAssignable, Category = "DreamWalking")
	FDreamWalkingBlackoutEvent OnBlackout;

	UFUNCTION(BlueprintPure, Category = "DreamWalking")
	FDreamWalkingState GetState() const;

	/** Takes the Scene link that a session prints, or its address alone, which leads to pairing. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Connect(const FString& Link);

	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Pair(const FString& Code);

	/** The A button. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Press();

	/** The B button, going down or coming up. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Speak(bool bHeld);

	/** The stick: -1 is left and 1 is right. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Flick(int32 Direction);

	/** The stick, pressed. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Undo();

	/** The grip: leave this object, and start afresh. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Drop();

	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void TypeWord(const FString& Word);

	/** From 1 to 5. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Rate(int32 Vividness);

	/** In the demo: what the simulated participant imagines next, as a WordNet id, and whether it plays by itself. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Choose(const FString& ConceptId, bool bAutoplay);

	/** Rejects the trial under way. Call it when a menu of your own opens. */
	UFUNCTION(BlueprintCallable, Category = "DreamWalking")
	void Interrupt();

	/** For the stage, once a frame. It must then draw that same frame as the result says. */
	const dw::Scene& BeginFrame(const dw::Buttons& Buttons);

private:
	void CarryOutOrders();
	void OpenSocket(FString Url);
	void CloseSocket();
	void PostCode(const FString& Body);
	void SoundTone();
	void OpenMicrophone();
	void Announce();

	UPROPERTY(Transient)
	TObjectPtr<UAudioComponent> Tone;

	TSharedPtr<dw::Scene> Scene;
	TSharedPtr<IWebSocket> Socket;
	TSharedPtr<FDreamWalkingMicrophone> Microphone;
	uint32 AnnouncedRevision = 0;
	int32 AnnouncedStep = -1;
	bool bAnnouncedBlack = false;
	bool bHadFocus = true;
	bool bSpeakWasDown = false;
};
