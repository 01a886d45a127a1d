{#
    Each row has the number of the transaction that wrote it, as xmin. One that is older than every transaction that was
    open when a build began has been seen by that build, so the scan need not compare it. A late commit is never that old.
#}

{# SQL of a text that stands for the rows of `relation` that are committed now. #}
{% macro snapshot_of(relation) %}
    {% if target.type != 'postgres' %}{{ return(none) }}{% endif %}
    {{ return('to_regclass(' ~ text_literal(relation | string) ~ ")::oid || ':' || txid_snapshot_xmin(txid_current_snapshot())") }}
{% endmacro %}

{#
    For those of the `types` that it can: {name: a test of a MES row, false only if the row is as the type's last_snapshot saw it}.
    A view has no xmin, and a table's children can be foreign. The snapshot counts for nothing if another table has taken the
    name, or if it is ahead of the server's transactions, as after a restore to a new server.
#}
{% macro unseen_row_tests(types) %}
    {% if target.type != 'postgres' %}{{ return({}) }}{% endif %}
    {% set names, tests = [], {} %}
    {% for type in types %}{% do names.append((type.name, type.source | string)) %}{% endfor %}
    {% set sql %}
        select type_name, source_name
        from (values {{- values_list(names, 12) }}
        ) as listed (type_name, source_name)
        join pg_class on oid = to_regclass(source_name)
        where relkind = 'r' and not relhassubclass and has_table_privilege(oid, 'select')
    {% endset %}
    {% for name, source in query_rows(sql) %}
        {% set seen = "split_part(last_snapshot, ':', 2)::bigint" %}
        {% set test -%}
            age(xmin) <= coalesce((
                select age(mod({{ seen }}, 4294967296)::text::xid) from {{ state_table('staging_write_status') }}
                where staging_type_id = {{ text_literal(name) }} and split_part(last_snapshot, ':', 1) = to_regclass({{ text_literal(source) }})::oid::text
                    and txid_snapshot_xmax(txid_current_snapshot()) - {{ seen }} between 0 and 1000000000
            ), 2147483647)
        {%- endset %}
        {% do tests.update({name: test}) %}
    {% endfor %}
    {{ return(tests) }}
{% endmacro %}
