#pragma once

#include "Core/dw_look.h"
#include "CoreMinimal.h"

class ADreamWalkingStage;

/** Hands the core's cloud and solid to the stage's components. */
class FDreamWalkingShapes
{
public:
	explicit FDreamWalkingShapes(ADreamWalkingStage& InStage);
	void Advance(const dw::Snapshot& Snapshot, bool bDark, float DeltaSeconds, const FVector& Eye);

private:
	void FeedGpuSystem(bool bNewCloud);
	void FeedCpuSystem();
	void DrawGrains(bool bNewCloud, const FVector& Eye);
	void DrawSolid();

	ADreamWalkingStage& Stage;
	const bool bNiagara;
	dw::Look Look;
	std::shared_ptr<const dw::Cloud> DrawnCloud;
	std::shared_ptr<const dw::Solid> DrawnSolid;
	bool bDrawnGiven = false;
};
