"""Questions put to recordings after the fact. Nothing on the live path imports them."""
