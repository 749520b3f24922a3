"""Deciding whether an answer passes, and what help to offer with the verdict."""
