#include "DreamWalkingShapes.h"

#include "DreamWalkingConvert.h"
#include "DreamWalkingLog.h"
#include "DreamWalkingStage.h"
#include "Engine/Texture2D.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "NiagaraComponent.h"
#include "NiagaraDataInterfaceArrayFunctionLibrary.h"
#include "ProceduralMeshComponent.h"
#include "TextureResource.h"

namespace
{
void DreamWalkingSendParticles(
	UNiagaraComponent* System, FName HomesName, FName TintsName, const std::vector<dw::Particle>& From)
{
	TArray<FVector> Homes;
	TArray<FLinearColor> Tints;
	for (const dw::Particle& Particle : From)
	{
		Homes.Add(dw::ToVector(Particle.home));
		Tints.Add(dw::ToColour(Particle.colour, Particle.odds));
	}
	UNiagaraDataInterfaceArrayFunctionLibrary::SetNiagaraArrayVector(System, HomesName, Homes);
	UNiagaraDataInterfaceArrayFunctionLibrary::SetNiagaraArrayColor(System, TintsName, Tints);
}

/** From the world's metres to the stage's centimetres: (x, y, z) goes to (-z, x, y), and the floor lies below. */
FTransform DreamWalkingLayerToStage(bool bMirrored, double HeightCm)
{
	const FQuat Turn = FRotationMatrix::MakeFromXY(FVector::YAxisVector, FVector::ZAxisVector).ToQuat();
	return FTransform(Turn, FVector(0.0, 0.0, -HeightCm), FVector(100.0, bMirrored ? -100.0 : 100.0, -100.0));
}

void DreamWalkingSetMesh(UProceduralMeshComponent& Component, const dw::Mesh& Mesh)
{
	TArray<FVector> Vertices;
	TArray<FVector> Normals;
	TArray<FColor> Colours;
	const auto ToByte = [](float Level) { return static_cast<uint8>(255.0f * Level + 0.5f); };
	for (std::size_t Index = 0; Index < Mesh.positions.size(); ++Index)
	{
		const dw::float3 Colour = Mesh.colours[Index];
		Vertices.Add(dw::ToVector(Mesh.positions[Index]));
		Normals.Add(dw::ToVector(Mesh.normals[Index]));
		Colours.Add(FColor(ToByte(Colour.x), ToByte(Colour.y), ToByte(Colour.z)));
	}
	// The material moves the vertices, so two that no triangle uses stretch the bounds over the whole scene.
	for (const double Corner : {-100.0, 100.0})
	{
		Vertices.Add(FVector(Corner));
		Normals.Add(FVector::ZAxisVector);
		Colours.Add(FColor::Black);
	}
	const TArray<int32> Corners(Mesh.indices.data(), static_cast<int32>(Mesh.indices.size()));
	Component.CreateMeshSection(0, Vertices, Corners, Normals, TArray<FVector2D>(), Colours,
		TArray<FProcMeshTangent>(), /*bCreateCollision=*/false);
}

UTexture2D* DreamWalkingTexture(const dw::Texels& Table)
{
	static_assert(sizeof(dw::float4) == sizeof(FLinearColor), "A texel is four floats.");
	const int32 Rows = static_cast<int32>(Table.size()) / dw::DwTableWidth;
	UTexture2D* Texture = UTexture2D::CreateTransient(dw::DwTableWidth, Rows, PF_A32B32G32R32F);
	Texture->SRGB = false;
	Texture->Filter = TF_Nearest;
	Texture->NeverStream = true;
	FTexture2DMipMap& Mip = Texture->GetPlatformData()->Mips[0];
	FMemory::Memcpy(Mip.BulkData.Lock(LOCK_READ_WRITE), Table.data(), Table.size() * sizeof(dw::float4));
	Mip.BulkData.Unlock();
	Texture->UpdateResource();
	return Texture;
}
}

FDreamWalkingShapes::FDreamWalkingShapes(ADreamWalkingStage& InStage)
	: Stage(InStage)
	, bNiagara(InStage.Particles->GetAsset() != nullptr)
	, World(InStage.GpuParticles, InStage.bScenery)
{
	Stage.Particles->SetSystemFixedBounds(FBox(FVector(-600.0), FVector(600.0)));
	for (const dw::Layer& Layer : World.layers)
	{
		FDrawn& Drawn = Layers.AddDefaulted_GetRef();
		if (bNiagara && Layer.surface == "Cloud" && !Layer.mirrored)
		{
			continue;
		}
		const FString Name = TEXT("M_") + dw::FromUtf8(Layer.surface);
		const FString Path = FString::Printf(TEXT("/Game/DreamWalking/%s.%s"), *Name, *Name);
		UMaterialInterface* Material = LoadObject<UMaterialInterface>(nullptr, *Path);
		if (Material == nullptr)
		{
			UE_LOG(LogDreamWalking, Error, TEXT("%s is missing. The editor makes it as it starts: see LogPython."), *Path);
			continue;
		}
		Drawn.Component = NewObject<UProceduralMeshComponent>(&Stage);
		Drawn.Component->SetupAttachment(Stage.GetRootComponent());
		Drawn.Component->SetCollisionEnabled(ECollisionEnabled::NoCollision);
		Drawn.Component->SetCastShadow(false);
		// In the core's order, and all before the panels and Niagara.
		Drawn.Component->SetTranslucentSortPriority(Layers.Num() - 100);
		Drawn.Material = UMaterialInstanceDynamic::Create(Material, &Stage);
		Drawn.Component->SetMaterial(0, Drawn.Material);
		Drawn.Component->SetVisibility(false);
		Stage.AddInstanceComponent(Drawn.Component);
		Drawn.Component->RegisterComponent();
	}
}

void FDreamWalkingShapes::Advance(
	const dw::Scene& Scene, float DeltaSeconds, const FVector& Eye, const FRotator& Gaze, double HeightCm)
{
	const FTransform& ToWorld = Stage.GetActorTransform();
	const auto InCoreAxes = [](const FVector& Own)
	{
		return dw::float3(static_cast<float>(Own.Y), static_cast<float>(Own.Z), static_cast<float>(-Own.X));
	};
	dw::Viewpoint From;
	From.eye = InCoreAxes((ToWorld.InverseTransformPosition(Eye) + FVector(0.0, 0.0, HeightCm)) / 100.0);
	From.ahead = InCoreAxes(ToWorld.InverseTransformVectorNoScale(Gaze.Vector()));
	From.cloudHeight_m = static_cast<float>(HeightCm / 100.0);
	World.advance(Scene, DeltaSeconds, From);
	for (int32 Index = 0; Index < Layers.Num(); ++Index)
	{
		if (Layers[Index].Component != nullptr)
		{
			Draw(World.layers[static_cast<std::size_t>(Index)], Layers[Index], HeightCm);
		}
	}
	if (bNiagara)
	{
		FeedNiagara();
	}
}

void FDreamWalkingShapes::Draw(const dw::Layer& Layer, FDrawn& Drawn, double HeightCm)
{
	Drawn.Component->SetVisibility(Layer.visible);
	// Hidden ones too, so that the cloud's mesh is built in the first frame and not when the first guess comes.
	if (Layer.mesh && Layer.mesh != Drawn.Mesh)
	{
		Drawn.Mesh = Layer.mesh;
		DreamWalkingSetMesh(*Drawn.Component, *Layer.mesh);
	}
	if (!Layer.visible)
	{
		return;
	}
	if (Layer.table && Layer.table != Drawn.Table)
	{
		Drawn.Table = Layer.table;
		Drawn.Material->SetTextureParameterValue(TEXT("Table"), DreamWalkingTexture(*Layer.table));
	}
	Drawn.Component->SetRelativeTransform(DreamWalkingLayerToStage(Layer.mirrored, HeightCm));
	const auto Set = [&Drawn](const TCHAR* Name, dw::float3 Value)
	{
		Drawn.Material->SetVectorParameterValue(FName(Name), dw::ToColour(Value, 0.0f));
	};
	Set(TEXT("Eye"), Layer.now.Eye);
	Set(TEXT("Centre"), Layer.now.Centre);
	Set(TEXT("Lamp"), Layer.now.Lamp);
	Set(TEXT("Glow"), Layer.now.Glow);
	Set(TEXT("Form"), Layer.now.Form);
	Set(TEXT("Change"), Layer.now.Change);
	Set(TEXT("Display"), Layer.now.Display);
	Set(TEXT("Pose"), Layer.now.Pose);
}

void FDreamWalkingShapes::FeedNiagara()
{
	const dw::Look& Look = World.look;
	UNiagaraComponent* System = Stage.Particles;
	System->SetVisibility(Look.cloudVisible);
	if (!Look.cloudVisible)
	{
		return;
	}
	System->SetVariableVec3(FName(TEXT("Form")), dw::ToVector(Look.form));
	System->SetVariableVec3(FName(TEXT("Change")), dw::ToVector(Look.change));
	System->SetVariableFloat(FName(TEXT("Seconds")), Look.seconds);
	if (FedCloud != Look.cloud)
	{
		FedCloud = Look.cloud;
		DreamWalkingSendParticles(System, FName(TEXT("Homes")), FName(TEXT("Tints")), Look.now);
		DreamWalkingSendParticles(System, FName(TEXT("OldHomes")), FName(TEXT("OldTints")), Look.before);
		// A particle's place follows from its index and the parameters alone, so spawning afresh loses nothing.
		System->SetVariableInt(FName(TEXT("Count")), static_cast<int32>(Look.now.size()));
		System->Activate(/*bReset=*/true);
	}
}
