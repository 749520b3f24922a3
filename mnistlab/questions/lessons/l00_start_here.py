"""Lesson 00: accuracy, and what a kernel remembers."""

from random import Random

from mnistlab.questions.definition import Misconception, Question, question

LESSON = "00_start_here"


@question(LESSON)
def mistakes_in_the_exam(random: Random) -> Question:
    images, percent = random.choice([200, 500, 1000, 2000, 10_000]), random.randint(90, 99)
    right, accuracy = images * percent // 100, f"{percent / 100:.2f}"
    return Question(
        f"A network reads {images:,} test images with an accuracy of {accuracy}. How many does it "
        "get wrong?",
        images - right,
        f"It gets {accuracy} × {images:,} = {right:,} right, which leaves {images - right:,}.",
        [
            Misconception("right for wrong", right, "That is how many it gets right."),
            Misconception(
                "out of 100",
                100 - percent,
                f"That is how many it gets wrong in every 100, and there are {images:,}.",
            ),
        ],
    )


@question(LESSON)
def what_the_kernel_remembers(random: Random) -> Question:
    first, changed, added = random.sample(range(2, 20), 3)
    return Question(
        f"You run a cell that says `side = {first}`. Then you change it to say `side = {changed}`, "
        f"but do not run it again. Now you run another cell, which says `print(side + {added})`. "
        "What happens?",
        f"It prints {first + added}.",
        f"The kernel knows only what has been run, so `side` is still {first}. After you change a "
        "cell, run it again.",
        [
            Misconception(
                "typing is not running",
                f"It prints {changed + added}.",
                "The kernel does not watch the page. It hears of a cell only when you run it.",
            ),
            Misconception(
                "cells share their names",
                "It raises `NameError`.",
                "All the cells use one kernel, which keeps `side` until it is restarted.",
            ),
        ],
    )
