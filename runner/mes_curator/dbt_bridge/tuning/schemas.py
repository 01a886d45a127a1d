"""Has dbt work out each JSON schema once a release, and check the same data against it once."""

from functools import cache
from typing import Any

from dbt_common.dataclass_schema import dbtClassMixin

from mes_curator.dbt_bridge.cache import results

MOST_CHECKS = 1000


@cache
def tune() -> None:
    write, check = dbtClassMixin.json_schema.__func__, dbtClassMixin.validate.__func__
    passed: set[tuple[type, str]] = set()

    def kept_schema(cls: type) -> Any:
        return results.get("schema", f"{cls.__module__}.{cls.__qualname__}", lambda: write(cls))

    def check_once(cls: type, data: Any) -> None:
        """Each call checks the profile, the project, and dbt's own two projects."""
        if (key := (cls, repr(data))) not in passed:
            check(cls, data)
            if len(passed) >= MOST_CHECKS:
                passed.clear()
            passed.add(key)

    dbtClassMixin.json_schema = classmethod(cache(kept_schema))  # type: ignore[arg-type]
    dbtClassMixin.validate = classmethod(check_once)
