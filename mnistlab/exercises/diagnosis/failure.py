"""Explaining a failure: what to call the mistake, where it is, and the evidence."""

import inspect

from mnistlab.exercises.definition import Function
from mnistlab.exercises.diagnosis.causes import Causes
from mnistlab.exercises.diagnosis.crashes import describe_error, explain_crash
from mnistlab.exercises.diagnosis.remarks import remarks_on
from mnistlab.exercises.diagnosis.walkthrough import narrate
from mnistlab.exercises.result import Result
from mnistlab.exercises.trials.comparison import (
    first_difference,
    is_finite,
    parts_of,
    pattern,
    same,
)
from mnistlab.exercises.trials.known_mistakes import Catalogue
from mnistlab.exercises.trials.source import source_of
from mnistlab.exercises.trials.trial import Trial, is_deliberate, is_perfect, is_right, unusable
from mnistlab.exercises.trials.value_text import outline, show

Rows = list[tuple[str, str]]


class Failure:
    """An answer that did not pass, and everything that can be found out about why."""

    def __init__(self, answer: Function, trials: list[Trial], catalogue: Catalogue) -> None:
        self.answer, self.trials, self.catalogue = answer, trials, catalogue
        self.exercise, self.expected = catalogue.exercise, catalogue.expected
        self.source = source_of(answer)
        self.causes = Causes(answer, self.source, trials, catalogue)
        self.wrong, self.matches = self.causes.wrong, self.causes.matches
        self.position = self._position_to_show()
        self.trial, self.wanted = trials[self.position], self.expected[self.position]

    def verdict(self) -> Result:
        """The result to show to the learner."""
        outcome, symptom = self._symptom()
        causes = {name: text for name, text in self.causes.named.items() if name != outcome}
        paragraphs, rows = list(causes.values()), self._places()
        if len(causes) > 1:
            paragraphs = [
                f"Mistake {n}, {name}. {causes[name]}" for n, name in enumerate(causes, 1)
            ]
            paragraphs += ["Each is described as if it were the only one."] * bool(self.matches)
        lacks_return = outcome == "returned nothing" and "None" not in " ".join(paragraphs)
        if (
            not causes
            or lacks_return
            or outcome == "never finished"
            or (not (self.causes.is_whole or self.matches) and self.wrong and self.trial.has_result)
        ):
            paragraphs.append(symptom)
        # A known mistake's author has said why it crashes, in words that fit the lesson.
        if self.trial.error and not (causes and self.wanted.error) and not self._is_foreseen():
            crash, crash_rows = explain_crash(self.trial.error)
            paragraphs.append(f"This is why it crashes. {crash}" if causes else crash)
            rows += [row for row in crash_rows if row[0] not in dict(rows)]
        paragraphs += self._other_properties()
        if causes and not (self.causes.is_whole or self.matches):
            paragraphs.append(
                "Something else may be wrong too, so check again when that is mended."
            )
        paragraphs += self._remarks(" ".join(paragraphs) if causes else "")
        rows += self._inputs() + self._outputs() + self._at_work(show_lines=not causes)
        repair = self.causes.repair
        return Result(
            self.exercise.name,
            "wrong" if self.matches and outcome == "raised" else outcome,
            "\n".join(paragraphs),
            tuple(rows),
            next(iter(causes), None),
            other_mistakes=tuple(causes)[1:],
            repair=f"{repair.text.rstrip()}\n" if repair and repair.is_fit_to_show else None,
        )

    def _is_foreseen(self) -> bool:
        """Whether the crash that is shown is a hard case, for which a known mistake accounts."""
        return bool(self.matches) and self.exercise.probes[self.position].edge

    def _other_properties(self) -> list[str]:
        """What else the task asks for and the answer does not do, whatever its values are."""
        if not self.wrong or self.causes.repair:
            return []
        sentences, overflows, cases = [], [], dict[str, list[str]]()
        for probe, trial, wanted in zip(
            self.exercise.probes, self.trials, self.expected, strict=False
        ):
            is_missed = wanted.error and probe.note and not is_right(self.exercise, trial, wanted)
            if is_missed and trial is not self.trial and not self.causes.is_whole:
                cases.setdefault(type(wanted.error).__name__, []).append(probe.note)
            elif probe.edge and probe.note and trial is not self.trial and not self.causes.is_whole:
                is_arithmetic = isinstance(trial.error, OverflowError | ZeroDivisionError)
                if is_finite(wanted.value) and (is_arithmetic or not is_finite(trial.value)):
                    overflows.append(probe.note)
        if overflows and is_finite(self.trial.value):
            sentences.append(f"It also overflows, or divides by zero, here: {overflows[0]}.")
        for error, notes in cases.items():
            listed = "; ".join(list(dict.fromkeys(notes))[:4])
            sentences.append(f"It also has to raise {error} itself, and does not, here: {listed}.")
        is_comparable = not (self.trial.error or self.trial.returned_nothing or self.wanted.error)
        if is_comparable and (fault := unusable(self.exercise, self.trial, self.wanted)):
            sentences.append("The result also has to be {}, and yours is {}.".format(*fault))
        return sentences

    def _remarks(self, said: str) -> list[str]:
        """Up to three facts about the code, if nothing accounts for everything."""
        reference = None if self.exercise.is_private else source_of(self.exercise.reference)
        if not (self.source and reference and self.wrong) or self.causes.is_whole:
            return []
        remarks = dict(remarks_on(self.source, reference))
        return [text for subject, text in remarks.items() if f"`{subject}`" not in said][:3]

    def _position_to_show(self) -> int:
        """The smallest probe that shows the fault, an ordinary one if possible."""
        if self.trials[-1].unfinished:
            return len(self.trials) - 1
        if self.matches and self.matches[0].position in self.wrong:
            return self.matches[0].position
        pairs = enumerate(zip(self.trials, self.expected, strict=True))
        imperfect = self.wrong or [n for n, pair in pairs if not is_perfect(self.exercise, *pair)]
        return min(imperfect, key=lambda position: self.exercise.probes[position].edge)

    def _places(self) -> Rows:
        places = self.causes.places or self.trial.too_large
        return self.source.marked(places) if self.source and places else []

    def _symptom(self) -> tuple[str, str]:
        """The outcome, and what can be said from the result alone."""
        trial, wanted, exercise = self.trial, self.wanted, self.exercise
        note = exercise.probes[self.position].note
        if trial.too_large is not None:
            return "never finished", (
                "Your function would make a number, an array or a list so large that it would "
                "freeze the kernel or fill the memory, so it was not run on this input."
            )
        if trial.unfinished:
            return (
                "never finished",
                "Your function was still running when time ran out. Does every loop end?",
            )
        if wanted.error:
            due = f"raise {type(wanted.error).__name__}"
            case = f"For this input{f' ({note})' if note else ''} your function should `{due}`"
            if isinstance(trial.returned, Exception):
                return (
                    "wrong",
                    "You `return` the error. Write `raise`, so that the function stops with it.",
                )
            if trial.error and not is_deliberate(trial.error):
                return (
                    "wrong",
                    f"{case} itself. No check of yours catches it, and a later line crashes.",
                )
            return (
                "wrong",
                f"{case}, and yours raises another error."
                if trial.error
                else f"{case}, but it carries on.",
            )
        if trial.error:
            return (
                "raised",
                "Your function stopped with an error.",
            )
        if not self.wrong and trial.changed is not None and not exercise.changes_input:
            return "changed input", (
                "The result is right, but your function changed "
                f"`{exercise.parameters[trial.changed]}`, which its caller still "
                "needs. `+=`, `-=` and `a[...] = ...` work in place: make a new array instead."
            )
        if not self.wrong:
            needed, found = unusable(exercise, trial, wanted) or ("", "")
            return (
                "wrong",
                f"The values are right, but the cells that follow need {needed}, and yours is "
                f"{found}.",
            )
        if trial.returned_nothing and not (wanted.returned_nothing or exercise.changes_input):
            return "returned nothing", self._why_none()
        if trial.unreadable:
            return (
                "wrong",
                f"Your function returned {outline(trial.returned)}, which does not have the form "
                "that the task describes.",
            )
        return "wrong", self._difference()

    def _why_none(self) -> str:
        story = narrate(self.exercise, self.answer, self.exercise.probes[self.position])
        last_line = next((it for it in reversed(story.split("\n")) if not it.startswith(" ")), "")
        if last_line.startswith("return "):
            return f"Your function gave back None, because that is the value in `{last_line}`."
        return "Your function reached its end with no `return`, and so gave back None."

    def _difference(self) -> str:
        """Where the result first differs from the right one, and how."""
        tolerance, note = self.exercise.tolerance, self.exercise.probes[self.position].note
        parts = parts_of(self.trial.value, self.wanted.value, self.exercise.parts)
        differing = [it for it in parts if not same(*it[1:], tolerance)] or parts[:1]
        sentences = ["That is not the expected result."]
        if self.position not in self.catalogue.ordinary and note:
            sentences = [f"Your function is right on ordinary inputs, but not on this one: {note}."]
        # Each of an observer's facts is a property of the task. Other parts follow from each other.
        for label, actual, expected in differing[: 4 if self.exercise.observe else 1]:
            is_short = "\n" not in (both := f"{show(actual)}{show(expected)}") and len(both) < 60
            if self.exercise.observe and label and (is_short or isinstance(actual, str)):
                found, due = (it if isinstance(it, str) else show(it) for it in (actual, expected))
                sentences.append(f"The checker finds that `{label}: {found}`, and not `{due}`.")
            elif label != differing[0].label:
                continue
            elif label:
                sentences.append(f"The first part that differs is `{label}`.")
            if not isinstance(actual, str | bool) and label == differing[0].label:
                sentences.append(pattern(actual, expected, tolerance))
        return " ".join(filter(None, sentences))

    def _inputs(self) -> Rows:
        probe, observe = self.exercise.probes[self.position], self.exercise.observe
        # A probe's arguments go to the observer if there is one, after the function itself.
        names = (
            inspect.getfullargspec(observe).args[1:] if observe else []
        ) or self.exercise.parameters
        rows = [(name, show(value)) for name, value in zip(names, probe.arguments, strict=False)]
        return [("test", probe.note), *rows] if probe.note else rows

    def _outputs(self) -> Rows:
        trial, wanted = self.trial, self.wanted
        if trial.unfinished or not self.wrong:
            return []
        actual = trial.returned if trial.unreadable else trial.value
        parts = parts_of(actual, wanted.value, self.exercise.parts)
        differing = [it for it in parts if not same(*it[1:], self.exercise.tolerance)]
        if differing and differing[0].label:
            shown = differing if self.exercise.observe else differing[:1]
            actual, expected = ({it.label: it[side] for it in shown} for side in (1, 2))
        else:
            expected = wanted.value
        where = first_difference(*differing[0][1:], self.exercise.tolerance) if differing else ""
        digits = 4 if show(expected) != show(actual) else 9  # Enough for the difference to show.
        return [
            (label, f"raises {error}" if error else show(value, digits))
            for label, value, error in (
                ("expected", expected, wanted.error and type(wanted.error).__name__),
                ("yours", actual, trial.error and describe_error(trial.error)),
            )
        ] + [("difference", where)] * bool(where)

    def _at_work(self, show_lines: bool) -> Rows:
        rows = []
        if show_lines and self.wrong and not self.trial.unfinished:
            rows.append(
                (
                    "at work",
                    narrate(self.exercise, self.answer, self.exercise.probes[self.position]),
                )
            )
        lines = self.trial.printed[:1000].splitlines()
        rows.append(("you printed", "\n".join(lines if len(lines) <= 12 else [*lines[:12], "..."])))
        return [row for row in rows if row[1]]
