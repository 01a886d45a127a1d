{# What each database's catalog says of rights, indexes and triggers. #}

{# has_delete_trigger is none where the database has no triggers. #}
{% macro table_facts(relation, column) %}
    {% set can_read, is_indexed, has_trigger = adapter.dispatch('table_facts', 'mes_curator')(relation, column) %}
    {{ return({'can_read': can_read == 1, 'is_indexed': is_indexed == 1, 'has_delete_trigger': none if has_trigger is none else has_trigger == 1}) }}
{% endmacro %}

{% macro database_findings(chosen) %}
    {{ return(adapter.dispatch('database_findings', 'mes_curator')(chosen)) }}
{% endmacro %}

{% macro rights_finding(is_allowed, grant) %}
    {{ return(
        finding('ok', 'rights', 'This login can create the curated tables.') if is_allowed else
        finding('problem', 'rights', 'This login cannot create tables in ' ~ target.schema ~ ' and ' ~ target.schema ~ '_marts. Have a DBA ' ~ grant ~ '.')
    ) }}
{% endmacro %}


{# One process owns the file, and finds recent rows without an index. #}
{% macro duckdb__table_facts(relation, column) %}
    {{ return((1, 1, none)) }}
{% endmacro %}

{% macro duckdb__database_findings(chosen) %}
    {{ return([]) }}
{% endmacro %}


{% macro postgres__table_facts(relation, column) %}
    {% set sql %}
        select
            (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))::int as can_read,
            exists (
                select 1 from pg_index
                join pg_attribute on attrelid = indrelid and attnum = indkey[0]
                where indrelid = c.oid and indisvalid and attname = {{ text_literal(column) }}
            )::int as is_indexed,
            {#- Bit 8 of tgtype is DELETE. #}
            exists (
                select 1 from pg_trigger where tgrelid = c.oid and not tgisinternal and tgenabled in ('O', 'A') and tgtype & 8 > 0
            )::int as has_trigger
        from pg_class as c
        join pg_namespace as n on n.oid = c.relnamespace
        where n.nspname = {{ text_literal(relation.schema) }} and c.relname = {{ text_literal(relation.identifier) }}
    {% endset %}
    {{ return(query_rows(sql)[0]) }}
{% endmacro %}

{% macro postgres__database_findings(chosen) %}
    {% set sql %}
        select bool_and(coalesce(has_schema_privilege(n.oid, 'create'), has_database_privilege(current_database(), 'create')))::int as is_allowed
        from (values ({{ text_literal(target.schema) }}), ({{ text_literal(target.schema ~ '_marts') }})) as wanted (name)
        left join pg_namespace as n on n.nspname = wanted.name
    {% endset %}
    {{ return([rights_finding(query_rows(sql)[0][0] == 1, 'grant it CREATE on the database, or make it the owner of both schemas')]) }}
{% endmacro %}


{# A table that the login may not read has no visible columns, and so never gets here. #}
{% macro sqlserver__table_facts(relation, column) %}
    {% set catalog, id = quote_name(relation.database) ~ '.sys', 'object_id(' ~ text_literal(relation | string) ~ ')' %}
    {% set sql %}
        select
            coalesce(has_perms_by_name({{ text_literal(relation | string) }}, 'OBJECT', 'SELECT'), 0) as can_read,
            case when exists (
                select 1 from {{ catalog }}.index_columns as i
                inner join {{ catalog }}.columns as c on c.object_id = i.object_id and c.column_id = i.column_id
                where i.object_id = {{ id }} and i.key_ordinal = 1 and c.name = {{ text_literal(column) }}
            ) then 1 else 0 end as is_indexed,
            case when exists (
                select 1 from {{ catalog }}.triggers as t
                inner join {{ catalog }}.trigger_events as e on e.object_id = t.object_id
                where t.parent_id = {{ id }} and t.is_disabled = 0 and e.type_desc = 'DELETE'
            ) then 1 else 0 end as has_trigger
    {% endset %}
    {{ return(query_rows(sql)[0]) }}
{% endmacro %}

{% macro sqlserver__database_findings(chosen) %}
    {% set sql %}
        select
            case when
                {%- for right in ('CREATE TABLE', 'CREATE VIEW') %}
                has_perms_by_name(quotename(db_name()), 'DATABASE', '{{ right }}') = 1 and
                {%- endfor %}
                coalesce(
                    case when schema_id({{ text_literal(target.schema) }}) is not null
                        then has_perms_by_name({{ text_literal(quote_name(target.schema)) }}, 'SCHEMA', 'ALTER') end,
                    has_perms_by_name(quotename(db_name()), 'DATABASE', 'CREATE SCHEMA')
                ) = 1
            then 1 else 0 end as is_allowed
    {% endset %}
    {% set findings = [rights_finding(query_rows(sql)[0][0] == 1, 'add it to db_owner in the curated database')] %}
    {% for row in query_rows(
        'select name from sys.databases where is_read_committed_snapshot_on = 0 and is_read_only = 0 and name in ('
        ~ text_literal(target.database) ~ ', ' ~ text_literal(chosen.mes_database) ~ ')'
    ) %}
        {% do findings.append(finding('warning', 'isolation',
            'READ_COMMITTED_SNAPSHOT is off in ' ~ row[0] ~ ', so its readers and writers wait for each other. See docs/deployment.md.'
        )) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
