"""Commands on filmed clips."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from harness.errors import Refusal
from harness.support.files import fresh_folder
from harness.support.processes import ChildProcesses
from harness.support.spelling import as_stored, existing_path

SYSTEMS = (
    "pendulum, oscillator, thrown_ball, bouncing_ball, terminal_fall, uniform_motion, sliding_block, rolling_ball, "
    "rotation, collision or double_pendulum."
)
Video = Annotated[Path, Argument(parser=existing_path, help="A video, or a folder of numbered pictures.")]
Frames = Annotated[str | None, Option(metavar="A:B", help="Decoded frames from 0, without B. By default, all.")]
Start = Annotated[float | None, Option(help="Where to begin, in seconds as a player shows them.")]
End = Annotated[float | None, Option(help="Where to stop, in seconds as a player shows them.")]
CaptureFps = Annotated[float | None, Option(help="The rate that slow motion, or a folder of pictures, was shot at.")]
PixelsPerMetre = Annotated[float | None, Option(help="The scale in the plane of the motion.")]
Scale = Annotated[
    list[str] | None, Option(metavar="X1,Y1,X2,Y2,METRES", help="A ruler's ends and its length. May be repeated.")
]
FieldOfView = Annotated[float | None, Option(metavar="DEGREES", help="The camera's, along the picture's long side.")]
ObjectSize = Annotated[float | None, Option(metavar="METRES", help="A ball's diameter, or a block's long side.")]
Point = Annotated[str | None, Option(metavar="X,Y", help="A point that the object passes, to pick it among several.")]
Masks = Annotated[
    str | None, Option(help="auto; video, for a <name>_mask beside the clip; colour; ssd, ncc, rank, dct or dct_rank.")
]
ColourRange = Annotated[str | None, Option(metavar="R1,G1,B1,R2,G2,B2", help="The colours that --masks colour keeps.")]
Style = Annotated[str, Option(help="default, or blog for the study's conversion.")]


def _options(context: Context) -> dict[str, Any]:
    """The command's arguments that are fields of `Options`, checked before anything slow is loaded."""
    from harness.physics import filmable_system

    if context.params.get("system"):
        filmable_system(context.params["system"])
    from harness.motion.options import OPTION_NAMES, Options, parse_options

    options = parse_options({name: value for name, value in context.params.items() if name in OPTION_NAMES})
    Options(**options)
    return options


def _measure_one(video: Path, system: str | None, out: Path | None, refine: bool, options: dict[str, Any]) -> None:
    out = out or fresh_folder(Path("measurements"), video.stem)
    from harness.measure.start import measure_with

    # This spares a last search of every object. Commands that load torch cannot, since its compiler would report leaks.
    atexit.register(gc.freeze)
    with ChildProcesses() as helper:
        print(measure_with(helper, video, system, out, refine, options))
    from harness.measure.result_page import PAGE

    print(f"Wrote {out}. To see the result, open {out / PAGE}")


def _measure_several(
    places: list[Path], system: str | None, out: Path | None, refine: bool, options: dict[str, Any]
) -> None:
    from harness.measure.batch import SUMMARY, clips_in, describe_repeats, measure_all

    def say(video: Path, outcome: object) -> None:
        refused = isinstance(outcome, Refusal)
        print(f"Refused {video}: {outcome}" if refused else outcome, file=sys.stderr if refused else None, flush=True)

    videos = clips_in(places)
    if len(places) == 1 and videos == places:
        return _measure_one(places[0], system, out, refine, options)
    out = out or fresh_folder(Path("measurements"), "clips")
    clips = measure_all(videos, system, out, refine, options, say)
    print(*describe_repeats(clips), f"Wrote {out / SUMMARY}", sep="\n")
    if refused := clips["refusal"].count():
        raise Refusal(f"{refused} of {len(clips)} clips gave no result. {out / SUMMARY} says why.")


def measure(
    context: Context,
    videos: Annotated[list[Path], Argument(help="Videos, a folder of videos, or a folder of numbered pictures.")],
    system: Annotated[str | None, Option(help=f"{SYSTEMS} By default, the simplest that fits.")] = None,
    frames: Frames = None,
    start: Start = None,
    end: End = None,
    capture_fps: CaptureFps = None,
    pixels_per_metre: PixelsPerMetre = None,
    scale: Scale = None,
    object_size: ObjectSize = None,
    length: Annotated[float | None, Option(metavar="METRES", help="A pendulum's length, which gives g.")] = None,
    point: Point = None,
    masks: Masks = None,
    colour_range: ColourRange = None,
    slanted: Annotated[bool, Option("--slanted", help="The camera may be turned by more than 30°.")] = False,
    field_of_view: FieldOfView = None,
    inclination: Annotated[float | None, Option(metavar="DEGREES", help="The true slope of a straight path.")] = None,
    refine: Annotated[bool, Option(help="End with a fit to the pixels, where torch is installed.")] = False,
    out: Annotated[Path | None, Option(help="The folder to write. By default, a new one in measurements/.")] = None,
) -> None:
    """Get physical values, with error bars, from a video. Several videos get a folder each, and a summary.csv."""
    options = _options(context)
    if len(videos) == 1 and (video := existing_path(videos[0])).is_file():
        _measure_one(video, system, out, refine, options)
    else:
        _measure_several([as_stored(video) for video in videos], system, out, refine, options)


def track(
    context: Context,
    video: Video,
    frames: Frames = None,
    start: Start = None,
    end: End = None,
    capture_fps: CaptureFps = None,
    pixels_per_metre: PixelsPerMetre = None,
    scale: Scale = None,
    object_size: ObjectSize = None,
    point: Point = None,
    masks: Masks = None,
    colour_range: ColourRange = None,
    out: Annotated[Path | None, Option(help="The folder to write. By default, a new one in measurements/.")] = None,
) -> None:
    """Write each moving object's position, velocity and acceleration in every frame. It needs no equation."""
    options = _options(context)
    import harness.measure.tracks

    out = out or fresh_folder(Path("measurements"), f"{video.stem}-track")
    print(harness.measure.tracks.track(video, out, options))
    print(f"Wrote {out}")


def preview(
    context: Context,
    video: Video,
    frames: Frames = None,
    start: Start = None,
    end: End = None,
    count: Annotated[int, Option(min=1, max=60, help="How many frames to show.")] = 12,
    out: Annotated[Path | None, Option(help="The folder to write. By default, a new one in measurements/.")] = None,
) -> None:
    """Write a page on which to mark the frames, a ruler and the object, and so get the command for measure."""
    from harness.measure.preview import CLOSE_UP, SHEET, write_preview
    from harness.measure.preview_page import PAGE
    from harness.motion.options import Options
    from harness.video.decode import Recording

    recording = Recording(video, 1.0 if video.is_dir() else None)
    out = out or fresh_folder(Path("measurements"), f"{video.stem}-preview")
    write_preview(recording, Options(**_options(context)).frame_range(recording), count, out)
    size = f"{recording.width}×{recording.height}"
    print(f"{video.name}: {len(recording)} frames of {size}, played at {recording.playback_fps:.4g} fps")
    print(f"Wrote {out / SHEET} and {out / CLOSE_UP}. To mark the clip, open {out / PAGE}")


def _say_converted(path: Path, notes: list[str]) -> None:
    for note in notes:
        print(f"Note: {note}")
    print(f"Wrote {path}", flush=True)


def convert(
    context: Context,
    source: Annotated[
        Path, Argument(parser=existing_path, help="A video, a folder of numbered pictures, or a folder of repeats.")
    ],
    out: Annotated[Path, Option(help="The HDF5 file to write.")],
    system: Annotated[str | None, Option(help=f"{SYSTEMS} A manifest or a known layout may name it.")] = None,
    frames: Frames = None,
    start: Start = None,
    end: End = None,
    capture_fps: CaptureFps = None,
    pixels_per_metre: PixelsPerMetre = None,
    scale: Scale = None,
    object_size: ObjectSize = None,
    point: Point = None,
    masks: Masks = None,
    colour_range: ColourRange = None,
    style: Style = "default",
) -> None:
    """Turn recordings of one setup into a dataset."""
    options = _options(context)
    import harness.data.convert
    from harness.data.collections import setup_of
    from harness.physics import filmable_system

    setup = setup_of(source, system, options)
    _say_converted(out, harness.data.convert.convert(setup.sources, filmable_system(setup.system), out, style))


def real(
    raw: Annotated[
        Path | None,
        Argument(parser=existing_path, help="A folder of recordings. By default, the public sets."),
    ] = None,
    out: Annotated[Path, Option(help="The folder for the datasets.")] = Path("datasets"),
    style: Style = "default",
) -> None:
    """Write a dataset for each setup in a collection of recordings."""
    from harness.data.collections import find_setups
    from harness.data.convert import check_style
    from harness.data.real import convert_collection

    written: list[Path] = []

    def done(path: Path, notes: list[str]) -> None:
        written.append(path)
        _say_converted(path, notes)

    def fail(error: Refusal) -> None:
        print(f"Skipped: {error}", file=sys.stderr)

    check_style(style)
    if raw is None:
        from harness.data.download import fetch_clips, fetch_study

        setups = fetch_study(out / "raw" / "study", fail) + fetch_clips(out / "raw" / "clips", fail)
    elif not (setups := find_setups(raw.expanduser().resolve())):
        raise Refusal(f"{raw} is not a folder with a clips.json, or with recordings in a known layout (docs/real.md).")
    convert_collection(setups, out, style, done, fail)
    if not written:
        raise Refusal("No recording could be converted.")
