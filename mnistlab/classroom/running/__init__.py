"""Running a submission in two confined processes, which exchange only plain data.

    the student's   their cells, beside the files that were released to them
    the judge's     the tests, and the teacher's own cells and files

In the judge, each of the student's functions is a stand-in that sends its arguments across and
takes the result back. Every mark is decided there.
"""
