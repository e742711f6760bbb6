"""Whether the error's interval holds the truth, stops are sound, and drift is caught."""
