"""A throwaway S3 server on loopback: SeaweedFS."""

import json
import shutil
import subprocess
import time
from pathlib import Path

from pyarrow.fs import S3FileSystem

from support.postgres import free_port

BUCKET, KEY, SECRET = "lake", "curator-test", "only-for-a-test-0123456789"
SERVICES = ("master", "volume", "filer", "s3")


def find_weed():
    """On the PATH, or where `make .tools/seaweedfs` puts it. None if it is in neither."""
    return shutil.which("weed") or shutil.which(
        "weed", path=Path(__file__).parents[2] / ".tools" / "seaweedfs" / "bin"
    )


def login_variables(port):
    """With an endpoint and keys, no library looks elsewhere for credentials."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


class S3Server:
    def __init__(self, folder):
        self._folder, self._process = folder, None
        self._ports = {f"{s}.port{grpc}": free_port() for s in SERVICES for grpc in ("", ".grpc")}
        self.endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.environment = login_variables(self._ports["s3.port"])
        login = {"accessKey": KEY, "secretKey": SECRET}
        actions = ["Admin", "Read", "Write", "List"]
        identity = {"name": KEY, "credentials": [login], "actions": actions}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        options = {"ip": "127.0.0.1", "dir": ".", "s3.config": "s3.json", "s3.port.iceberg": 0}
        options |= {"master.volumeSizeLimitMB": 512, "volume.max": 40} | self._ports
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [find_weed(), "server", "-s3", *(f"-{k}={v}" for k, v in options.items())],
                cwd=self._folder,
                stdout=log,
                stderr=log,
            )
        self._wait_until_writable()

    def stop(self):
        self._process.kill()
        self._process.wait()

    def touch(self, path):
        """An empty file. One with content waits until a new server is about 15 s old."""
        self._files().open_output_stream(f"{BUCKET}/{path}").close()

    def _files(self):
        keys = {"access_key": KEY, "secret_key": SECRET, "region": "us-east-1"}
        return S3FileSystem(endpoint_override=self.endpoint, allow_bucket_creation=True, **keys)

    def _wait_until_writable(self):
        deadline = time.monotonic() + 90
        while True:
            try:
                files = self._files()
                files.create_dir(BUCKET)
                with files.open_output_stream(f"{BUCKET}/ready") as file:
                    file.write(b"yes")
                return
            except OSError:
                if time.monotonic() > deadline or self._process.poll() is not None:
                    self.stop()
                    raise
                time.sleep(0.1)
