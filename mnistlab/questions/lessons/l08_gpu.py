"""Lesson 08: what a GPU speeds up, what crosses to it, and what a clock sees of it."""

from random import Random

from mnistlab.questions.definition import Misconception, Question, question
from mnistlab.questions.wording import written

LESSON = "08_gpu"


@question(LESSON)
def gain_from_a_faster_card(random: Random) -> Question:
    python, left, speed = random.choice(
        [(1, 1, 9), (3, 1, 9), (9, 1, 11), (4, 1, 16), (9, 1, 21), (4, 1, 21), (19, 1, 41)]
    )
    scale = random.randint(1, 4)
    python, left = python * scale, left * scale
    before, after = python + left * speed, python + left
    return Question(
        f"A training step spends {python} ms going through your lines of Python, and "
        f"{left * speed} ms on arithmetic. A graphics card does the arithmetic {speed} times as "
        "fast, and changes nothing else. How many times as fast is the whole step?",
        before / after,
        f"The step took {before} ms, and with the card takes {python} + {left} = {after} ms. "
        f"That is {before} / {after} = {written(before / after)} times as fast.",
        [
            Misconception(
                "everything speeds up", speed, "Only the arithmetic does. Python takes as long."
            ),
            Misconception(
                "arithmetic takes no time",
                before / python,
                "That is the most that any card could gain. This one's arithmetic takes some time.",
            ),
            Misconception(
                "the new time", after, "That is the new time. Divide the old time by the new."
            ),
        ],
        places=1,
    )


_OUTCOMES = {
    "device": ("An array in the device's memory.", "Work on a device array stays on the device."),
    "host": ("An array in the host's memory.", "Work on a host array stays on the host."),
    "error": ("An error, and no array at all.", "One operation cannot use arrays from both sides."),
}


@question(LESSON)
def where_a_result_lives(random: Random) -> Question:
    sign, number = random.choice("+-*"), random.randint(2, 9)
    code, outcome = random.choice(
        [
            (f"b {sign} {number}", "device"),
            (f"xp.asarray(a) {sign} b", "device"),
            (f"a {sign} to_host(b)", "host"),
            (f"b {sign} a", "error"),
            (f"b {sign} np.ones(3)", "error"),
        ]
    )
    reasons = {
        "device": "The result is on the device only if every array that went into it was.",
        "host": "Nothing comes to the host unless you download it, as `to_host` does.",
        "error": "An error needs an array from each side. A plain number can go with either.",
    }
    return Question(
        "`a` is an array of three numbers on the host, and `b` is one on the device, whose module "
        f"is `xp`. What does `{code}` give?",
        _OUTCOMES[outcome][0],
        f"{_OUTCOMES[outcome][1]} `xp.asarray` uploads, `to_host` downloads, and `np` makes its "
        "arrays on the host.",
        [
            Misconception(f"expected: {other}", option, reasons[other])
            for other, (option, _) in _OUTCOMES.items()
            if other != outcome
        ],
    )


@question(LESSON)
def downloads_in_a_loop(random: Random) -> Question:
    steps = random.choice([10, 20, 30, 50, 100, 200])
    looks = random.sample(
        ["losses.append(float(loss))", "if loss > 100: break"], random.randint(1, 2)
    )
    lines = ["loss = step(x, labels)", "total = total + loss", *looks]
    body = "".join(f"\n        {line}" for line in lines)
    return Question(
        "`step` returns a small loss, which is on the device, and it downloads nothing itself. "
        "How many downloads does this code make?\n\n"
        f"    total = 0\n    for _ in range({steps}):{body}\n    mean = float(total) / {steps}",
        len(looks) * steps + 1,
        "Python must know the number for `float` and for `if`, but a sum stays on the device. That "
        f"makes {len(looks)} in each of the {steps} steps, and one at the end.",
        [
            Misconception(
                "only the last line",
                1,
                "`float` and `if` need Python to know the number, so each fetches it every time.",
            ),
            Misconception(
                "adding downloads",
                (len(looks) + 1) * steps + 1,
                "`total + loss` is worked out on the device, and stays there.",
            ),
            Misconception(
                "the total forgotten",
                len(looks) * steps,
                "`total` is on the device too, until the last line fetches it.",
            ),
        ],
    )


@question(LESSON)
def what_the_clock_sees(random: Random) -> Question:
    jobs, each, setting_up = random.randint(3, 9), random.choice([20, 30, 50]), 300
    return Question(
        f"A device needs {setting_up} ms to set up before its very first job, and then {each} ms "
        f"for each job. The host needs 1 ms to add a job to the queue. You start a clock, add the "
        f"first {jobs} jobs, and read the clock straight away. How many ms does it show?",
        jobs,
        f"The host did not wait, so the clock saw only the {jobs} launches, of 1 ms each. The "
        "device has not even finished setting up.",
        [
            Misconception(
                "the jobs were timed",
                jobs * each,
                "That is what you wanted to know. But the host does not wait for the jobs.",
            ),
            Misconception(
                "everything was timed",
                setting_up + jobs * each,
                "It would show about that if you had waited for the queue to empty.",
            ),
            Misconception(
                "the setting up was timed",
                setting_up + jobs,
                "It is the device that sets up, while the host goes on to its next line.",
            ),
        ],
    )
