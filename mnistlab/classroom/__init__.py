"""The lessons as learners and teachers get them: student copies, courses and grading."""
