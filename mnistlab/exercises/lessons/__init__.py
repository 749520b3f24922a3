"""The course's exercises: a module for each lesson, found by listing this folder."""
