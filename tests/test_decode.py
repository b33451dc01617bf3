from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from benchmarks.filming import save
from harness.errors import Refusal
from harness.video.decode import Recording


def numbered(count=12):
    """Frames of 64×48 with a red top-left corner, whose brightness elsewhere gives their index."""
    frames = np.full((count, 48, 64, 3), 15, np.uint8) * np.arange(1, count + 1, dtype=np.uint8)[:, None, None, None]
    frames[:, :16, :16] = (255, 0, 0)
    return frames


def write(
    path,
    codec="libx264",
    pixels="yuv420p",
    stamps=range(0, 480, 40),
    prepare=lambda stream: None,
    frames=None,
):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25)
        stream.width, stream.height, stream.pix_fmt = 64, 48, pixels
        tick = Fraction(1, 25 if path.endswith(".avi") else 1000)
        stream.codec_context.time_base = tick
        prepare(stream)
        for stamp, picture in zip(stamps, numbered() if frames is None else frames, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = int(Fraction(stamp, 1000) / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def check(recording, expected=None):
    expected = numbered() if expected is None else expected
    frames = np.array(list(recording.read(range(len(recording)))))
    assert frames.shape == expected.shape
    assert np.abs(frames.astype(int) - expected).mean(axis=(1, 2, 3)).max() < 6


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.MOV", "libx264", "yuv420p"),
        ("a.avi", "libx264", "yuv420p"),
        ("a.MP4", "libx265", "yuv420p10le"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.mts", "libx264", "yuv420p"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
    ],
)
def test_ordinary_formats_give_the_same_frames_and_times(name, codec, pixels):
    recording = Recording(write(name, codec, pixels))
    check(recording)
    np.testing.assert_allclose(recording.times, np.arange(12) * 0.04)


@pytest.mark.parametrize("degrees", [90, -90, 180])
def test_a_rotation_tag_is_applied(degrees):
    path = write("a.mp4", prepare=lambda stream: stream.set_display_rotation(degrees))
    check(Recording(path), np.rot90(numbered(), degrees // 90, axes=(1, 2)))


def test_pixels_are_made_square():
    recording = Recording(
        write("a.mp4", prepare=lambda stream: setattr(stream.codec_context, "sample_aspect_ratio", Fraction(2)))
    )
    check(recording, numbered().repeat(2, axis=2))


def test_each_frame_keeps_its_own_time():
    stamps = np.cumsum([0, 40, 40, 80, 20, 40, 33, 40, 120, 40, 40, 50])
    np.testing.assert_allclose(Recording(write("a.mp4", stamps=stamps.tolist())).times, stamps / 1000)


def test_slow_motion_takes_the_tag_unless_a_rate_is_given():
    path = save(Path("a.mp4"), numbered(), 30, tags={"com.android.capture.fps": "120.000000"})
    assert (Recording(path).times[6], Recording(path, 240).times[6]) == pytest.approx((6 / 120, 6 / 240))
    assert Recording(path).playback_times[6] == pytest.approx(0.2)


def test_a_gif_and_a_folder_of_numbered_pictures():
    pictures = [Image.fromarray(frame) for frame in numbered()]
    pictures[0].save("a.gif", save_all=True, append_images=pictures[1:], duration=50)
    Path("shots").mkdir()
    for index, picture in enumerate(pictures):
        picture.save(f"shots/shot{index}.PNG")
    for recording in (Recording(Path("a.gif")), Recording(Path("shots"), 20)):
        check(recording)
        np.testing.assert_allclose(recording.times, np.arange(12) / 20)
    with pytest.raises(Refusal, match="--capture-fps"):
        Recording(Path("shots"))


def test_what_is_not_a_whole_video_is_refused():
    Path("text.mp4").write_text("not a video")
    Path("empty.mp4").touch()
    Path("cut.mp4").write_bytes(write("whole.mp4").read_bytes()[:-400])
    Path("list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    with av.open("sound.m4a", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    for name in ("text.mp4", "empty.mp4", "cut.mp4", "list.mp4", "sound.m4a", "absent.mp4"):
        with pytest.raises(Refusal, match=name):
            Recording(Path(name))
