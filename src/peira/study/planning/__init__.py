"""From the stored runs to a model, to the next runs and to the error."""
