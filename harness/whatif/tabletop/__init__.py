"""The table top of Wagner et al., "Answering Visual What-If Questions": learned parts around a physics engine."""

MARKER = "tabletop.json"
