// A module of its own, because a shader folder must be registered before the engine starts.

#include "Interfaces/IPluginManager.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include "ShaderCore.h"

class FDreamWalkingShadersModule : public IModuleInterface
{
public:
	virtual void StartupModule() override
	{
#if WITH_EDITOR // a packaged app has its shaders compiled, and lacks the folder
		const FString Folder = IPluginManager::Get().FindPlugin(TEXT("DreamWalking"))->GetBaseDir();
		AddShaderSourceDirectoryMapping(TEXT("/Plugin/DreamWalking"), FPaths::Combine(Folder, TEXT("Shaders")));
#endif
	}
};

IMPLEMENT_MODULE(FDreamWalkingShadersModule, DreamWalkingShaders)
