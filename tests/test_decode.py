from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorRange
from PIL import ExifTags, Image

from benchmarks.filming import save
from harness.errors import Refusal
from harness.video.decode import Recording
from harness.video.timestamps import playback_of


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
    options=None,
):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, 25)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 64, 48, pixels
        tick = Fraction(1, 25 if path.endswith(".avi") else 1000)
        stream.cctx.time_base = tick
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


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv"])
def test_late_frames_are_the_same_whether_sought_or_decoded_up_to(name):
    frames = np.repeat(np.random.default_rng(0).integers(0, 255, (1, 16, 400, 3), np.uint8), 330, axis=0)
    recording = Recording(save(Path(name), [frame[:, index : index + 32] for index, frame in enumerate(frames)]))
    every = np.array(list(recording.read(range(330))))
    for rows in ([120, 121], [249, 251], [260, 329], [3, 40, 270, 300]):
        np.testing.assert_array_equal(list(recording.read(np.array(rows))), every[rows])


def test_pixels_are_made_square():
    recording = Recording(
        write("a.mp4", prepare=lambda stream: setattr(stream.cctx, "sample_aspect_ratio", Fraction(2)))
    )
    check(recording, numbered().repeat(2, axis=2))


def test_each_frame_keeps_its_own_time():
    stamps = np.cumsum([0, 40, 40, 80, 20, 40, 33, 40, 120, 40, 40, 50])
    np.testing.assert_allclose(Recording(write("a.mp4", stamps=stamps.tolist())).times, stamps / 1000)


def test_slow_motion_takes_the_tag_unless_a_rate_is_given():
    path = save(Path("a.mp4"), numbered(), 30, tags={"com.android.capture.fps": "120.000000"})
    assert (Recording(path).times[6], Recording(path, 240).times[6]) == pytest.approx((6 / 120, 6 / 240))
    assert Recording(path).playback_times[6] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("name", "played", "tagged", "shot"),
    [
        ("a.mp4", 24, 30, 24),
        ("a.mp4", 15, 30, 15),
        ("a.mp4", 60, 30, 60),
        ("a.mp4", 100, 120, 100),
        ("a.mkv", 30, 240, 240),
        ("a.mp4", 30, 2, 2),
    ],
)
def test_the_tag_counts_only_for_slow_motion_and_time_lapse(name, played, tagged, shot):
    recording = Recording(save(Path(name), numbered(), played, tags={"com.android.capture.fps": f"{tagged}.000000"}))
    np.testing.assert_allclose(recording.times, np.arange(12) / shot, rtol=2e-3)
    assert ("was applied" in "".join(recording.notes)) == (shot == tagged)


@pytest.mark.parametrize(("frame", "copied"), [(5, 4), (5, 6), (11, 10), (0, 1)])
def test_a_repeated_stamp_is_mended_alone(frame, copied):
    true = np.array([0, 50, 100, 150, 200, 250, 300, 350, 500, 550, 600, 650])
    stamps = true.copy()
    stamps[frame] = true[copied]
    playback = playback_of(stamps / 1000, 0.001, stated_fps=1000)
    np.testing.assert_allclose(playback.times, true / 1000, atol=1e-9)
    assert len(playback.notes) == 1


def test_a_missing_stamp_is_mended_alone():
    playback = playback_of(np.array([0, 0.1, np.nan, 0.3, 0.4, 0.7, 0.8]), 0.001, stated_fps=25)
    np.testing.assert_allclose(playback.times, [0, 0.1, 0.2, 0.3, 0.4, 0.7, 0.8], atol=1e-9)
    assert "frame 2 " in playback.notes[0]


def test_a_file_with_a_repeated_stamp_keeps_its_rate():
    stamps = [0, 50, 100, 150, 150, 250, 300, 350, 400, 450, 500, 550]
    recording = Recording(write("a.mkv", stamps=stamps))
    np.testing.assert_allclose(recording.times, np.arange(12) / 20, atol=1e-9)
    assert "frame 4 " in recording.notes[0]


@pytest.mark.parametrize(("fps", "tick"), [(60, 0.01), (80, 0.01), (480, 0.001), (960, 0.001), (240, 1 / 600)])
def test_rounded_stamps_are_put_back_on_a_steady_rate(fps, tick):
    playback = playback_of(np.round(np.arange(60) / fps / tick) * tick, tick, stated_fps=1000)
    np.testing.assert_allclose(playback.times * playback.fps, np.arange(60), atol=1e-6)
    assert playback.fps == pytest.approx(fps, rel=0.005) and not playback.notes


@pytest.mark.parametrize("tick", [1 / 64, 0.016])
def test_stamps_from_a_coarse_timer_are_put_back_on_a_steady_rate(tick):
    slots = np.delete(np.arange(80), 30)
    playback = playback_of((np.floor(slots / 30 / tick) * tick).round(3), 0.001, stated_fps=1000)
    np.testing.assert_allclose(playback.times, slots / 30, atol=0.002)


def test_frames_picked_unevenly_from_sixty_a_second_keep_their_times():
    times = np.floor(np.arange(40) * 2.5) / 60
    np.testing.assert_allclose(playback_of(times.round(3), 0.001, stated_fps=24).times, times, atol=0.001)


def test_a_given_rate_holds_for_rounded_stamps_with_a_gap():
    slots = np.delete(np.arange(13), 7)
    path = write("a.webm", "libvpx-vp9", stamps=np.round(slots * 1000 / 480).astype(int).tolist())
    np.testing.assert_allclose(Recording(path, 480).times, slots / 480, atol=1e-9)


@pytest.mark.parametrize("channels", [1, 3])
def test_ten_bit_pictures_in_sixteen_bit_files(channels):
    Path("shots").mkdir()
    expected = numbered()[..., :channels]
    for index, frame in enumerate(expected):
        cv2.imwrite(f"shots/{index}.tif", frame[..., ::-1].astype(np.uint16) * 4)
    check(Recording(Path("shots"), 20), np.broadcast_to(expected, numbered().shape))


@pytest.mark.parametrize("size", [(64, 48), (32, 24), (16, 12), (24, 18)])
@pytest.mark.parametrize(
    "number, matrix, levels", [(1, "ITU709", "MPEG"), (1, "ITU709", "JPEG"), (6, "ITU601", "MPEG")]
)
def test_colours_follow_the_files_matrix_and_range_at_any_size(number, matrix, levels, size):
    with av.open("a.mp4", "w") as container:
        stream = container.add_stream("libx264", 25)
        stream.cctx.width, stream.cctx.height, stream.cctx.colorspace = 64, 48, number
        stream.cctx.color_range = ColorRange[levels]
        red = av.VideoFrame.from_ndarray(np.full((48, 64, 3), (200, 40, 40), np.uint8), "rgb24")
        for _ in range(2):
            container.mux(stream.encode(red.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=levels)))
        container.mux(stream.encode())
    np.testing.assert_allclose(next(Recording(Path("a.mp4")).read(range(1), size))[9, 9], (200, 40, 40), atol=4)


def test_the_focal_length_comes_from_a_lens_tag_or_exif():
    tags = {"com.apple.quicktime.camera.focal_length.35mm_equivalent": "27.00mm"}
    assert Recording(save(Path("a.mov"), numbered(), tags=tags)).focal_length == 48
    assert Recording(save(Path("b.mov"), numbered())).focal_length is None
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 54
    Path("shots").mkdir()
    for index, frame in enumerate(numbered()):
        Image.fromarray(frame).save(f"shots/{index}.jpg", exif=exif, quality=95)
    recording = Recording(Path("shots"), 20)
    check(recording, np.rot90(numbered(), -1, axes=(1, 2)))
    assert recording.focal_length == 96


def test_a_picture_that_is_cut_short_is_refused():
    Path("shots").mkdir()
    for index, frame in enumerate(numbered(2)):
        Image.fromarray(frame).save(f"shots/{index}.jpg")
    Path("shots/1.jpg").write_bytes(Path("shots/1.jpg").read_bytes()[:-40])
    with pytest.raises(Refusal, match=r"1\.jpg"):
        check(Recording(Path("shots"), 20), numbered(2))


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options"),
    [
        ("a.mkv", "libx264", "yuv420p", {}),
        ("a.webm", "libvpx-vp9", "yuv420p", {"live": "1"}),
        ("a.avi", "mjpeg", "yuvj420p", {}),
        ("a.ts", "libx264", "yuv420p", {}),
        ("a.gif", "gif", "rgb8", {}),
    ],
)
def test_a_file_that_is_cut_short_is_refused(name, codec, pixels, options):
    noise = np.random.default_rng(0).integers(0, 256, (12, 48, 64, 3), np.uint8)
    path = write(name, codec, pixels, frames=noise, options=options)
    assert len(Recording(path)) == 12
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 + 1])
    with pytest.raises(Refusal, match="cut short"):
        Recording(path)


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


def test_a_tag_in_an_old_encoding_does_no_harm():
    path = save(Path("a.mp4"), numbered(), tags={"title": "Pendel im H?rsaal"})
    path.write_bytes(path.read_bytes().replace(b"H?rsaal", "Hörsaal".encode("latin-1")))
    check(Recording(path))


def test_what_is_not_a_whole_video_is_refused():
    Path("text.mp4").write_text("not a video")
    Path("empty.mp4").touch()
    Path("cut.mp4").write_bytes(write("whole.mp4").read_bytes()[:-400])
    Path("list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    Path("codec.mkv").write_bytes(write("whole.mkv").read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_UNKNOWN/CODEC"))
    with av.open("sound.m4a", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    for name in ("text.mp4", "empty.mp4", "cut.mp4", "list.mp4", "codec.mkv", "sound.m4a", "absent.mp4"):
        with pytest.raises(Refusal, match=name):
            Recording(Path(name))
