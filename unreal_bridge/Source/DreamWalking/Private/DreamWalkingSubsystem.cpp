#include "DreamWalkingSubsystem.h"

#include "AudioDefines.h"
#include "Components/AudioComponent.h"
#include "Core/dw_scene.h"
#include "DreamWalkingConvert.h"
#include "DreamWalkingLog.h"
#include "DreamWalkingMicrophone.h"
#include "DreamWalkingSettings.h"
#include "HAL/PlatformTime.h"
#include "HttpModule.h"
#include "IWebSocket.h"
#include "Interfaces/IHttpRequest.h"
#include "Interfaces/IHttpResponse.h"
#include "Kismet/GameplayStatics.h"
#include "Misc/App.h"
#include "Misc/CommandLine.h"
#include "Misc/CoreDelegates.h"
#include "Misc/FileHelper.h"
#include "Misc/Parse.h"
#include "Misc/Paths.h"
#include "Sound/SoundWaveProcedural.h"
#include "WebSocketsModule.h"

static FString DreamWalkingPairingFile()
{
	return FPaths::Combine(FPaths::ProjectSavedDir(), TEXT("DreamWalkingPairing.txt"));
}

void UDreamWalkingSubsystem::Initialize(FSubsystemCollectionBase& Collection)
{
	Super::Initialize(Collection);
	Scene = MakeShared<dw::Scene>();
	Microphone = MakeShared<FDreamWalkingMicrophone>();
	FCoreDelegates::ApplicationWillDeactivateDelegate.AddUObject(this, &UDreamWalkingSubsystem::Interrupt);
	FCoreDelegates::VRHeadsetRemovedFromHead.AddUObject(this, &UDreamWalkingSubsystem::Interrupt);

	FString Link = GetDefault<UDreamWalkingSettings>()->Address;
	FParse::Value(FCommandLine::Get(), TEXT("DreamWalkingLink="), Link);
	Connect(Link);
	// Now, because Android's question would interrupt the session later.
	OpenMicrophone();
}

void UDreamWalkingSubsystem::Deinitialize()
{
	FCoreDelegates::ApplicationWillDeactivateDelegate.RemoveAll(this);
	FCoreDelegates::VRHeadsetRemovedFromHead.RemoveAll(this);
	CloseSocket();
	Microphone->Close();
	Super::Deinitialize();
}

const dw::Scene& UDreamWalkingSubsystem::BeginFrame(const dw::Buttons& Buttons)
{
	const bool bHasFocus = FApp::UseVRFocus() ? FApp::HasVRFocus() : FApp::HasFocus();
	if (bHadFocus && !bHasFocus)
	{
		Scene->interrupt();
	}
	bHadFocus = bHasFocus;
	if (Buttons.speak && !bSpeakWasDown)
	{
		OpenMicrophone();
	}
	bSpeakWasDown = Buttons.speak;

	const double Now = FPlatformTime::Seconds();
	Microphone->Deliver(*Scene);
	Scene->poll(Buttons, Now);
	Microphone->Revive(*Scene, Now);
	Microphone->Listen(Scene->speaking());
	Scene->advance(Now, Now + GetDefault<UDreamWalkingSettings>()->DisplayDelaySeconds);
	CarryOutOrders();
	Announce();
	return *Scene;
}

void UDreamWalkingSubsystem::Connect(const FString& Link)
{
	FString Pairing;
	FFileHelper::LoadFileToString(Pairing, *DreamWalkingPairingFile());
	Scene->connect(dw::ToUtf8(Link), dw::ToUtf8(Pairing));
}

void UDreamWalkingSubsystem::Pair(const FString& Code) { Scene->pair(dw::ToUtf8(Code)); }
void UDreamWalkingSubsystem::Press() { Scene->press(FPlatformTime::Seconds()); }
void UDreamWalkingSubsystem::Flick(int32 Direction) { Scene->flick(Direction); }
void UDreamWalkingSubsystem::Undo() { Scene->undo(); }
void UDreamWalkingSubsystem::Drop() { Scene->drop(); }
void UDreamWalkingSubsystem::TypeWord(const FString& Word) { Scene->type(dw::ToUtf8(Word)); }
void UDreamWalkingSubsystem::Rate(int32 Vividness) { Scene->rate(Vividness); }

void UDreamWalkingSubsystem::Choose(const FString& ConceptId, bool bAutoplay)
{
	Scene->choose(dw::ToUtf8(ConceptId), bAutoplay);
}

void UDreamWalkingSubsystem::Speak(bool bHeld)
{
	if (bHeld)
	{
		OpenMicrophone();
	}
	Microphone->Deliver(*Scene);
	Scene->speak(bHeld);
}

void UDreamWalkingSubsystem::Interrupt()
{
	Scene->interrupt();
	CarryOutOrders(); // there may be no next frame
}

FDreamWalkingState UDreamWalkingSubsystem::GetState() const
{
	const dw::State& From = Scene->snapshot().state;
	FDreamWalkingState State;
	State.bConnected = Scene->link().status() == dw::Link::Status::Open;
	State.bSimulated = From.simulated;
	State.bCanType = From.canType;
	State.Phase = dw::FromUtf8(From.phase);
	State.Prompt = dw::FromUtf8(From.prompt);
	State.Cue = dw::FromUtf8(From.cue);
	if (From.guess && !From.guess->hypotheses.empty())
	{
		State.Guess = dw::FromUtf8(From.guess->hypotheses[0].name);
		State.Confidence = From.guess->confidence;
		State.Coherence = From.guess->coherence;
	}
	if (From.guess && From.guess->claim)
	{
		State.Claim = dw::FromUtf8(From.guess->claim->name);
		State.ClaimProbability = From.guess->claim->probability;
	}
	if (From.verdict)
	{
		State.bRightKind = From.verdict->rightKind;
		State.Outcome = dw::FromUtf8(From.verdict->outcome);
	}
	return State;
}

void UDreamWalkingSubsystem::Announce()
{
	if (bAnnouncedBlack != Scene->black())
	{
		bAnnouncedBlack = Scene->black();
		OnBlackout.Broadcast(bAnnouncedBlack);
	}
	// A guess that comes early is not announced until the blackout is over.
	if (bAnnouncedBlack || AnnouncedRevision == Scene->revision())
	{
		return;
	}
	AnnouncedRevision = Scene->revision();
	OnChanged.Broadcast(GetState());
	if (AnnouncedStep != Scene->snapshot().state.step)
	{
		AnnouncedStep = Scene->snapshot().state.step;
		OnStep.Broadcast(GetState());
	}
}

void UDreamWalkingSubsystem::CarryOutOrders()
{
	for (const dw::Order& Order : Scene->takeOrders())
	{
		switch (Order.kind)
		{
		case dw::Order::Kind::Connect:
			OpenSocket(dw::FromUtf8(Order.data));
			break;
		case dw::Order::Kind::Disconnect:
			CloseSocket();
			break;
		case dw::Order::Kind::SendText:
			if (Socket.IsValid())
			{
				Socket->Send(dw::FromUtf8(Order.data));
			}
			break;
		case dw::Order::Kind::SendBinary:
			if (Socket.IsValid())
			{
				Socket->Send(Order.data.data(), Order.data.size(), /*bIsBinary=*/true);
			}
			break;
		case dw::Order::Kind::Pair:
			PostCode(dw::FromUtf8(Order.data));
			break;
		case dw::Order::Kind::Tone:
			SoundTone();
			break;
		case dw::Order::Kind::KeepPairing:
			FFileHelper::SaveStringToFile(dw::FromUtf8(Order.data), *DreamWalkingPairingFile());
			break;
		}
	}
}

void UDreamWalkingSubsystem::OpenSocket(FString Url)
{
	if (GetDefault<UDreamWalkingSettings>()->bAcceptSelfSigned)
	{
		Url.ReplaceInline(TEXT("wss://"), TEXT("wss+insecure://"));
	}
	Socket = FWebSocketsModule::Get().CreateWebSocket(Url);

	// All before Connect, which notes the events that are bound and serves no others.
	Socket->OnConnected().AddWeakLambda(this, [this]()
	{
		Scene->opened(FPlatformTime::Seconds());
		CarryOutOrders();
	});
	Socket->OnConnectionError().AddWeakLambda(this, [this](const FString& Reason)
	{
		UE_LOG(LogDreamWalking, Warning, TEXT("No connection: %s"), *Reason);
		Scene->closed(0, FPlatformTime::Seconds());
	});
	Socket->OnClosed().AddWeakLambda(this, [this](int32 Code, const FString& Reason, bool)
	{
		UE_LOG(LogDreamWalking, Log, TEXT("Closed with %d: %s"), Code, *Reason);
		Scene->closed(Code, FPlatformTime::Seconds());
	});
	Socket->OnMessage().AddWeakLambda(this, [this](const FString& Message)
	{
		Scene->text(dw::ToUtf8(Message), FPlatformTime::Seconds());
		CarryOutOrders(); // a pong cannot wait for the next frame
	});
	Socket->OnBinaryMessage().AddWeakLambda(this, [this](const void* Data, SIZE_T Size, bool bLast)
	{
		Scene->binary(std::string_view(static_cast<const char*>(Data), Size), bLast, FPlatformTime::Seconds());
	});
	Socket->Connect();
}

void UDreamWalkingSubsystem::CloseSocket()
{
	if (!Socket.IsValid())
	{
		return;
	}
	// The module keeps the socket alive until it has closed, so this is safe inside one of its own events.
	const TSharedPtr<IWebSocket> Closing = MoveTemp(Socket);
	Closing->OnConnected().RemoveAll(this);
	Closing->OnConnectionError().RemoveAll(this);
	Closing->OnClosed().RemoveAll(this);
	Closing->OnMessage().RemoveAll(this);
	Closing->OnBinaryMessage().RemoveAll(this);
	Closing->Close();
}

void UDreamWalkingSubsystem::PostCode(const FString& Body)
{
	const auto Request = FHttpModule::Get().CreateRequest();
	Request->SetURL(dw::FromUtf8(Scene->link().pairUrl()));
	Request->SetVerb(TEXT("POST"));
	Request->SetHeader(TEXT("Content-Type"), TEXT("application/json"));
	Request->SetContentAsString(Body);
	Request->SetTimeout(5.0f);
	Request->OnProcessRequestComplete().BindWeakLambda(this, [this](FHttpRequestPtr, FHttpResponsePtr Response, bool)
	{
		const bool bAnswered = Response.IsValid();
		const FString Answer = bAnswered ? Response->GetContentAsString() : FString();
		Scene->paired(bAnswered ? Response->GetResponseCode() : 0, dw::ToUtf8(Answer));
	});
	Request->ProcessRequest();
}

void UDreamWalkingSubsystem::SoundTone()
{
	// A procedural wave never ends by itself.
	if (IsValid(Tone))
	{
		Tone->Stop();
	}
	const std::vector<std::int16_t> Samples = dw::toneSamples();
	USoundWaveProcedural* Wave = NewObject<USoundWaveProcedural>(this);
	Wave->SetSampleRate(dw::kToneRate_hz);
	Wave->NumChannels = 1;
	Wave->Duration = INDEFINITELY_LOOPING_DURATION;
	Wave->QueueAudio(reinterpret_cast<const uint8*>(Samples.data()), static_cast<int32>(2 * Samples.size()));
	Tone = UGameplayStatics::SpawnSound2D(this, Wave);
}

void UDreamWalkingSubsystem::OpenMicrophone()
{
	Scene->hasMicrophone = GetDefault<UDreamWalkingSettings>()->bUseMicrophone && Microphone->Open();
}
