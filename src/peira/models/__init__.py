"""Models that are fitted to runs and predict with uncertainty."""
