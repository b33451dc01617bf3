"""The one pipeline that every kind of world goes through."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.errors import Refusal
from harness.support.files import output_folder, write_json

ANSWER, VIDEO, ANSWER_FORMAT = "answer.json", "whatif.mp4", 1
LONGEST_QUESTION = 1000


class Unanswerable(Refusal):
    """A question or an action that does not apply to the world. The pipeline adds what can be asked."""


@dataclass(frozen=True)
class Answer:
    """`changes` and `figures` map names to `from`, `to` and `unit`. Each of `events` has a `time` and `what`."""

    reading: str
    answer: str
    changes: dict[str, dict[str, Any]]
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([f"Read as: {self.reading}", self.answer, *(f"Note: {note}" for note in self.notes)])


def _question(asked: object) -> str:
    return asked if isinstance(asked, str) else getattr(asked, "question", "")


class World[Action, Outcome](ABC):
    @abstractmethod
    def read(self, question: str) -> Action: ...

    @abstractmethod
    def simulate(self, action: Action) -> Outcome: ...

    @abstractmethod
    def describe(self, outcome: Outcome) -> Answer: ...

    @abstractmethod
    def draw(self, outcome: Outcome, folder: Path) -> None:
        """Write `VIDEO`, and anything else that goes with it."""

    @abstractmethod
    def menu(self, question: str = "") -> str:
        """What can be asked, in place of a `question` that was refused."""

    def outcome(self, asked: str | Action) -> Outcome:
        """The simulation of a question or an action."""
        try:
            if len(_question(asked)) > LONGEST_QUESTION:
                raise Unanswerable(f"The question passes the limit of {LONGEST_QUESTION:,} characters.")
            return self.simulate(self.read(asked) if isinstance(asked, str) else asked)
        except Unanswerable as error:
            raise Refusal(f"{error}\n{self.menu(_question(asked)[:LONGEST_QUESTION])}") from error

    def ask(self, asked: str | Action, out: str | Path | None = None) -> Answer:
        """Answer a question or an action. With `out`, also write answer.json and a video there."""
        outcome = self.outcome(asked)
        answer = self.describe(outcome)
        if out is not None:
            with output_folder(Path(out), ANSWER) as folder:
                self.draw(outcome, folder)
                content = {"format_version": ANSWER_FORMAT, "question": _question(asked), **vars(answer)}
                write_json(folder / ANSWER, content)
        return answer
