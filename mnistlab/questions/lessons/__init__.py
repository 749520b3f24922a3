"""The course's questions, in a module for each notebook."""
