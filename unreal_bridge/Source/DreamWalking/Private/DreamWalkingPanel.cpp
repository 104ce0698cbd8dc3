#include "DreamWalkingPanel.h"

#include "Components/WidgetComponent.h"
#include "Core/dw_caption.h"
#include "DreamWalkingConvert.h"
#include "Engine/Texture2D.h"
#include "ImageUtils.h"
#include "Slate/DeferredCleanupSlateBrush.h"
#include "Styling/CoreStyle.h"
#include "Widgets/Images/SImage.h"
#include "Widgets/Layout/SBox.h"
#include "Widgets/Layout/SScaleBox.h"
#include "Widgets/Notifications/SProgressBar.h"
#include "Widgets/SBoxPanel.h"
#include "Widgets/Text/STextBlock.h"

namespace
{
using EDreamWalkingStyle = dw::Line::Style;

float DreamWalkingFontSize(EDreamWalkingStyle Style)
{
	switch (Style)
	{
	case EDreamWalkingStyle::Cue: return 90.0f;
	case EDreamWalkingStyle::Title: return 54.0f;
	case EDreamWalkingStyle::Detail:
	case EDreamWalkingStyle::Bar: return 26.0f;
	default: return 36.0f;
	}
}

FLinearColor DreamWalkingInk(EDreamWalkingStyle Style)
{
	switch (Style)
	{
	case EDreamWalkingStyle::Notice: return FLinearColor(1.0f, 0.6f, 0.15f);
	case EDreamWalkingStyle::Good: return FLinearColor(0.2f, 0.9f, 0.5f);
	case EDreamWalkingStyle::Bad: return FLinearColor(1.0f, 0.3f, 0.2f);
	case EDreamWalkingStyle::Detail: return FLinearColor(0.45f, 0.5f, 0.65f);
	default: return FLinearColor(0.85f, 0.88f, 1.0f);
	}
}

TSharedPtr<FDeferredCleanupSlateBrush> DreamWalkingBrush(const dw::Picture& Picture)
{
	const uint8* Start = reinterpret_cast<const uint8*>(Picture.file.data());
	const TArray<uint8> File(Start, static_cast<int32>(Picture.file.size()));
	UTexture2D* Texture = FImageUtils::ImportBufferAsTexture2D(File);
	if (Texture == nullptr)
	{
		return nullptr;
	}
	return FDeferredCleanupSlateBrush::CreateBrush(Texture, FVector2D(Texture->GetSizeX(), Texture->GetSizeY()));
}
}

void FDreamWalkingPanels::Show(UWidgetComponent& Surface, const dw::Panel& Panel)
{
	constexpr int32 KeptPictures = 32;
	if (Brushes.Num() > KeptPictures)
	{
		Brushes.Reset();
	}
	const float Width = static_cast<float>(Surface.GetDrawSize().X);

	const TSharedRef<SHorizontalBox> Row = SNew(SHorizontalBox);
	for (const std::shared_ptr<const dw::Picture>& Picture : Panel.pictures)
	{
		TSharedPtr<FDeferredCleanupSlateBrush>& Kept = Brushes.FindOrAdd(dw::FromUtf8(Picture->key));
		if (!Kept.IsValid())
		{
			Kept = DreamWalkingBrush(*Picture);
		}
		const TSharedPtr<FDeferredCleanupSlateBrush> Brush = Kept;
		if (!Brush.IsValid())
		{
			continue;
		}
		const float Side = FMath::Min(380.0f, Width / static_cast<float>(Panel.pictures.size()) - 16.0f);
		Row->AddSlot().AutoWidth().Padding(8.0f)
		[
			SNew(SBox).WidthOverride(Side).HeightOverride(Side)
			[
				SNew(SScaleBox).Stretch(EStretch::ScaleToFit)
				[
					// The lambda keeps the texture alive for as long as it is drawn.
					SNew(SImage).Image_Lambda([Brush]() -> const FSlateBrush* { return Brush->GetSlateBrush(); })
					.ColorAndOpacity(FSlateColor(FLinearColor(1.0f, 1.0f, 1.0f, Panel.example ? 0.25f : 1.0f)))
				]
			]
		];
	}

	const TSharedRef<SVerticalBox> Column = SNew(SVerticalBox);
	Column->AddSlot().AutoHeight().HAlign(HAlign_Center)[Row];
	for (const dw::Line& Line : Panel.lines)
	{
		Column->AddSlot().AutoHeight().HAlign(HAlign_Center).Padding(4.0f)
		[
			SNew(STextBlock)
			.Text(FText::FromString(dw::FromUtf8(Line.text)))
			.Font(FCoreStyle::GetDefaultFontStyle("Regular", DreamWalkingFontSize(Line.style)))
			.ColorAndOpacity(FSlateColor(DreamWalkingInk(Line.style)))
			.Justification(ETextJustify::Center)
			.WrapTextAt(Width - 16.0f)
		];
		if (Line.style == EDreamWalkingStyle::Bar)
		{
			Column->AddSlot().AutoHeight().HAlign(HAlign_Center)
			[
				SNew(SBox).WidthOverride(480.0f).HeightOverride(8.0f)
				[
					SNew(SProgressBar).Percent(TOptional<float>(Line.fraction))
				]
			];
		}
	}

	const TSharedRef<SWidget> Centred = SNew(SBox).VAlign(VAlign_Center)[Column];
	Surface.SetSlateWidget(Centred);
	Surface.RequestRenderUpdate();
}
