"""Where fits run, and the cache that spares them."""
