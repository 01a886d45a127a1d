{% macro postgres__table_facts(relation, column) %}
    {% set sql %}
        select
            (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))::int as can_read,
            exists (
                select 1 from pg_index
                join pg_attribute on attrelid = indrelid and attnum = indkey[0]
                where indrelid = c.oid and indisvalid and indpred is null and attname = {{ text_literal(column) }}
            )::int as is_indexed,
            (c.relkind in ('r', 'p'))::int as is_table
        from pg_class as c
        join pg_namespace as n on n.oid = c.relnamespace
        where n.nspname = {{ text_literal(relation.schema) }} and c.relname = {{ text_literal(relation.identifier) }}
    {% endset %}
    {{ return(query_rows(sql)[0]) }}
{% endmacro %}


{% macro postgres__further_trials(nodes) %}
    {{ return({
        'This login cannot create temporary tables and views, as each build does. Have a DBA grant it TEMPORARY on the database.': [
            create_scratch_view(scratch('model'), 'select 1 as id'), create_scratch_table(scratch('batch'), 'select * from ' ~ scratch('model')),
        ],
        'This login cannot run PL/pgSQL, as a build does to make indexes. Have a DBA grant it USAGE on the language plpgsql.': [
            "do 'begin null; end';",
        ],
        'This login cannot take advisory locks or call set_config(), as builds do. Have a DBA grant it EXECUTE on the function that the error names.': [
            'select pg_advisory_xact_lock(hashtext(' ~ text_literal(invocation_id) ~ ')), pg_advisory_xact_lock_shared(hashtext(' ~ text_literal(invocation_id) ~ '));',
            "select set_config('enable_hashjoin', 'off', true);",
        ],
    }) }}
{% endmacro %}


{# Only a table's owner may add a column or an index. #}
{% macro postgres__missing_table_rights(wanted) %}
    {% set sql %}
        select wanted.*
        from (values {{- values_list(wanted, 12) }}
        ) as wanted (schema_name, table_name, right_name)
        join pg_namespace as n on n.nspname = schema_name
        join pg_class as c on c.relnamespace = n.oid and c.relname = table_name
        where not case right_name when 'ALTER' then pg_has_role(c.relowner, 'usage') else has_table_privilege(c.oid, right_name) end
    {% endset %}
    {{ return(query_rows(sql)) }}
{% endmacro %}


{# In tgtype, bit 1 is FOR EACH ROW and bit 8 is DELETE. Replication fires no trigger for a statement. #}
{% macro postgres__delete_triggers(type) %}
    {% set id = text_literal(type.source | string) ~ '::regclass::oid' %}
    {% set arguments = [type.source.identifier, type.source_columns[type.key[0] | lower].name] %}
    {% set family %}
        with recursive family (id) as (select {{ id }} union select inhrelid from pg_inherits join family on inhparent = id)
    {% endset %}
    {% set sql %}
        {{ family }}
        select
            exists (
                select 1 from pg_subscription_rel
                where srrelid in (select id from family union select relid::oid from pg_partition_ancestors({{ id }}))
            )::int as is_subscribed,
            (current_setting('session_replication_role') = 'replica' or exists (
                select 1 from pg_db_role_setting, unnest(setconfig) as setting
                where lower(setting) = 'session_replication_role=replica'
                    and setdatabase in (0, (select oid from pg_database where datname = current_database()))
            ))::int as has_replica_sessions,
            exists (select 1 from pg_subscription_rel where srrelid = {{ text_literal(type.log | string) }}::regclass)::int as is_log_replicated
    {% endset %}
    {% set is_subscribed, has_replica_sessions, is_log_replicated = query_rows(sql)[0] %}

    {% set sql %}
        {{ family }}
        select
            c.oid::regclass::text as table_name,
            t.tgname::text as trigger_name,
            {#- A trigger that does not fire for updates logs no edit of a key, whatever its function can do. #}
            case when t.tgtype & 16 > 0 then p.prosrc else replace(p.prosrc, '{{ key_edit_context() }}', '') end as definition,
            (t.tgenabled in ('O', 'A') and c.relkind <> 'f')::int as is_enabled,
            (t.tgenabled = 'A' and t.tgtype & 1 > 0)::int as fires_on_replica,
            (t.tgargs = {% for argument in arguments -%}
                convert_to({{ text_literal(argument) }}, getdatabaseencoding()) || decode('00', 'hex'){{ ' || ' if not loop.last }}
            {%- endfor %})::int as is_current
        from family
        join pg_class as c on c.oid = family.id
        left join pg_trigger as t on not t.tgisinternal and t.tgtype & 8 > 0
            and t.tgrelid = case when t.tgtype & 1 > 0 then c.oid else {{ id }} end
        left join pg_proc as p on p.oid = t.tgfoid
        where c.relkind <> 'p'
        order by 1, 2
    {% endset %}
    {% set tables = {} %}
    {% for row in query_rows(sql) %}
        {% do tables.setdefault(row['table_name'], []).extend([described_trigger(row)] if row['trigger_name'] else []) %}
    {% endfor %}
    {{ return({
        'tables': tables, 'is_subscribed': is_subscribed == 1, 'may_be_replica': is_subscribed == 1 or has_replica_sessions == 1,
        'is_log_replicated': is_log_replicated == 1,
    }) }}
{% endmacro %}
