import re
from textwrap import dedent

import numpy as np

from mnistlab.backend import get_backend, to_host
from mnistlab.backend.simulated import counting
from tests.questions.support import Solvers, numbers_in, option_with

solvers = Solvers("08_gpu")
xp = get_backend("simulated").xp


@solvers.of("gain_from_a_faster_card")
def _(seen):
    python, arithmetic, speed = numbers_in(seen.text)
    share = arithmetic / (python + arithmetic)
    return 1 / (1 - share + share / speed)  # Amdahl's law, as books give it.


@solvers.of("where_a_result_lives")
def _(seen):
    names = {"a": np.ones(3), "b": xp.ones(3), "np": np, "xp": xp, "to_host": to_host}
    try:
        result = eval(re.findall(r"`(.*?)`", seen.text)[-1], names)
    except TypeError:
        return option_with(seen, "error")
    return option_with(seen, "host" if isinstance(result, np.ndarray) else "device")


@solvers.of("downloads_in_a_loop")
def _(seen):
    names = {"x": xp.ones(3), "labels": None, "losses": [], "step": lambda x, labels: x.sum()}
    with counting() as counts:
        exec(dedent(seen.text.partition("\n\n")[2]), names)
    return counts.downloads


@solvers.of("what_the_clock_sees")
def _(seen):
    device, each, launch, jobs = numbers_in(seen.text)
    host = 0
    for _ in range(jobs):
        host += launch
        device = max(device, host) + each
    return device if "wait" in seen.text else host


TestQuestions = solvers.tests()
