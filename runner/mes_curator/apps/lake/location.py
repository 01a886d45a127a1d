"""Where a lake is. Each table is at URI/<plant_id>/<table>."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from deltalake import DeltaTable
from deltalake.exceptions import DeltaError, TableNotFoundError
from deltalake.fs import DeltaStorageHandler
from pyarrow.fs import FileSelector, FileType

from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.secrets import hide

SCHEMES = ("s3", "s3a", "az", "azure", "abfs", "abfss", "adl")
MISTYPED = re.compile(f"({'|'.join(SCHEMES)})(:|//)", re.IGNORECASE)
PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}")
# By default the library tries for three minutes. Its callers decide how long to wait.
STORAGE_OPTIONS = {"max_retries": "2", "retry_timeout": "30s"}
SECRET_VARIABLES = re.compile(r"(AWS|AZURE)_\w*(SECRET\w*|TOKEN|_KEY|_SAS\w*)", re.IGNORECASE)
OUTAGE = re.compile(
    r"error sending request|timed out|connection (refused|reset|closed)|error decoding response"
    r"|status code:? (408|429|5\d\d)|body error",
    re.IGNORECASE,
)
ADVICE = {
    r"status code:? 40[13]": " Check the keys in the environment, and their rights.",
    r"NoSuchBucket|ContainerNotFound": " Check the URI, or create that bucket or container.",
}
XML_ANSWER = re.compile(r"<\?xml.*?<Code>(\w+)</Code>.*")
# deltalake adds it to an error where RUST_BACKTRACE is set.
BACKTRACE = re.compile(r" 0: \S+ .*?\b1: .*")


class LakeError(CuratorError):
    """The lake refused, or holds something that cannot be read."""


class LakeDown(LakeError):
    """The lake did not answer. That may pass."""


@dataclass(frozen=True)
class Lake:
    # An absolute path or a URL, with no secret in it.
    uri: str

    @classmethod
    def at(cls, typed: str, may_be_file: bool = False) -> "Lake":
        for name, value in os.environ.items():
            if SECRET_VARIABLES.fullmatch(name):
                hide(value)
        typed = typed.strip()
        if not typed:
            raise SetupError("The lake's URI is empty. Give a folder, s3://... or az://...")
        if "://" not in typed and not MISTYPED.match(typed):
            folder = str(Path(typed).expanduser().resolve())
            if re.search("%[0-9A-Fa-f]{2}", folder):
                raise SetupError(f"deltalake misreads the % in {folder}. Choose another folder.")
            if Path(folder).is_file() and not may_be_file:
                raise SetupError(f"{folder} is a file, and a lake is a folder.")
            return cls(folder)
        scheme, parts = typed.split("://")[0].lower(), urlsplit(typed)
        if parts.password or parts.query or parts.fragment:
            raise SetupError(
                "The lake's URI has a password, a ? or a #. Give credentials in environment "
                "variables, such as AWS_SECRET_ACCESS_KEY or AZURE_STORAGE_SAS_KEY."
            )
        if scheme == "file" and not parts.netloc:
            return cls.at(url2pathname(parts.path), may_be_file)
        if scheme not in SCHEMES or not parts.netloc:
            raise SetupError(
                f"{typed} is not a lake that can be used. Give a folder, s3://bucket/path, "
                "az://container/path or abfss://container@account.dfs.core.windows.net/path."
            )
        return cls(f"{scheme}://{parts.netloc}{parts.path.rstrip('/')}")

    @property
    def is_folder(self) -> bool:
        return "://" not in self.uri

    def table_uri(self, plant_id: str, table: str) -> str:
        if self.is_folder:
            return Path(self.uri, plant_id, table).as_uri()
        return f"{self.uri}/{plant_id}/{table}"

    def open(self, plant_id: str, table: str) -> DeltaTable | None:
        """None if there is no such table."""
        if self.is_folder and not Path(self.uri, plant_id, table).exists():
            return None
        with reaching(self):
            try:
                return DeltaTable(self.table_uri(plant_id, table), storage_options=STORAGE_OPTIONS)
            except TableNotFoundError:
                return None

    def folders(self, within: str = "") -> list[str]:
        """The plants, or the tables of the plant `within`. Any other folder is listed too."""
        with reaching(self):
            if self.is_folder:
                folder = Path(self.uri, within)
                found = list(os.scandir(folder)) if folder.exists() else ()
                return sorted(each.name for each in found if each.is_dir())
            files = DeltaStorageHandler(self.uri, STORAGE_OPTIONS)
            listed = files.get_file_info_selector(FileSelector(within, allow_not_found=True))
            return sorted(each.base_name for each in listed if each.type == FileType.Directory)


@contextmanager
def reaching(lake: Lake) -> Iterator[None]:
    """Turns what the library raises into a LakeDown or a LakeError."""
    try:
        yield
    except (DeltaError, OSError) as error:
        cause = " ".join(re.sub(r"\x1b\[[\d;]*m|↳", " ", str(error)).split())
        advice = "".join(text for sign, text in ADVICE.items() if re.search(sign, cause))
        cause = XML_ANSWER.sub(r"(\1).", BACKTRACE.sub("", cause))[:600]
        if OUTAGE.search(cause):
            raise LakeDown(f"The lake {lake.uri} does not answer: {cause}") from error
        raise LakeError(f"The lake {lake.uri} failed: {cause}{advice}") from error
