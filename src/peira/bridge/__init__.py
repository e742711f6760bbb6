"""BRIDGER, a designer of cable-stayed bridges that learns from its own designs."""
