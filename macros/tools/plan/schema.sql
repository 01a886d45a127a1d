{#
    A plan's schema. Its table curator_plan lists the tables that the plan makes, before it makes them. Only those are ever
    dropped, and the schema itself only if a plan made it and it is then empty. A plan holds the schema's lock while it runs.
#}

{% macro plan_list(schema) %}
    {{ return(api.Relation.create(target.database, schema, 'curator_plan', type='table')) }}
{% endmacro %}


{# `wanted`, or else a new schema, or else the one schema that this login owns. #}
{% macro plan_choose_schema(wanted, tag) %}
    {% set settings = curator_settings() %}
    {% set taken = building_nodes() | map(attribute='schema') | map('lower') | list %}
    {% for database, schema in ((settings.mes_database, settings.mes_schema), (settings.delete_log_database, settings.delete_log_schema)) %}
        {% do taken.append(schema | lower if not other_database(database) else none) %}
    {% endfor %}
    {% if not wanted and may_create_schemas() %}{{ return(plan_prefix() ~ tag) }}{% endif %}
    {% set free = [] %}
    {% for name in ([wanted] if wanted else own_schemas()) if name | lower not in taken and not modules.re.search('["\'\\]]', name)
        and not read_columns({'status': api.Relation.create(target.database, name, 'staging_write_status')}).status %}
        {% do free.append(name) %}
    {% endfor %}
    {% if free | length != 1 %}
        {% do refuse(
            "A plan cannot use the schema '" ~ wanted ~ "': it is MES's, holds a copy or its marts, or has a quote in its name." if wanted
            else 'This login may not create a schema, and owns ' ~ (free | join(', ') or 'none that a plan can use') ~ '. Name one that it may write with --schema.'
        ) %}
    {% endif %}
    {{ return(free[0]) }}
{% endmacro %}


{% macro plan_prefix() %}
    {{ return(target.schema[:40] ~ '_plan_') }}
{% endmacro %}


{# Under the lock. A plan that was kept in a schema that it did not make gives way to this one. #}
{% macro plan_open_schema(schema, names) %}
    {% do plan_clear_schema(schema, even_if_kept=true) %}
    {% set is_new, tables = not has_schema(schema), {} %}
    {% for name in names %}{% do tables.update({'table' ~ loop.index: api.Relation.create(target.database, schema, name)}) %}{% endfor %}
    {% for label, columns in (read_columns(tables) if not is_new else {}).items() if columns %}
        {% do refuse('The plan would build ' ~ tables[label] ~ ', which exists and is not from a plan. Give another schema with --schema.') %}
    {% endfor %}
    {% set statements %}
        begin transaction;
        {{ create_schema_statement(schema) if is_new }}
        create table {{ plan_list(schema) }} (planned_table {{ column_type('varchar(128)') }}, is_own_schema int, is_kept int);
        {%- for name in names %}
        insert into {{ plan_list(schema) }} values ({{ text_literal(name) }}, {{ is_new | int }}, 0);
        {%- endfor %}
        commit;
    {% endset %}
    {% do adapter.execute(statements) %}
{% endmacro %}


{# The tables that the plan has finished stay. The others go, and so do their names. #}
{% macro plan_keep_schema(schema, scratch_names) %}
    {% do adapter.execute(drop_plan_tables(schema, scratch_names) ~ 'update ' ~ plan_list(schema) ~ ' set is_kept = 1;') %}
{% endmacro %}


{% macro drop_plan_tables(schema, names) -%}
    {% for name in names %}drop table if exists {{ quote_name(schema) }}.{{ quote_name(name) }}; {% endfor %}
{%- endmacro %}


{# Under the lock. #}
{% macro plan_clear_schema(schema, even_if_kept=false) %}
    {% set list = plan_list(schema) %}
    {% set is_listed = read_columns({'list': list}).list | list == ['planned_table', 'is_own_schema', 'is_kept'] %}
    {% set rows = query_rows('select planned_table, is_own_schema, is_kept from ' ~ list) if is_listed else [] %}
    {% if rows and (even_if_kept or rows[0][2] == 0) %}
        {% do adapter.execute(drop_plan_tables(schema, rows | map(attribute=0) | list + [list.identifier])) %}
        {% if rows[0][1] == 1 and not count_rows(catalog_tables() ~ ' and TABLE_SCHEMA = ' ~ text_literal(schema)) %}
            {% do adapter.execute('drop schema ' ~ quote_name(schema) ~ ';') %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# The schemas of this login's that have a plan, which may be running, kept or killed. #}
{% macro plan_schemas() %}
    {% set listed = query_rows('select TABLE_SCHEMA from ' ~ catalog_tables() ~ " and TABLE_NAME = 'curator_plan'") | map(attribute=0) | list %}
    {{ return(listed | select('in', own_schemas()) | list if listed else []) }}
{% endmacro %}


{% macro catalog_tables() -%}
    INFORMATION_SCHEMA.TABLES where TABLE_CATALOG = {{ text_literal(target.database) }}
{%- endmacro %}
