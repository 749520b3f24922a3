import re

from tests.questions.support import Solvers, numbers_in, option_with

solvers = Solvers("00_start_here")


@solvers.of("mistakes_in_the_exam")
def _(seen):
    images, accuracy = numbers_in(seen.text)
    return next(n for n in range(images) if abs((images - n) / images - accuracy) < 1e-9)


@solvers.of("what_the_kernel_remembers")
def _(seen):
    run, _, last = re.findall("`(.*?)`", seen.text)
    printed = []
    exec(f"{run}\n{last}", {"print": printed.append})
    return option_with(seen, f"prints {printed[0]}.")


TestQuestions = solvers.tests()
