"""The editor runs this as it starts. The first time, it makes and opens the level."""

import dreamwalking_assets

dreamwalking_assets.when_ready(dreamwalking_assets.make_level)
