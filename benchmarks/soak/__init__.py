"""Faults, injected at seeded random moments into real processes."""
