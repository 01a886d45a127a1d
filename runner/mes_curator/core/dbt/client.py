"""dbt in this process, on a manifest that is parsed once.

dbt is imported where it is used, since a command that recalls its plan may not need it.
"""

import errno
import gc
import json
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

from mes_curator.base import secrets
from mes_curator.base.errors import CuratorError, SetupError
from mes_curator.base.messages import (
    brief,
    connection_problem,
    is_refused_connection,
    no_profile,
    profile_problem,
    scratch_problem,
)
from mes_curator.core.dbt import protocol
from mes_curator.core.dbt.environment import (
    DbtLog,
    dbt_variable,
    drop_ignored_variables,
    find_profiles_dir,
    hide_secrets_of,
)
from mes_curator.core.dbt.file_problems import file_problem
from mes_curator.core.dbt.held_settings import HeldSettings
from mes_curator.core.dbt.inputs import Inputs, find_inputs, project_id
from mes_curator.core.dbt.kept_plan import KeptPlan
from mes_curator.core.dbt.plain_profile import Target
from mes_curator.core.dbt.protocol import ANSWER, Plan, Request
from mes_curator.core.dbt.tuning import hears_only, tune_dbt
from mes_curator.core.project.location import ProjectOptions, find_project, project_var_names
from mes_curator.core.project.record import refuse_half_upgraded

# `curator serve` asks from several threads, and the demo's runner shares its process.
_ONE_CALL = threading.RLock()


class BrokenProject(SetupError):
    """dbt cannot parse it."""


class Dbt:
    """One call at a time: dbt keeps its state in globals."""

    def __init__(
        self,
        options: ProjectOptions,
        may_recall: bool = False,
        profile: str | None = None,
        is_held: bool = False,
    ) -> None:
        """With `may_recall`, the parse waits for the first call if an earlier plan still holds.

        With `is_held`, as for a service, no later edit of a file reaches a call.
        """
        self.read_at = time.time()
        self.project_dir = find_project(options.project_dir)
        refuse_half_upgraded(self.project_dir)
        self._options, self.vars = options, options.vars
        self.profiles_dir = find_profiles_dir(options)
        self._scratch = _scratch_folder()
        self.scratch_dir = Path(self._scratch.name)
        self._log = DbtLog(self.scratch_dir)
        self._flags = self._common_flags(options) + (["--profile", profile] if profile else [])
        self._held = HeldSettings(self.project_dir, self.scratch_dir) if is_held else None
        self._manifest: Any = None
        self._config: Any = None
        # What an earlier command gave to keep(), if it still holds.
        self.recalled: Any = None
        self.recalled_target: Target | None = None
        self._credentials: Any = None
        self._kept = (
            KeptPlan(self.project_dir, self.profiles_dir, options, profile) if may_recall else None
        )

        try:
            drop_ignored_variables()
            if self._kept and (recalled := self._kept.recall()):
                self.recalled, self.recalled_target = recalled
                if not self.recalled_target.bare_path:
                    # Its secrets are hidden before anything is logged.
                    self._use(self.recalled_target.credentials)
            else:
                self._parse()
            self.project_var_names = project_var_names(self.project_dir)
        except BaseException:
            self.close()
            raise

    @property
    def manifest(self) -> Any:
        if self._manifest is None:
            self._parse()
        return self._manifest

    @property
    def is_parsed(self) -> bool:
        return self._manifest is not None

    @property
    def credentials(self) -> Any:
        if self._credentials is None and self.recalled_target:
            self._use(self.recalled_target.credentials)
        return self._credentials

    def inputs(self) -> Inputs:
        manifest = self.manifest
        return find_inputs(self._config, manifest)

    def project_id(self) -> str:
        manifest = self.manifest
        return project_id(self._config, manifest, self._options.vars)

    def invoke(
        self,
        arguments: Sequence[str],
        request: Request | None = None,
        on_event: Callable[[Any], None] | None = None,
        by_runner: bool = True,
        manifest: Any = None,
    ) -> Any:
        """Run a dbt command. Macros see `request` as runner_request(), unless as plain dbt."""
        with _ONE_CALL:
            return self._invoke(manifest or self.manifest, arguments, request, on_event, by_runner)

    def _invoke(
        self,
        manifest: Any,
        arguments: Sequence[str],
        request: Request | None = None,
        on_event: Callable[[Any], None] | None = None,
        by_runner: bool = True,
    ) -> Any:
        from dbt.cli.main import dbtRunner

        variables = dict(self.vars)
        if by_runner:
            drop_ignored_variables()
            is_unseen = not dbt_variable("TARGET_PATH")
            stamp = Request(protocol=protocol.VERSION, by_runner=True, skip_scripts=is_unseen)
            variables[protocol.REQUEST_VAR] = stamp | (request or {})
            protocol.check_fields(variables[protocol.REQUEST_VAR], Request)
        runner = dbtRunner(manifest, callbacks=[on_event] if on_event else [])
        with ExitStack() as stack:
            held_flags = self._held and stack.enter_context(self._held.in_force(bool(manifest)))
            result = runner.invoke(
                [
                    *arguments,
                    *self._flags,
                    *(held_flags or ()),
                    # Until the profile has been read, its secrets cannot be hidden.
                    *(self._log.flags() if manifest else self._log.flags_for_none),
                    "--vars",
                    json.dumps(variables, default=str, ensure_ascii=False),
                ]
            )
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
        if result.exception:
            result.exception = self._explained(result.exception)
        return result

    def run_models(
        self, command: Sequence[str], request: Request, on_built: Callable[[], None] | None = None
    ) -> Any:
        """A `build` or a `run`. `on_built` is called as each model ends."""

        @hears_only("LogModelResult")
        def listen(event: Any) -> None:
            if on_built and event.info.name == "LogModelResult":
                on_built()

        # dbt notes in the manifest that a model has its ephemeral inputs, and would not add them
        # again.
        for node in self.manifest.nodes.values():
            if getattr(node, "extra_ctes_injected", False):
                node.extra_ctes_injected = False
        return self.invoke(command, request, listen if on_built else None)

    @property
    def last_call_id(self) -> str:
        """What the macros of the last call saw as `invocation_id`."""
        from dbt_common.invocation import get_invocation_id

        return str(get_invocation_id())

    def check_release(self) -> None:
        """Macros that have a protocol refuse another version themselves. The first had none."""
        if self.recalled:
            return
        names = {macro.name for macro in self.manifest.macros.values()}
        if "runner_plan" not in names:
            raise SetupError(
                f"The dbt project in {self.project_dir} does not have the curator's macros. Make "
                "one with `curator init`, or add mes_curator to its packages and run `dbt deps`."
            )
        if "protocol_version" not in names:
            raise SetupError(
                f"The project in {self.project_dir} is from an older release of MES Curator, so "
                "nothing was run. Run `curator upgrade` in that folder: it keeps your edits. If "
                "the curator is a package there, give this release in packages.yml instead."
            )

    def plan(self, with_state: bool) -> Plan:
        """`with_state` also creates the state tables, or brings them up to this release."""
        if self.recalled and not with_state:
            return cast(Plan, self.recalled)
        plan = self.ask("runner_plan", with_state=with_state)
        protocol.check_fields(plan, Plan)
        if not with_state:
            self.keep(plan)
        return cast(Plan, plan)

    def keep(self, plan: object) -> None:
        """For a later command to recall, as JSON. It has to depend on the project alone."""
        if self._kept:
            self._kept.keep(plan, self._adapter().config, self.manifest)

    def ask(self, macro: str, **arguments: Any) -> Any:
        """Run a macro, and return what it gave to answer_runner()."""
        return self.ask_with_progress(macro, arguments, [])

    def ask_with_progress(self, macro: str, arguments: dict[str, Any], answers: list[Any]) -> Any:
        """As ask(). Every answer is added to `answers`, even when the macro then fails."""
        errors: list[str] = []

        @hears_only("JinjaLogDebug", "RunningOperationCaughtError", "RunningOperationUncaughtError")
        def listen(event: Any) -> None:
            if event.info.name == "JinjaLogDebug" and event.data.msg.startswith(ANSWER):
                answers.append(json.loads(event.data.msg.removeprefix(ANSWER)))
            elif event.info.name.startswith("RunningOperation"):
                errors.append(event.data.exc)

        command = ["run-operation", macro, "--args", json.dumps(arguments, ensure_ascii=False)]
        result = self.invoke(command, on_event=listen)
        if not result.success:
            cause = brief(result.exception or " ".join(errors))
            raise CuratorError(connection_problem(cause) if is_refused_connection(cause) else cause)
        return answers[-1]

    def render(self, macro: str, **arguments: Any) -> str:
        """The text of a macro that reads no database. run-operation would connect all the same."""
        from dbt_common.exceptions import DbtRuntimeError

        # With the manifest in hand, this only loads the adapter and the vars.
        with _ONE_CALL:
            self.invoke(["parse"])
            adapter = self._adapter()
            try:
                # It is never opened, but without one dbt-sqlserver hides the macro's error.
                with adapter.connection_named("render"):
                    return str(adapter.execute_macro(macro, kwargs=arguments))
            except DbtRuntimeError as error:
                raise SetupError(brief(error)) from error

    def close(self) -> None:
        self._scratch.cleanup()

    def _adapter(self) -> Any:
        from dbt.adapters.factory import get_adapter_by_type

        return get_adapter_by_type(self.credentials.type)

    def _explained(self, error: BaseException) -> BaseException:
        """dbt reads the profile and dbt_project.yml at each call, so an edit can fail any call."""
        from dbt.exceptions import DbtProfileError

        reads_files = not (self._held and self._manifest)
        if reads_files and (problem := file_problem(self.project_dir, self.profiles_dir, error)):
            return SetupError(problem)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return SetupError(scratch_problem(error))
        if isinstance(error, DbtProfileError):
            return SetupError(profile_problem(error, str(self.profiles_dir)))
        return error

    def _parse(self) -> None:
        from mes_curator.core.dbt.partial_parse import drop_unsound_parse, kept_parse

        tune_dbt()
        with _ONE_CALL, kept_parse(self.project_dir, self._options, self.scratch_dir / "target"):
            self._manifest = self._checked_parse()
            drop_unsound_parse(self._manifest, self.scratch_dir / "target")
            self._config = self._adapter().config
        # The manifest lasts until free_closed_projects(): spare each collection it.
        gc.freeze()

    def _checked_parse(self) -> Any:
        parsed = self._invoke(None, ["parse"])
        if isinstance(parsed.exception, SetupError):
            raise parsed.exception
        self._use(self._load_credentials(parsed.exception))
        if not parsed.success:
            problem = secrets.scrubbed(str(parsed.exception)).strip()
            if " macros named " in problem:
                problem += "\nAfter an upgrade, `curator upgrade` lists what is left to do."
            raise BrokenProject(f"dbt cannot parse the project in {self.project_dir}:\n{problem}")
        return parsed.result

    def _use(self, credentials: Any) -> None:
        from mes_curator.core.dbt.sign_in import guard_sign_ins

        hide_secrets_of(credentials)
        guard_sign_ins(credentials)
        self._credentials = credentials

    def _common_flags(self, options: ProjectOptions) -> list[str]:
        flags = ["--project-dir", str(self.project_dir), "--no-send-anonymous-usage-stats"]
        # Standard output belongs to --json.
        flags += ["--log-level", "none", "--no-print", "--no-write-json"]
        if options.profiles_dir:
            flags += ["--profiles-dir", str(options.profiles_dir.resolve())]
        if options.target:
            flags += ["--target", options.target]
        if not dbt_variable("TARGET_PATH"):
            flags += ["--target-path", str(self.scratch_dir / "target")]
        return flags

    def _load_credentials(self, parse_error: BaseException | None) -> Any:
        from dbt.config.runtime import load_profile
        from dbt.flags import get_flags

        if type(parse_error).__name__ == "DbtUsageException":
            if not self.profiles_dir.exists():
                raise SetupError(no_profile(str(self.profiles_dir)))
            raise SetupError(f"dbt refused an option or a DBT_ variable: {brief(parse_error)}")
        flags = get_flags()
        try:
            profile = load_profile(str(self.project_dir), self.vars, flags.PROFILE, flags.TARGET)
        except Exception as error:
            if "dbt_project.yml" in str(error) or "dbt_project.yml" in str(parse_error):
                raise SetupError(f"dbt cannot read {self.project_dir}: {parse_error}") from error
            raise SetupError(profile_problem(error, str(self.profiles_dir))) from error
        return profile.credentials


def free_closed_projects() -> None:
    from dbt_common.clients.jinja import template_cache

    with _ONE_CALL:
        template_cache.clear()
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """Two runners may share a project, and the packaged one may be read-only."""
    try:
        return tempfile.TemporaryDirectory(prefix="curator-", ignore_cleanup_errors=True)
    except OSError as error:
        raise SetupError(scratch_problem(error)) from error
