"""The T-SQL of `curator add`."""

from mes_curator.ops.adding.catalog import Table, read_catalog, with_counted_rows


def test_the_catalog_is_read_from_the_database_of_mes(plant, server, check):
    server.answers += [
        (r"\.partitions", [("it's", "table", 12, 1, None, None)]),
        (r"\.types", [("it's", "id", "int", 0, None), ("it's", "mod_id", "rowversion", 0, None)]),
        (r"\.indexes", [("it's", "pk", 1, "id"), ("it's", "computed", 0, None)]),
        (r"as counted", [(0, 5), (1, 0)]),
    ]

    catalog = read_catalog(plant.dbt, None)

    (table,) = catalog.tables
    assert table.rows == 12 and [index.name for index in table.indexes] == ["pk"]
    check("set lock_timeout", '"MES".sys.partitions', '"MES".sys.index_columns')
    uncounted = [Table("it's", ()), Table("a b", ())]
    assert [x.rows for x in with_counted_rows(plant.dbt, catalog, uncounted, most=9)] == [5, 0]
    check('select top (9) 1 as one from "MES"."dbo"."a b" with (nolock)')
