"""What-if questions: read an action, simulate it, and describe the outcome. See docs/whatif.md."""

from harness.whatif.actions import Change, Move, Push, Remove, Request, on
from harness.whatif.pipeline import Answer, World
from harness.whatif.worlds import ask, open_world

__all__ = ["Answer", "Change", "Move", "Push", "Remove", "Request", "World", "ask", "on", "open_world"]
