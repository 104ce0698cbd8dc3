#pragma once

#include "Core/dw_world.h"
#include "CoreMinimal.h"

class ADreamWalkingStage;
class UMaterialInstanceDynamic;
class UProceduralMeshComponent;

/** Gives each layer of the core's world a component on the stage, and the cloud to Niagara if the stage has a system. */
class FDreamWalkingShapes
{
public:
	explicit FDreamWalkingShapes(ADreamWalkingStage& InStage);
	/** The stage stands at the middle of the cloud, `HeightCm` above the floor. `Eye` and `Gaze` are in the world. */
	void Advance(const dw::Scene& Scene, float DeltaSeconds, const FVector& Eye, const FRotator& Gaze, double HeightCm);

private:
	/** The stage keeps the component alive, and the component its material. Both are null if the material is missing. */
	struct FDrawn
	{
		UProceduralMeshComponent* Component = nullptr;
		UMaterialInstanceDynamic* Material = nullptr;
		std::shared_ptr<const dw::Mesh> Mesh;
		std::shared_ptr<const dw::Texels> Table;
	};

	void Draw(const dw::Layer& Layer, FDrawn& Drawn, double HeightCm);
	void FeedNiagara();

	ADreamWalkingStage& Stage;
	const bool bNiagara;
	dw::World World;
	TArray<FDrawn> Layers;
	std::shared_ptr<const dw::Cloud> FedCloud;
};
