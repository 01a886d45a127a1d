"""The words that SQL Server, PostgreSQL or DuckDB does not take as a bare name."""

import re

_WORDS = """
    add all alter analyse analyze and anti any array as asc asof asymmetric at authorization backup
    begin between binary both break browse bulk by cascade case cast check checkpoint close
    clustered coalesce collate collation column columns commit compute concurrently constraint
    contains containstable continue convert create cross current current_catalog current_date
    current_role current_schema current_time current_timestamp current_user cursor database dbcc
    deallocate declare default deferrable delete deny desc describe disk distinct distributed do
    double drop dump else end errlvl escape except exec execute exists exit external false fetch
    file fillfactor for foreign freetext freetexttable freeze from full function generated glob
    goto grant group having holdlock identity identity_insert identitycol if ilike in index
    initially inner insert intersect into is isnull join key kill lambda lateral leading left like
    limit lineno load localtime localtimestamp map merge national natural nocheck nonclustered not
    notnull null nullif of off offset offsets on only open opendatasource openquery openrowset
    openxml option or order outer over overlaps percent pivot pivot_longer pivot_wider placing plan
    positional precision primary print proc procedure public qualify raiserror read readtext
    reconfigure references replication restore restrict return returning revert revoke right
    rollback rowcount rowguidcol rule save schema securityaudit select semi session_user set setuser
    show shutdown similar some statistics struct summarize symmetric system_user table tablesample
    textsize then to top trailing tran transaction trigger true truncate try_cast try_convert
    tsequal tuple union unique unpack unpivot update updatetext use user using values variadic
    varying verbose view waitfor when where while window with within writetext
"""
SQL_WORDS = frozenset(_WORDS.split())


def needs_quotes(name: str) -> bool:
    return name in SQL_WORDS or not re.fullmatch(r"[a-z_][a-z0-9_]*", name)
