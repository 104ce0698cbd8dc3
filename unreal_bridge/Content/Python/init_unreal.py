"""The editor runs this as it starts."""

import dreamwalking_assets

dreamwalking_assets.when_ready(dreamwalking_assets.make_missing)
