"""Accounting for an answer that failed, in a beginner's words. `failure` uses all the others."""
