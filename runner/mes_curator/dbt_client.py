"""dbt in this process, on a manifest that is parsed once."""

import gc
import json
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from dbt.adapters.factory import get_adapter_by_type
from dbt.cli.main import dbtRunner
from dbt.config.runtime import load_profile
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError

from mes_curator import logs
from mes_curator.errors import CuratorError, SetupError
from mes_curator.messages import brief, profile_problem
from mes_curator.parse_cache import kept_parse
from mes_curator.project import ProjectOptions, find_project, project_var_names

ANSWER = "curator answer: "
SECRET_FIELDS = ("password", "PWD", "client_secret", "access_token")


class Dbt:
    """One call at a time: dbt keeps its state in globals."""

    def __init__(self, options: ProjectOptions) -> None:
        self.project_dir = find_project(options.project_dir)
        self.vars = options.vars
        # Two runners may share a project, and the packaged one may be read-only.
        self._scratch = tempfile.TemporaryDirectory(prefix="curator-", ignore_cleanup_errors=True)
        self.scratch_dir = Path(self._scratch.name)
        self._flags = self._common_flags(options)
        self.manifest: Any = None

        try:
            with kept_parse(self.project_dir, options, self.scratch_dir / "target"):
                self._parse()
        except BaseException:
            self.close()
            raise

    def invoke(
        self,
        arguments: Sequence[str],
        request: dict[str, Any] | None = None,
        on_event: Callable[[Any], None] | None = None,
        by_runner: bool = True,
    ) -> Any:
        """Run a dbt command. Macros see `request` as runner_request(), unless as plain dbt."""
        variables = dict(self.vars)
        if by_runner:
            variables["curator_request"] = {"by_runner": True, **(request or {})}
        runner = dbtRunner(self.manifest, callbacks=[on_event] if on_event else [])
        return runner.invoke(
            [
                *arguments,
                *self._flags,
                "--vars",
                json.dumps(variables, default=str, ensure_ascii=False),
            ]
        )

    def ask(self, macro: str, **arguments: Any) -> Any:
        """Run a macro, and return what it gave to answer()."""
        answers: list[str] = []
        errors: list[str] = []

        def listen(event: Any) -> None:
            if event.info.name == "JinjaLogDebug" and event.data.msg.startswith(ANSWER):
                answers.append(event.data.msg.removeprefix(ANSWER))
            elif event.info.name.startswith("RunningOperation"):
                errors.append(event.data.exc)

        command = ["run-operation", macro, "--args", json.dumps(arguments, ensure_ascii=False)]
        result = self.invoke(command, on_event=listen)
        if not result.success:
            raise CuratorError(brief(result.exception or " ".join(errors)))
        return json.loads(answers[-1])

    def render(self, macro: str, **arguments: Any) -> str:
        """The text of a macro that reads no database. run-operation would connect all the same."""
        # With the manifest in hand, this only loads the adapter and the vars.
        self.invoke(["parse"])
        adapter = get_adapter_by_type(self.credentials.type)
        try:
            return str(adapter.execute_macro(macro, kwargs=arguments))
        except DbtRuntimeError as error:
            raise SetupError(brief(error)) from error

    def close(self) -> None:
        self._scratch.cleanup()

    def _parse(self) -> None:
        parsed = self.invoke(["parse"])
        self.credentials = self._load_credentials(parsed.exception)
        if not parsed.success:
            problem = logs.scrubbed(str(parsed.exception)).strip()
            raise SetupError(f"dbt cannot parse the project in {self.project_dir}:\n{problem}")
        self.manifest = parsed.result
        self.project_var_names = project_var_names(self.project_dir)
        # dbt's modules and the manifest last as long as the process: spare each collection them.
        gc.freeze()

    def _common_flags(self, options: ProjectOptions) -> list[str]:
        flags = ["--project-dir", str(self.project_dir), "--no-send-anonymous-usage-stats"]
        # Standard output belongs to --json.
        flags += ["--log-level", "none", "--no-print", "--no-write-json"]
        if options.profiles_dir:
            flags += ["--profiles-dir", str(options.profiles_dir.resolve())]
        if options.target:
            flags += ["--target", options.target]
        if not _is_set("TARGET_PATH"):
            flags += ["--target-path", str(self.scratch_dir / "target")]
        if not _is_set("LOG_PATH"):
            flags += ["--log-path", str(self.scratch_dir / "logs"), "--log-level-file", "none"]
        return flags

    def _load_credentials(self, parse_error: BaseException | None) -> Any:
        if type(parse_error).__name__ == "DbtUsageException":
            raise SetupError(f"dbt refused an option or a DBT_ variable: {brief(parse_error)}")
        flags = get_flags()
        try:
            profile = load_profile(str(self.project_dir), self.vars, flags.PROFILE, flags.TARGET)
        except Exception as error:
            if "dbt_project.yml" in str(error) or "dbt_project.yml" in str(parse_error):
                raise SetupError(f"dbt cannot read {self.project_dir}: {parse_error}") from error
            raise SetupError(profile_problem(error, flags.PROFILES_DIR)) from error
        for name in SECRET_FIELDS:
            logs.hide(getattr(profile.credentials, name, None))
        return profile.credentials


def _is_set(name: str) -> bool:
    return bool(os.environ.get(f"DBT_{name}") or os.environ.get(f"DBT_ENGINE_{name}"))
