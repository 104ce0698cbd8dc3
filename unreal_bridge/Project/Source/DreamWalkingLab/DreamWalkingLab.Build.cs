using UnrealBuildTool;

public class DreamWalkingLab : ModuleRules
{
	public DreamWalkingLab(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PrivateDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "DreamWalking", "Engine" });
	}
}
