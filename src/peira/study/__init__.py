"""The ask/tell record, its store, the study file and the loop."""
