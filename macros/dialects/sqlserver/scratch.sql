{# The view and the table that a build makes on SQL Server. staging.sql says why none is made in its transaction. #}

{# A new table is made empty under this name. The transaction that fills it gives it its own. #}
{% macro sqlserver_load_table() %}
    {{ return(api.Relation.create(this.database, this.schema, this.identifier ~ '__load_' ~ invocation_id[:8], type='table')) }}
{% endmacro %}

{% macro sqlserver_rename_table(table, new) %}
    exec sp_rename {{ text_literal(table.include(database=false) | string) }}, {{ text_literal(new.identifier) }}, 'OBJECT';
{% endmacro %}

{#
    A build that fails or is killed leaves its view, and perhaps an empty table. While it lives, its session
    holds a lock that is named for them, so each build first drops those that no other session claims.
#}
{% macro sqlserver_claim_scratch() %}
    exec({{ text_literal(sqlserver_sweep(
        'schema_id = schema_id(' ~ text_literal(this.schema) ~ ')',
        "applock_test('public', concat(N'mes_curator scratch ', right(name, 8)), 'Exclusive', 'Session') = 1"
    )) }});
    exec sp_getapplock @Resource = {{ text_literal('mes_curator scratch ' ~ invocation_id[:8]) }}, @LockMode = 'Shared', @LockOwner = 'Session';
{% endmacro %}

{# For the runner, after a dbt call that failed. Its parameter is that call's id. #}
{% macro sqlserver_drop_leftovers() %}
    exec sp_executesql {{ text_literal(sqlserver_sweep('is_ms_shipped = 0', 'right(name, 8) = left(@call, 8)')) }}, N'@call nvarchar(36)', ?
{% endmacro %}

{# This can wait for the next build, and so gives way to any lock. #}
{% macro sqlserver_sweep(is_searched, is_left_over) %}
    {%- set tag = '[0-9a-f]' * 8 -%}
    set lock_timeout 0;
    declare @drops nvarchar(max);
    begin try
        select @drops = string_agg(cast(case
            when kind = 'V' then concat(N'drop view if exists ', full_name)
            else concat(N'if not exists (select 1 from ', full_name, N') drop table ', full_name)
        end as nvarchar(max)), N';')
        from (
            select name, type as kind, concat(quotename(schema_name(schema_id)), N'.', quotename(name)) as full_name
            from sys.objects where {{ is_searched }}
        ) as listed
        where ((kind = 'V' and patindex(N'%[_][_]model[_]{{ tag }}', name) > 0) or (kind = 'U' and patindex(N'%[_][_]load[_]{{ tag }}', name) > 0))
            and {{ is_left_over }};
        if @drops is not null exec(@drops);
    end try
    begin catch
        print error_message();
    end catch;
{% endmacro %}

{#
    A `with` in which curator_model names the rows of `model_sql`, or none. A `with` cannot be nested, so
    the model's last select becomes one more of its own named queries. That select is the first that is
    outside every bracket, comment, string and quoted name.
#}
{% macro sqlserver_named_query(model_sql) %}
    {% set model_sql = modules.re.sub(';\\s*$', '', model_sql) %}
    {% set tokens = "(?is)--[^\\n]*|/\\*.*?\\*/|'[^']*'|\"[^\"]*\"|\\[(?:[^\\]]|\\]\\])*\\]|[()]|[\\w@#$]+" %}
    {% set seen = namespace(depth=0, has_names=false) %}
    {% for token in modules.re.finditer(tokens, model_sql) %}
        {% set word = token.group() | lower %}
        {% set seen.depth = seen.depth + {'(': 1, ')': -1}.get(word, 0) %}
        {% if seen.depth == 0 and word == 'with' %}
            {% set seen.has_names = true %}
        {% elif seen.depth == 0 and word == 'select' %}
            {% set start = token.start() if seen.has_names else 0 %}
            {{ return((model_sql[:start] ~ ', ' if seen.has_names else 'with ') ~ 'curator_model as (\n' ~ model_sql[start:] ~ '\n)\n') }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
