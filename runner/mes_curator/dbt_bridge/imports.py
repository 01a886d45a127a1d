"""Makes dbt quicker to import. Most of that time goes on writing methods for some 500 classes."""

import dataclasses
import gc
from collections.abc import Callable
from typing import Any

from mashumaro.mixins import dict as mixin

from mes_curator.dbt_bridge.cache import results


def speed_up_imports() -> None:
    # Imports leave little garbage to look for. finish_imports() lowers this again.
    gc.set_threshold(1_000_000)
    hooks = vars(mixin)
    hooks["compile_mixin_packer"] = _at_first_use(hooks["compile_mixin_packer"], "to")
    hooks["compile_mixin_unpacker"] = _at_first_use(hooks["compile_mixin_unpacker"], "from")
    vars(dataclasses)["exec"] = _run_compiled_once


def finish_imports() -> None:
    vars(dataclasses).pop("exec", None)
    # Modules last as long as the process: spare each collection them.
    gc.freeze()
    # dbt makes millions of objects, and Python's default looks for garbage after every 700.
    gc.set_threshold(50_000)


def _run_compiled_once(source: str, *namespaces: Any) -> None:
    """`exec`, for the methods that dataclasses writes. Their text holds no values."""
    exec(results.get("python", source, lambda: compile(source, "<string>", "exec")), *namespaces)


def _at_first_use(write_method: Callable[..., None], direction: str) -> Callable[..., None]:
    """dbt asks mashumaro to put off writing to_dict() and its like until they are called.

    mashumaro still writes and compiles a stand-in for each. This puts that off too.
    """

    def put_off(cls: Any, **options: Any) -> None:
        is_lazy = getattr(getattr(cls, "Config", None), "lazy_compilation", False)
        # Its own classes describe JSON schemas, which are kept between commands.
        if not is_lazy and not cls.__module__.startswith("mashumaro.jsonschema"):
            write_method(cls, **options)
            return
        public = f"{direction}_{options.get('format_name', 'dict')}"
        private = f"__mashumaro_{public}__"

        def stand_in(subject: Any, *arguments: Any, **named: Any) -> Any:
            if vars(cls)[private] is method:
                write_method(cls, **options)
            written = vars(cls)[private]
            return getattr(written, "__func__", written)(subject, *arguments, **named)

        method = classmethod(stand_in) if direction == "from" else stand_in
        setattr(cls, public, method)
        setattr(cls, private, method)
        # For a class without one, dataclasses would work out a docstring from its signature.
        cls.__doc__ = cls.__doc__ or cls.__name__

    return put_off
