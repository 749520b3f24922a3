"""Running a class with nbgrader. There is a folder for each of the teacher's steps.

`course` is what the steps share. Then come `submissions`, `roster`, `marking`, `release` and
`reports`, and each uses only those before it. `migration` opens a course of any edition,
`exporting` and `plugins` are what nbgrader's own commands call, and `messages` is what ours say.
"""
