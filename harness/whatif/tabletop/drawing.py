"""A plain picture of a table top, seen from the front and above, that needs no graphics driver."""

import cv2
import numpy as np

from harness.whatif.tabletop.engine import OBJECTS, TABLE, hull, rotations
from harness.whatif.tabletop.items import ITEMS

WIDTH, HEIGHT, PIXELS_A_METRE = 480, 368, 500
FRACTION_BITS = 4
ELEVATION = np.radians(48)
CAMERA = np.array([[1, 0, 0], [0, -np.sin(ELEVATION), -np.cos(ELEVATION)], [0, -np.cos(ELEVATION), np.sin(ELEVATION)]])
"""Right, down and towards the camera, as rows."""
LIGHT = np.array([-0.35, -0.45, 0.82])
ROOM, WOOD = (40, 42, 48), (205, 190, 165)


def _pixels(points: np.ndarray) -> np.ndarray:
    return np.rint((points @ CAMERA[:2].T * PIXELS_A_METRE + [WIDTH / 2, HEIGHT / 2]) * 2**FRACTION_BITS).astype(
        np.int32
    )


def _draw_item(frame: np.ndarray, item: int, pose: np.ndarray) -> None:
    turn, parts = rotations(pose), ITEMS[item].parts
    for part in sorted(parts, key=lambda part: CAMERA[2] @ turn @ part.position):
        outline = hull(part)
        points, normals = _pixels(outline.points @ turn.T + pose[:3]), outline.equations[:, :3] @ turn.T
        shades = (0.55 + 0.45 * (normals @ LIGHT).clip(0))[:, None] * ITEMS[item].colour
        facing = normals @ CAMERA[2] > 0
        for face, shade in zip(points[outline.simplices[facing]], shades[facing].tolist(), strict=True):
            cv2.fillConvexPoly(frame, face, shade, shift=FRACTION_BITS)


def draw_table(items: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """A frame of objects at poses (K, 7), over a key to their colours."""
    frame = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    cv2.rectangle(frame, (0, 0), (WIDTH, HEIGHT), ROOM, cv2.FILLED)
    # Lower and farther objects come first.
    order = np.argsort(poses[:, :3] @ (CAMERA[2] + [0, 0, 1]))
    fallen = poses[order, 2] < -0.03
    for index in order[fallen]:
        _draw_item(frame, items[index], poses[index])
    top = TABLE * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    cv2.fillConvexPoly(frame, _pixels(top), WOOD, shift=FRACTION_BITS)
    for index in order[~fallen]:
        _draw_item(frame, items[index], poses[index])
    for place, item in enumerate(items):
        colour = [(value + 128) // 1.5 for value in ITEMS[item].colour]
        where = 6 + place * WIDTH // OBJECTS, HEIGHT - 10
        cv2.putText(frame, ITEMS[item].names[0], where, cv2.FONT_HERSHEY_SIMPLEX, 0.4, colour, 1, cv2.LINE_AA)
    return frame
