using UnrealBuildTool;

public class DreamWalkingLabTarget : TargetRules
{
	public DreamWalkingLabTarget(TargetInfo Target) : base(Target)
	{
		Type = TargetType.Game;
		DefaultBuildSettings = BuildSettingsVersion.Latest;
		IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
		ExtraModuleNames.Add("DreamWalkingLab");
	}
}
