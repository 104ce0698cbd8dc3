#include "DreamWalkingShapes.h"

#include "DreamWalkingConvert.h"
#include "DreamWalkingStage.h"
#include "NiagaraComponent.h"
#include "NiagaraDataInterfaceArrayFunctionLibrary.h"
#include "ProceduralMeshComponent.h"

namespace
{
using FDreamWalkingArrays = UNiagaraDataInterfaceArrayFunctionLibrary;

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
	FDreamWalkingArrays::SetNiagaraArrayVector(System, HomesName, Homes);
	FDreamWalkingArrays::SetNiagaraArrayColor(System, TintsName, Tints);
}

/** In both windings, so that a one-sided material shows it whichever the engine takes for the front. */
void DreamWalkingAddTriangle(TArray<int32>& Corners, int32 First, int32 Second, int32 Third)
{
	Corners.Append({First, Second, Third, First, Third, Second});
}
}

FDreamWalkingShapes::FDreamWalkingShapes(ADreamWalkingStage& InStage)
	: Stage(InStage)
	, bNiagara(InStage.Particles->GetAsset() != nullptr)
	, Look(bNiagara && InStage.bGpuSystem ? InStage.GpuParticles : InStage.CpuParticles)
{
	Stage.Particles->SetSystemFixedBounds(FBox(FVector(-600.0), FVector(600.0)));
}

void FDreamWalkingShapes::Advance(const dw::Snapshot& Snapshot, bool bDark, float DeltaSeconds, const FVector& Eye)
{
	Look.advance(Snapshot, bDark, DeltaSeconds);
	Stage.Particles->SetVisibility(Look.cloudVisible && bNiagara);
	Stage.Grains->SetVisibility(Look.cloudVisible && !bNiagara);
	Stage.Solid->SetVisibility(Look.solidity() > 0.0f);
	if (Look.solidity() > 0.0f)
	{
		DrawSolid();
	}
	if (!Look.cloudVisible)
	{
		return;
	}

	const bool bNewCloud = DrawnCloud != Look.cloud;
	DrawnCloud = Look.cloud;
	if (!bNiagara)
	{
		DrawGrains(bNewCloud, Eye);
		return;
	}
	if (Stage.bGpuSystem)
	{
		FeedGpuSystem(bNewCloud);
	}
	else
	{
		FeedCpuSystem();
	}
	if (bNewCloud)
	{
		// A particle's place follows from its index and the parameters alone, so spawning afresh loses nothing.
		Stage.Particles->SetVariableInt(FName(TEXT("Count")), static_cast<int32>(Look.now.size()));
		Stage.Particles->Activate(/*bReset=*/true);
	}
}

void FDreamWalkingShapes::FeedGpuSystem(bool bNewCloud)
{
	UNiagaraComponent* System = Stage.Particles;
	if (bNewCloud)
	{
		DreamWalkingSendParticles(System, FName(TEXT("Homes")), FName(TEXT("Tints")), Look.now);
		DreamWalkingSendParticles(System, FName(TEXT("OldHomes")), FName(TEXT("OldTints")), Look.before);
	}
	System->SetVariableVec3(FName(TEXT("Form")), dw::ToVector(Look.form));
	System->SetVariableVec3(FName(TEXT("Change")), dw::ToVector(Look.change));
	System->SetVariableFloat(FName(TEXT("Seconds")), Look.seconds);
}

void FDreamWalkingShapes::FeedCpuSystem()
{
	TArray<FVector> Positions;
	TArray<FLinearColor> Colours;
	TArray<float> Sizes;
	for (int32 Index = 0; Index < static_cast<int32>(Look.now.size()); ++Index)
	{
		const dw::DwSprite Sprite = Look.sprite(Index);
		Positions.Add(dw::ToVector(Sprite.Position));
		Colours.Add(dw::ToColour(Sprite.Colour, Sprite.Opacity));
		Sizes.Add(2.0f * Sprite.SizeCm); // fewer particles must be larger
	}
	UNiagaraComponent* System = Stage.Particles;
	FDreamWalkingArrays::SetNiagaraArrayVector(System, FName(TEXT("Positions")), Positions);
	FDreamWalkingArrays::SetNiagaraArrayColor(System, FName(TEXT("Colours")), Colours);
	FDreamWalkingArrays::SetNiagaraArrayFloat(System, FName(TEXT("Sizes")), Sizes);
}

void FDreamWalkingShapes::DrawGrains(bool bNewCloud, const FVector& Eye)
{
	const FQuat ToEye = Stage.GetActorTransform().InverseTransformPosition(Eye).ToOrientationQuat();
	const FVector Spokes[] = {
		ToEye.RotateVector(FVector(0.0, 0.0, 1.0)),
		ToEye.RotateVector(FVector(0.0, 0.87, -0.5)),
		ToEye.RotateVector(FVector(0.0, -0.87, -0.5)),
	};
	TArray<FVector> Vertices;
	TArray<FLinearColor> Colours;
	TArray<int32> Corners;
	for (int32 Index = 0; Index < static_cast<int32>(Look.now.size()); ++Index)
	{
		// The material is opaque, so a faint grain is a small one.
		const dw::DwSprite Sprite = Look.sprite(Index);
		const double Radius = FMath::Min(Sprite.SizeCm, 2.0f) * FMath::Sqrt(Sprite.Opacity);
		for (const FVector& Spoke : Spokes)
		{
			Vertices.Add(dw::ToVector(Sprite.Position) + Spoke * Radius);
			Colours.Add(dw::ToColour(Sprite.Colour, 1.0f));
		}
		if (bNewCloud)
		{
			DreamWalkingAddTriangle(Corners, 3 * Index, 3 * Index + 1, 3 * Index + 2);
		}
	}

	const TArray<FVector> NoNormals;
	const TArray<FVector2D> NoUvs;
	const TArray<FProcMeshTangent> NoTangents;
	if (bNewCloud)
	{
		Stage.Grains->CreateMeshSection_LinearColor(0, Vertices, Corners, NoNormals, NoUvs, Colours, NoTangents,
			/*bCreateCollision=*/false, /*bSRGBConversion=*/false);
	}
	else
	{
		Stage.Grains->UpdateMeshSection_LinearColor(0, Vertices, NoNormals, NoUvs, Colours, NoTangents,
			/*bSRGBConversion=*/false);
	}
}

void FDreamWalkingShapes::DrawSolid()
{
	Stage.Solid->SetRelativeScale3D(FVector(0.02 + 0.98 * dw::smoothstep(0.0f, 1.0f, Look.solidity())));
	if (DrawnSolid == Look.solid && bDrawnGiven == Look.given)
	{
		return;
	}
	DrawnSolid = Look.solid;
	bDrawnGiven = Look.given;

	TArray<FVector> Vertices;
	TArray<FVector> Normals;
	TArray<FLinearColor> Colours;
	TArray<int32> Corners;
	for (std::size_t Index = 0; Index < DrawnSolid->positions.size(); ++Index)
	{
		Vertices.Add(dw::ToVector(dw::DwToUnreal(DrawnSolid->positions[Index]) * dw::DwRadiusCm));
		Normals.Add(dw::ToVector(dw::DwToUnreal(DrawnSolid->normals[Index])));
		Colours.Add(dw::ToColour(Look.solidColour(Index), 1.0f));
	}
	const std::vector<int>& Indices = DrawnSolid->indices;
	for (std::size_t Index = 0; Index < Indices.size(); Index += 3)
	{
		DreamWalkingAddTriangle(Corners, Indices[Index], Indices[Index + 1], Indices[Index + 2]);
	}
	Stage.Solid->CreateMeshSection_LinearColor(0, Vertices, Corners, Normals, TArray<FVector2D>(), Colours,
		TArray<FProcMeshTangent>(), /*bCreateCollision=*/false, /*bSRGBConversion=*/false);
}
