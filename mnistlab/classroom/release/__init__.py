"""Making the students' version of a lesson, after a rehearsal and without its solutions."""
