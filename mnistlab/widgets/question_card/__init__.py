"""A question, and a place to answer it."""
