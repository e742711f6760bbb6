"""What a study tells its user: predictions, explanations, proposals and the report."""
