"""Has Jinja parse and compile each text once. Its bytecode cache keeps a macro's code on disk."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from types import CodeType
from typing import Any

from dbt_common.clients import jinja
from jinja2 import Environment, Undefined
from jinja2.bccache import Bucket, BytecodeCache

from mes_curator.core.dbt.cache import cache_folder, load, releases, with_checksum

# Any other text may be a value of the profile, and stays in memory.
MACRO_HEAD = re.compile(r"\s*\{%-?\s*(macro|materialization|test)\s.*").match
MOST_TEMPLATES = 2048


def tune() -> None:
    new_environment = jinja.get_environment
    shared_environment = cache(lambda native: new_environment(native=native))

    def environment(node: Any = None, capture_macros: bool = False, native: bool = False) -> Any:
        """Only one that captures macros knows its node."""
        return new_environment(node, True, native) if capture_macros else shared_environment(native)

    @lru_cache(MOST_TEMPLATES)
    def code(source: str, captures: bool, native: bool) -> CodeType:
        return kept_code(environment(None, captures, native), source, f"{captures} {native}")

    @lru_cache(MOST_TEMPLATES)
    def tree(source: str) -> Any:
        return Environment.parse(environment(), source)

    def compile_once(owner: Any, source: Any, *others: Any, **named: Any) -> Any:
        if others or named or not isinstance(source, str) or jinja.MACRO_DEBUGGING:
            return Environment.compile(owner, source, *others, **named)
        is_native = isinstance(owner, jinja.NativeSandboxEnvironment)
        return code(source, owner.undefined is not Undefined, is_native)

    def parse_once(owner: Any, source: str, *others: Any, **named: Any) -> Any:
        """dbt parses each macro twice, for its name and for its calls. It changes neither tree."""
        if others or named or not MACRO_HEAD(source):
            return Environment.parse(owner, source, *others, **named)
        return tree(source)

    jinja.get_environment = environment
    jinja.MacroFuzzEnvironment.compile, jinja.MacroFuzzEnvironment.parse = compile_once, parse_once


def kept_code(environment: Environment, source: str, kind: str) -> CodeType:
    """One file for each macro, which an edit or another release replaces."""
    head = MACRO_HEAD(source)
    if not head or not (folder := cache_folder()):
        return Environment.compile(environment, source)
    kept = BytecodeCache()
    key, checksum = kept.get_cache_key(head[0], kind), kept.get_source_checksum(releases() + source)
    bucket, file = Bucket(environment, key, checksum), folder / f"__jinja2_{key}.cache"
    with suppress(OSError):
        bucket.bytecode_from_string(load(file))
    if bucket.code is None:
        bucket.code = Environment.compile(environment, source)
        with suppress(OSError):
            file.write_bytes(with_checksum(bucket.bytecode_to_string()))
    return bucket.code
