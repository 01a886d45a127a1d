"""The files of one table. Each write is one request, or is on the disk when it returns."""

import errno
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

import obstore.store
from obstore import exceptions

from mes_curator.apps.lake.location import Lake, LakeError

# By default a request gets 30 s, in which a slow line would never carry a whole file.
TIMEOUT = timedelta(seconds=300)
CLIENT_OPTIONS = ("allow_http", "allow_invalid_certificates", "proxy_url")
NO_LINKS = {errno.EPERM, errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP, errno.EMLINK, errno.EACCES}


class Entry(NamedTuple):
    name: str
    # It changes when the file does.
    tag: str
    # In seconds since 1970.
    written_at: float


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def entries(self, folder: str, after: str = "") -> list[Entry]:
        found, path = [], self._folder / folder
        with suppress(FileNotFoundError, NotADirectoryError):
            # Few of a log's thousands of names are wanted, and scandir() is slower over the rest.
            for name in [name for name in os.listdir(path) if name > after]:  # noqa: PTH208
                with suppress(FileNotFoundError):
                    if S_ISREG((status := (path / name).stat()).st_mode):
                        found.append(Entry(name, _tag(status), status.st_mtime))
        return sorted(found)

    def tag(self, path: str) -> str:
        return _tag((self._folder / path).stat())

    def read(self, path: str) -> bytes:
        return (self._folder / path).read_bytes()

    def add(self, path: str, content: bytes) -> None:
        """For a name that nobody knows yet."""
        _write(self._folder / path, content)
        _flush(self._folder)

    def replace(self, path: str, content: bytes) -> None:
        with _draft(self._folder / path, content) as draft:
            draft.replace(self._folder / path)

    def create(self, path: str, content: bytes) -> str:
        """Raises FileExistsError if somebody else was first. Returns the file's tag."""
        with _draft(self._folder / path, content) as draft:
            try:
                os.link(draft, self._folder / path)
            except OSError as error:
                if error.errno not in NO_LINKS:
                    raise
                raise LakeError(
                    f"{self._folder} allows no hard links ({error.strerror}), and a commit needs "
                    "one so that two publishers cannot overwrite each other. Use a local disk, an "
                    "NFS share, an SMB share of an NTFS disk, s3://... or az://..."
                ) from error
            return _tag(draft.stat())

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            (self._folder / path).unlink(missing_ok=True)


class BucketStore:
    def __init__(self, uri: str, prefix: str) -> None:
        settings = sorted(x for x in os.environ.items() if x[0].startswith(("AWS_", "AZURE_")))
        with _as_os_errors():
            self._client, self._prefix = _client(uri, tuple(settings)), prefix

    def entries(self, folder: str, after: str = "") -> list[Entry]:
        prefix = f"{self._prefix}{folder}/" if folder else self._prefix
        with _as_os_errors():
            if after:
                listed = self._client.list(prefix, offset=prefix + after).collect()
            else:
                listed = self._client.list_with_delimiter(prefix)["objects"]
        return sorted(
            Entry(
                x["path"].removeprefix(prefix), _plain(x["e_tag"]), x["last_modified"].timestamp()
            )
            for x in listed
        )

    def tag(self, path: str) -> str:
        with _as_os_errors():
            return _plain(self._client.head(self._prefix + path)["e_tag"])

    def read(self, path: str) -> bytes:
        with _as_os_errors():
            return bytes(self._client.get(self._prefix + path).bytes())

    def add(self, path: str, content: bytes) -> None:
        # A kill would leave the parts of a multipart upload behind, unseen and paid for.
        with _as_os_errors():
            self._client.put(self._prefix + path, content, use_multipart=False)

    replace = add

    def create(self, path: str, content: bytes) -> str:
        with _as_os_errors():
            put = self._client.put(self._prefix + path, content, mode="create", use_multipart=False)
        return _plain(put["e_tag"])

    def delete(self, paths: Sequence[str]) -> None:
        with _as_os_errors():
            self._client.delete([self._prefix + path for path in paths])


Store = FolderStore | BucketStore


def open_store(lake: Lake, plant_id: str, table: str) -> Store:
    if lake.is_folder:
        return FolderStore(Path(lake.uri, plant_id, table))
    return BucketStore(lake.uri, f"{plant_id}/{table}/")


@lru_cache(maxsize=4)
def _client(uri: str, settings: tuple[tuple[str, str], ...]) -> Any:
    """It keeps its connections and its credentials."""
    # It reads the environment by itself, but drops these once it is given a timeout.
    named = {name.partition("_")[2].lower(): value for name, value in settings}
    options: Any = {name: named[name] for name in CLIENT_OPTIONS if name in named}
    retries: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=30)}
    return obstore.store.from_url(
        uri, client_options=options | {"timeout": TIMEOUT}, retry_config=retries
    )


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (exceptions.AlreadyExistsError, exceptions.PreconditionError) as error:
        raise FileExistsError(str(error)) from error
    except (exceptions.BaseError, OSError) as error:
        kind = FileNotFoundError if isinstance(error, FileNotFoundError) else OSError
        raise kind(str(error).partition("Debug source:")[0]) from error


def _plain(tag: str | None) -> str:
    """A listing and a write may quote it differently. Without one, no file passes for the same."""
    return (tag or str(uuid.uuid4())).strip('"')


def _tag(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    """It is whole on the disk before it gets its name."""
    draft = path.with_name(f".{uuid.uuid4()}.tmp")
    try:
        _write(draft, content)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
    _flush(path.parent)


def _write(path: Path, content: bytes) -> None:
    for folder in reversed([each for each in path.parents if not each.exists()]):
        folder.mkdir(exist_ok=True)
        _flush(folder.parent)
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _flush(folder: Path) -> None:
    """Windows and some shares cannot flush a folder's names."""
    if os.name == "nt":
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EOPNOTSUPP):
            raise
    finally:
        os.close(handle)
