"""A question, and a place to answer it. The answer reaches the browser only after the reply."""

from collections.abc import Callable
from typing import Any

from mnistlab.widgets.base import Widget, shown


class QuestionCard(Widget):
    """What `ml.ask` shows. `judge` returns a card with its verdict, and `another` a fresh one."""

    _card = shown()

    def __init__(
        self, card: Any, judge: Callable[[Any, str], Any], another: Callable[[], Any] | None
    ) -> None:
        super().__init__("question_card")
        self._judge, self._another = judge, another
        self._show(card)

    def _on_reply(self, text: str) -> None:
        if not self.card.verdict:
            self._show(self._judge(self.card, text))

    def _on_another(self) -> None:
        if self._another:
            self._show(self._another())

    def _show(self, card: Any) -> None:
        self.card = card
        self._card = {
            "html": card.html(),
            "letters": [letter for letter, _ in card.options],
            "answered": bool(card.verdict),
            "has_another": bool(self._another),
        }

    def _still_forms(self) -> tuple[dict[str, Any], str]:
        return {"text/plain": str(self.card)}, self.card.html("typing")
