#include "DreamWalkingLog.h"
#include "Modules/ModuleManager.h"

DEFINE_LOG_CATEGORY(LogDreamWalking);

IMPLEMENT_MODULE(FDefaultModuleImpl, DreamWalking)
