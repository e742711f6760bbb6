"""ECOBWEB: the incremental concept hierarchy."""
