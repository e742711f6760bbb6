"""Driving a simulator: dispatching runs, storing results, and resuming."""
