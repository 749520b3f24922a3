"""The probes are enough: an edited reference passes only if the edit changed nothing."""

import math

import pytest

from mnistlab.exercises.definition import all_exercises
from mnistlab.exercises.repair.search import Search
from mnistlab.exercises.trials.known_mistakes import Catalogue
from mnistlab.exercises.trials.source import source_of
from mnistlab.exercises.trials.trial import quietly

# A project has a goal and no reference to agree with, so most of its mutants are right answers.
WITH_INPUT = [name for name, it in all_exercises().items() if it.parameters and not it.assess]
# From exactly half way between two pixels either move is right, so no probe may choose one.
ALSO_RIGHT = {"centre_image": (" - round(row)", " - round(column)"), "numeric_slope": ("2e-05",)}


def survivors(name):
    """Each changed line of a mutant that passes, and whether it also passes on further inputs."""
    exercise = all_exercises()[name]
    source = source_of(exercise.reference)
    search = Search(source, Catalogue(exercise), math.inf)
    with quietly():
        for text, function in search.passing_edits():
            lines = [
                line.strip() for line in text.splitlines() if line not in source.text.splitlines()
            ]
            yield "; ".join(lines), search.is_confirmed(function)


@pytest.mark.mutants
@pytest.mark.parametrize("name", WITH_INPUT)
def test_only_equivalent_mutants_pass(name):
    different = [line for line, equivalent in survivors(name) if not equivalent]
    assert [it for it in different if not any(way in it for way in ALSO_RIGHT.get(name, ()))] == []
