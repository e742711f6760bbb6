"""The experiments of Reich (1991): each strategy against a random order of examples."""
