"""What the tests of each lesson's questions share.

A lesson's test module gives each question a solver, with `@solvers.of(NAME)`, and ends with
`TestQuestions = solvers.tests()`. A solver is shown only what a learner sees: the text, the picture
and the options. It returns the number, the tuple or the option that it works out from them.
"""

import re
from types import SimpleNamespace

import pytest

from mnistlab.questions import mark, pose
from mnistlab.questions.card import Card
from mnistlab.questions.definition import all_questions
from mnistlab.questions.marking import letters_of, right_reply

SEEDS = range(200)
_RAW_NUMBER = re.compile(r"\.\d{7}|np\.(float|int)\d\d\(|\bnan\b(?!`)")


def numbers_in(text):
    """Every number in a text, in order."""
    found = re.findall(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?", text.replace("−", "-"))
    return [float(it) if "." in it else int(it.replace(",", "")) for it in found]


def option_with(seen, words):
    """The one option that holds these words."""
    [option] = [it for it in seen.options if words in it]
    return option


def reply_for(posed, answer):
    return letters_of(posed)[posed.options.index(answer)] if posed.is_choice else answer


class Solvers:
    def __init__(self, lesson):
        self.lesson, self.solvers = lesson, {}

    def of(self, name):
        return lambda solver: self.solvers.setdefault(name, solver)

    def tests(self):
        solvers = self.solvers
        names = [name for name, lesson in all_questions().items() if lesson == self.lesson]

        @pytest.mark.parametrize("name", names)
        class Tests:
            def test_the_answer_is_what_a_solver_makes_of_the_text(self, name):
                for seed in SEEDS:
                    posed = pose(name, seed)
                    shown = {part: getattr(posed, part) for part in ("text", "picture", "options")}
                    solved = solvers[name](SimpleNamespace(**shown))
                    expected = posed.answer if posed.is_choice else pytest.approx(posed.answer)
                    assert solved == expected, posed.text
                    assert mark(posed, right_reply(posed)).right, posed.text

            def test_each_misconception_is_wrong_and_is_named(self, name):
                for seed in SEEDS:
                    posed = pose(name, seed)
                    assert posed.misconceptions
                    for known in posed.misconceptions:
                        verdict = mark(posed, reply_for(posed, known.answer))
                        assert (verdict.right, verdict.misconception) == (False, known), posed.text

            def test_it_changes_with_the_seed_and_only_with_that(self, name):
                def shown(seed):
                    posed = pose(name, seed)
                    return posed.text, str(posed.picture), frozenset(map(str, posed.options))

                assert shown(1) == shown(1)
                assert len(set(map(shown, SEEDS))) >= 12

            def test_no_number_is_left_as_python_would_print_it(self, name):
                for seed in SEEDS[:40]:
                    posed = pose(name, seed)
                    texts = [str(Card(name, "1", posed)), posed.working]
                    texts += [known.explanation for known in posed.misconceptions]
                    assert not _RAW_NUMBER.search(" ".join(texts))

        return Tests
