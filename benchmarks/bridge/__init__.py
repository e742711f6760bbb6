"""BRIDGER's benchmarks: its designs, what it gains by learning, and the speed of its analysis."""
