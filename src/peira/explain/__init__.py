"""What a fitted model means: its error, importance, rules and proposed designs."""
