"""The files of pretrained models."""

from pathlib import Path

from harness.errors import Refusal, require


class Unavailable(Refusal):
    """Pretrained weights could not be downloaded."""


def fetched(name: str, file: str) -> str:
    """The path of a file of a pretrained model, which is a folder or a name on the Hugging Face hub."""
    require("latents", "huggingface_hub")
    from huggingface_hub import hf_hub_download

    if Path(name, file).is_file():
        return str(Path(name, file))
    if Path(name).is_dir():
        raise Unavailable(f"{name} holds no {file}.")
    try:
        return hf_hub_download(name, file)
    except Exception as error:  # The hub's client raises errors of its own, of its HTTP library, and ValueError.
        raise Unavailable(
            f"{file} of '{name}' could not be downloaded: {str(error).strip().splitlines()[0]}"
        ) from error
