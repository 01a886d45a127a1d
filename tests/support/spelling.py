"""Names that a SQL Server with a case-sensitive collation would not find."""

import re

from support import scriptdom

HIDDEN = rf"--[^\n]*|/\*.*?\*/|{scriptdom.LITERAL}"
PARAMETERS = ("@Resource", "@LockMode", "@LockOwner", "@LockTimeout", "@DbPrincipal")
# A word that is neither part of a longer name nor a function.
BARE = r"(?<![\w.@#])({})\b(?!\s*\()"
INFORMATION_COLUMNS = r"(?:table|column|schema|catalog)_(?:name|schema|catalog|type)|data_type"
SYSTEM_COLUMNS = r"name|type|state|\w+_(?:id|desc)|is_\w+"


def faults(batches):
    """What any SQL Server would refuse in these batches, and what a case-sensitive one would."""
    return [fault for sql in set(batches) for fault in scriptdom.syntax_errors(sql) + misspelt(sql)]


def assert_sound(batches, *expected):
    """The batches have no fault, and hold each of `expected`."""
    assert (found := faults(batches)) == [], found
    sent = " ".join(" ".join(batches).split())
    assert (missing := [text for text in expected if text not in sent]) == [], missing


def misspelt(sql):
    code = re.sub(r'["\[\]]', "", re.sub(HIDDEN, " ", sql, flags=re.DOTALL))

    def find(pattern):
        return re.findall(pattern, code, re.IGNORECASE)

    def catalog_names(schema, columns):
        """The schema's views, and their columns with an alias or without."""
        views = find(rf"\b({schema}\.\w+)(?:\([^;]*?\))?(?:\s+(?:as\s+)?(?=(\w+)))?")
        aliases = "|".join(alias for _, alias in views if alias)
        names = [view for view, _ in views]
        names += find(rf"\b(?:{aliases})\.(\w+)") if aliases else []
        return names + (find(BARE.format(columns)) if views else [])

    lower = catalog_names("sys", SYSTEM_COLUMNS)
    lower += find(r"\b(sp_\w+|master|tempdb|sysname|hierarchyid|geography|geometry)\b")
    upper = catalog_names("information_schema", INFORMATION_COLUMNS)
    wrong = [name for name in lower if name != name.lower()]
    wrong += [name for name in upper if name != name.upper()]

    # Variables, parameters and temporary tables go by the server's collation too.
    spellings = {name.lower(): name for name in PARAMETERS}
    for name in find(r"(?<![\w@])[@#]\w+"):
        if spellings.setdefault(name.lower(), name) != name:
            wrong.append(name)

    found = [f"A case-sensitive server has no {name}." for name in dict.fromkeys(wrong)]
    return found + [each for inner in scriptdom.dynamic_statements(sql) for each in misspelt(inner)]
