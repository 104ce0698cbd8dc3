using UnrealBuildTool;

public class DreamWalkingLabEditorTarget : TargetRules
{
	public DreamWalkingLabEditorTarget(TargetInfo Target) : base(Target)
	{
		Type = TargetType.Editor;
		DefaultBuildSettings = BuildSettingsVersion.Latest;
		IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
		ExtraModuleNames.Add("DreamWalkingLab");
	}
}
