"""The default strategy: run what will most reduce the model's expected error."""
