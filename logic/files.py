"""Reading small text files, and writing files whole or not at all."""

from __future__ import annotations

import errno
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from logic.errors import KanlogError

StrPath = str | os.PathLike[str]
#: Paths that start so are streams, even if the shell has pointed them at a file.
_STREAMS = ("/dev/std", "/dev/fd/")


def read_text(path: StrPath, *, or_stdin: bool = False, newline: str | None = None) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark.

    As in `writing`, a name that ends in .gz is compressed. With `or_stdin`, "-" is standard input.
    """
    try:
        data = sys.stdin.buffer.read() if or_stdin and path == "-" else Path(path).read_bytes()
        if os.fspath(path).endswith(".gz"):
            import gzip

            data = gzip.decompress(data)
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=newline).read()
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise KanlogError(f"cannot read: {cause}", file=str(path)) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise KanlogError(
            "not UTF-8 text", file=str(path), line=line, hint="save the file as UTF-8"
        ) from None


def _is_among(path: StrPath, files: Iterable[StrPath]) -> bool:
    """Whether a path is one of these files, under any name or link."""
    return os.path.exists(path) and any(
        os.path.exists(file) and os.path.samefile(path, file) for file in files
    )


def refuse_to_overwrite(path: StrPath, inputs: Iterable[StrPath]) -> None:
    """Raise if an output file is one of the inputs."""
    if _is_among(path, inputs):
        raise KanlogError(
            "this output would overwrite an input", file=str(path), hint="choose another name"
        )


@contextmanager
def replacing(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` when the block succeeds.

    If the block fails, the file at `path` stays as it was. None of the `inputs` may be replaced.
    """
    refuse_to_overwrite(path, inputs)
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        is_stream = not os.path.isfile(path) or str(path).startswith(_STREAMS)
        if os.path.exists(path) and is_stream:
            yield Path(path)  # a device or a pipe is written to, never replaced
            return
        try:
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
                scratch.touch(target.stat().st_mode & 0o777)  # a private file stays private
            yield scratch
            os.replace(scratch, target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise KanlogError(f"cannot write: {error.strerror}", file=str(path)) from None


@contextmanager
def writing(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[TextIO]:
    """Open a UTF-8 file that appears only once it is complete, and never over an input.

    "-" is standard output, and a name that ends in .gz is compressed.
    """
    if path == "-":
        yield sys.stdout
        return
    with replacing(path, inputs) as scratch, ExitStack() as stack:
        binary: Any = stack.enter_context(open(scratch, "wb"))
        if os.fspath(path).endswith(".gz"):
            import gzip

            binary = gzip.GzipFile("", "wb", fileobj=binary, mtime=0)
        yield stack.enter_context(io.TextIOWrapper(binary, "utf-8", newline=""))


class OutputFolder(NamedTuple):
    """A folder that the user names, for files whose `names` the program chooses.

    A file that is there already is replaced only with `force`. One of the `inputs` never is.
    """

    path: StrPath
    names: Sequence[str]
    #: Other files that an earlier run may have written, and that would be mistaken for this run's.
    #: With `force` they are removed.
    stale: Sequence[str] = ()
    inputs: Sequence[StrPath] = ()
    force: bool = False

    @property
    def paths(self) -> list[Path]:
        return [Path(self.path, name) for name in self.names]

    def check(self) -> None:
        """Raise if the files may not be written. Call it before any long work."""
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise KanlogError("cannot make a folder: a file has this name", file=str(self.path))
        for path in self.paths:
            refuse_to_overwrite(path, self.inputs)
        at_risk = [*self.paths, *self._left_over()]
        present = [path.name for path in at_risk if os.path.lexists(path)]
        if present and not self.force:
            raise KanlogError(
                f"{', '.join(present)} {'exist' if len(present) > 1 else 'exists'} already",
                file=str(self.path),
                hint="choose another folder, or pass --force (force=True) to lose what is there",
            )

    @contextmanager
    def writing(self) -> Iterator[list[TextIO]]:
        """Open the files. None appears until all are complete."""
        self.check()
        try:
            Path(self.path).mkdir(parents=True, exist_ok=True)
            with ExitStack() as stack:
                files = [stack.enter_context(writing(path, self.inputs)) for path in self.paths]
                yield files
                for file in files:
                    file.flush()
            for path in self._left_over():
                path.unlink()
        except OSError as error:
            raise KanlogError(f"cannot write: {error.strerror}", file=error.filename) from None

    def _left_over(self) -> list[Path]:
        """What an earlier run left, and this one neither reads nor writes."""
        paths = (Path(self.path, name) for name in self.stale if name not in self.names)
        return [path for path in paths if path.is_file() and not _is_among(path, self.inputs)]


def telling_name(file: str, files: Sequence[str]) -> str:
    """A file's name, with just those of its folders that tell it from other files of that name.

    >>> telling_name("/home/ana/lstm/out/a.txt", ["/home/ana/t5/out/a.txt"])
    'lstm/a.txt'
    >>> telling_name("runs/lstm/1/a.txt", ["runs/lstm/2/a.txt", "runs/t5/1/a.txt"])
    'lstm/1/a.txt'
    """
    path = Path(os.path.abspath(file))
    others = {Path(os.path.abspath(other)) for other in files} - {path}
    namesakes = [other for other in others if other.name == path.name]
    name = path.name
    # Compare ever longer endings: out/a.txt, then lstm/out/a.txt. The first part is the root.
    for length in range(2, len(path.parts)):
        ending = path.parts[-length:]
        still_alike = [other for other in namesakes if other.parts[-length:] == ending]
        if len(still_alike) < len(namesakes):
            name = f"{ending[0]}/{name}"
        namesakes = still_alike
    return name
