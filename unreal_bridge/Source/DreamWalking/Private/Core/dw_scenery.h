// The meshes that the world is made of. DreamWalkingWorld.ush says what their vertices mean.
#pragma once

#include "dw_world.h"

namespace dw {

// One square for every `stride` numbers below `count`.
Mesh squares(int count, int stride);
Mesh skySphere();
Mesh floorDisc();
// Four broken columns, each piece about its own middle. `poses` gets where the pieces stand and lie.
Mesh columns(Texels& poses);

}  // namespace dw
