"""OpenCV's CSRT tracker, as a peer of `measure`. It needs opencv-contrib, and so runs in an environment of its own.

`python csrt.py VIDEO X Y RADIUS` prints the object's centre in each frame, given its place in the first.
"""

import sys

import cv2


def main(video: str, x: float, y: float, radius: float) -> None:
    capture, tracker = cv2.VideoCapture(video), cv2.TrackerCSRT.create()  # type: ignore[attr-defined]
    tracker.init(capture.read()[1], [round(value) for value in (x - radius, y - radius, 2 * radius, 2 * radius)])
    print(x, y)
    while (frame := capture.read()[1]) is not None:
        left, top, width, height = tracker.update(frame)[1]
        print(left + width / 2, top + height / 2)


if __name__ == "__main__":
    main(sys.argv[1], *map(float, sys.argv[2:]))
