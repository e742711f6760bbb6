"""Which experiments come next."""
