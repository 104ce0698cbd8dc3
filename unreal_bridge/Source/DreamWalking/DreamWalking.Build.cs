using System.IO;
using UnrealBuildTool;

public class DreamWalking : ModuleRules
{
	public DreamWalking(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "DeveloperSettings", "Engine" });
		PrivateDependencyModuleNames.AddRange(new string[]
		{
			"AudioCaptureCore", "EnhancedInput", "HeadMountedDisplay", "HTTP", "InputCore", "Niagara",
			"ProceduralMeshComponent", "RenderCore", "SignalProcessing", "Slate", "SlateCore", "UMG", "WebSockets",
		});

		if (Target.Platform == UnrealTargetPlatform.Android)
		{
			PrivateDependencyModuleNames.AddRange(new string[] { "AndroidPermission", "AudioCaptureAndroid" });
			AdditionalPropertiesForReceipt.Add("AndroidPlugin", Path.Combine(ModuleDirectory, "DreamWalking_UPL.xml"));
		}
	}
}
