#pragma once

#include "CoreMinimal.h"

class FDeferredCleanupSlateBrush;
class UWidgetComponent;

namespace dw
{
struct Panel;
}

/** Draws a caption's panels with Slate, which needs no authored widget or font. */
class FDreamWalkingPanels
{
public:
	void Show(UWidgetComponent& Surface, const dw::Panel& Panel);

private:
	/** Decoded pictures, by key. */
	TMap<FString, TSharedPtr<FDeferredCleanupSlateBrush>> Brushes;
};
