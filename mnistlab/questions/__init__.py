"""Questions that come with fresh numbers, and name the misconception behind a wrong answer.

Learners call `ask` and `review`. Authors declare a generator with `question`, as the modules in
`lessons` do. `pose` gives the question for a seed, with its answer, and `mark` judges a reply.
"""

from mnistlab.questions.asking import ask, review
from mnistlab.questions.definition import Misconception, Question, pose, question
from mnistlab.questions.marking import Verdict, mark
from mnistlab.questions.pictures import Picture

__all__ = [
    "Misconception",
    "Picture",
    "Question",
    "Verdict",
    "ask",
    "mark",
    "pose",
    "question",
    "review",
]
