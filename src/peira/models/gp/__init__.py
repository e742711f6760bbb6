"""Gaussian processes for numbers and classes."""
