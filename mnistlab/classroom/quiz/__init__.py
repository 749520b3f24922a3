"""A quiz in which each student has questions of their own, as a notebook and on paper."""
