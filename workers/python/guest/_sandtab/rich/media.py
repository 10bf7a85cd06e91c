"""Sound and video, as markup that holds the clip itself. Jupyter can show the same markup."""

import io
import mimetypes
import os
import wave
from array import array
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any, ClassVar

_FULL_SCALE = 32767


class _Clip:
    _tag: ClassVar[str]

    def __init__(self, data: Any, url: str | None, filename: Any, mimetype: str | None, **attributes: object) -> None:
        if isinstance(data, str) and data.startswith(("http:", "https:")):
            data, url = None, data
        elif isinstance(data, str | os.PathLike):
            data, filename = None, data
        if data is None and url is None and filename is None:
            raise ValueError(f"{type(self).__name__} takes data, a filename or a url")
        self.data = data if filename is None else Path(filename).read_bytes()
        self.url = url
        self.mimetype = mimetype or (filename and mimetypes.guess_file_type(filename)[0])
        self._attributes = "".join(f' {name}="{int(str(value))}"' for name, value in attributes.items() if value)

    def _repr_html_(self) -> str | None:
        if self.data is None:
            return None
        mimetype = self.mimetype or {"audio": "audio/wav", "video": "video/mp4"}[self._tag]
        source = f"data:{mimetype};base64,{b64encode(self.data).decode()}"
        return f'<{self._tag} controls src="{source}"{self._attributes}></{self._tag}>'

    def __repr__(self) -> str:
        if self.data is None:
            return f"The {self._tag} at {self.url} is not played, as output makes no requests."
        return f"<{type(self).__name__}, {len(self.data):,} bytes>"


class Audio(_Clip):
    """A sound from a file, its bytes, or samples with their `rate`: one list of them, or one for each channel."""

    _tag = "audio"

    def __init__(
        self,
        data: Any = None,
        filename: Any = None,
        url: str | None = None,
        embed: bool | None = None,
        rate: float | None = None,
        autoplay: bool = False,
        normalize: bool = True,
        *,
        element_id: str | None = None,
    ) -> None:
        if not isinstance(data, str | bytes | os.PathLike | None):
            if rate is None:
                raise ValueError("Audio needs the rate of its samples, such as rate=44100")
            data = _to_wav(data, rate, normalize)
        super().__init__(data, url, filename, None)


class Video(_Clip):
    """A video from a file or its bytes."""

    _tag = "video"

    def __init__(
        self,
        data: Any = None,
        url: str | None = None,
        filename: Any = None,
        embed: bool = False,
        mimetype: str | None = None,
        width: int | None = None,
        height: int | None = None,
        html_attributes: str = "controls",
    ) -> None:
        if embed and mimetype and isinstance(data, str) and "." not in data:
            data = b64decode(data)
        super().__init__(data, url, filename, mimetype, width=width, height=height)
        if "loop" in html_attributes.split():
            self._attributes += " loop"


def _to_wav(samples: Any, rate: float, normalize: bool) -> bytes:
    """16-bit PCM. With `normalize`, the loudest sample is at full scale."""
    samples = samples.tolist() if hasattr(samples, "tolist") else list(samples)
    channels = samples if samples and hasattr(samples[0], "__len__") else [samples]
    peak = max((abs(sample) for channel in channels for sample in channel), default=0)
    if peak > 1 and not normalize:
        raise ValueError("Audio's samples must be between -1 and 1 when normalize=False")
    scale = _FULL_SCALE / (peak if normalize and peak else 1)
    frames = array("h", (round(sample * scale) for frame in zip(*channels, strict=True) for sample in frame))
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((len(channels), frames.itemsize, round(rate), 0, "NONE", ""))
        wav.writeframes(frames)
    return file.getvalue()
