"""`mnistlab progress`: how far the saved work in a folder has come."""

import click

from mnistlab._files import as_path
from mnistlab.cli import shared
from mnistlab.errors import FileError


@click.command()
@click.argument("folder", required=False)
@shared.json_option
def progress(folder: str | None, as_json: bool) -> None:
    """Show which exercises pass, as they are saved in FOLDER."""
    from mnistlab.questions.record import Tally
    from mnistlab.workbook.folders import usual_folder
    from mnistlab.workbook.progress import remarks, summary
    from mnistlab.workbook.standing import NOT_BEGUN, PASSED, Standing

    path = (usual_folder() if folder is None else as_path(folder)).resolve()
    standing = Standing.of(path)
    if not any(standing.copies.values()) and not standing.unreadable:
        raise FileError(
            f"There are no student copies of the lessons in {path}. Name the folder that you work "
            "in, or begin with: mnistlab lab"
        )

    lessons, lines = {}, [f"{summary(standing)} ({path})", ""]
    for lesson in standing.copies:
        steps, passed = standing.steps_in(lesson), standing.count(PASSED, lesson)
        states = {step.name: step.state for step in steps}
        lessons[lesson] = {"passed": passed, "total": len(steps), "exercises": states}
        marks = "".join({PASSED: "#", NOT_BEGUN: "."}.get(step.state, "x") for step in steps)
        lines.append(f"{lesson:<30}{passed:>2} of {len(steps):<3} {marks}")
    questions = Tally.of(path)
    lines += ["", "# passed   x begun   . not begun", str(questions)]
    if step := standing.next_step(standing.latest_lesson()):
        lines.append(f"Next: {step.name}, in {step.lesson}.")
    facts = {
        "folder": str(path),
        "passed": standing.count(PASSED),
        "total": standing.count(),
        "next": step.name if step else None,
        "next_lesson": step.lesson if step else None,
        "lessons": lessons,
        "questions": {
            "answered": questions.answered,
            "right": questions.right,
            "due": questions.due,
        },
        "unreadable": [file.name for file in standing.unreadable],
    }
    shared.report(as_json, facts, "\n".join([*lines, *remarks(standing)]))
