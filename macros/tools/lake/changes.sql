{#
    A mart's rows have no stamp, so each build tells `curator publish` which keys it has replaced. It writes them to
    staging_mart_change in its own transaction: for itself, and for each view on it that has meta.publish_by.
    A publisher that finds a build's keys missing compares the whole table.
#}

{# A lake that is further behind gets its marts by a compare, and one that nobody has tried for so long is no longer in use. #}
{% macro change_log_days() %}
    {{ return(3) }}
{% endmacro %}


{# What the build needs to know for that, as columns of its progress_query(). #}
{% macro change_log_columns(mart) -%}
    (select max(changed_at_utc) from {{ state_table('staging_mart_change') }} where mart_id = {{ mart.id }}) as last_changed_at_utc,
    (select min(coalesce(current_through_utc, {{ timestamp_literal(modules.datetime.datetime(2000, 1, 1)) }}))
        from {{ state_table('staging_lake_status') }} where tried_at_utc > {{ add_minutes('clock.now_utc', -1440 * change_log_days()) }}) as published_through_utc
{%- endmacro %}


{# The time of this build's entries, and the oldest that a lake may still need, which is none if there is no lake. #}
{% macro change_log_times(row) %}
    {% set span, now, published = modules.datetime.timedelta, row['now_utc'], row['published_through_utc'] %}
    {{ return({
        'changed_at': [now, (row['last_changed_at_utc'] or now - span(days=1)) + span(microseconds=1)] | max,
        'needed_from': [published - span(minutes=10), now - span(days=change_log_days())] | max if published else none,
    }) }}
{% endmacro %}


{# Says that any row of the mart may have changed. #}
{% macro restart_change_log(mart) %}
    {%- set changed_at = timestamp_literal(mart.changed_at) if mart.inputs else utc_now() %}
    delete from {{ state_table('staging_mart_change') }} where mart_id = {{ mart.id }};
    insert into {{ state_table('staging_mart_change') }} (mart_id, changed_at_utc, table_id, place)
    values ({{ mart.id }}, {{ changed_at }}, {{ mart.id }}, 0);
{% endmacro %}


{# Goes before the mart's stale rows are replaced by those of `fresh`. The last build that every lake has seen stays, as the link to it. #}
{% macro log_changes(mart, fresh) %}
    {%- if not mart.needed_from %}{{ return(restart_change_log(mart)) }}{% endif %}
    {%- set log = state_table('staging_mart_change') %}
    {%- set rows = '(select * from ' ~ mart.table ~ ' as existing where ' ~ among_stale('existing', mart.key) ~ ' union all select * from ' ~ fresh ~ ')' %}
    delete from {{ log }}
    where mart_id = {{ mart.id }} and changed_at_utc < (
        select max(changed_at_utc) from {{ log }} where mart_id = {{ mart.id }} and changed_at_utc <= {{ timestamp_literal(mart.needed_from) }}
    );
    {{ log_keys(mart, model, rows) }}
    {%- for view in graph.nodes.values() if model.unique_id in view.depends_on.get('nodes', []) and is_view(view) and published_key(view) %}
        {%- set search = stale_search(view.name, model.name) %}
        {%- if search or not published_key(view) | reject('in', mart.columns) | list %}
    {{ log_keys(mart, view, '(' ~ search(rows) ~ ')' if search else rows) }}
        {%- endif %}
    {%- endfor %}
{% endmacro %}


{# Two texts that the database takes for equal are two keys in the lake. #}
{% macro log_keys(mart, node, rows) %}
    {%- set key, values, exact = published_key(node), [], [] %}
    {%- for name in key %}
        {%- do values.append(key_as_text('changes.' ~ (mart.columns[name].sql if name in mart.columns else name))) %}
        {%- do exact.append(comparable({'sql': values[-1], 'type': 'text', 'collation': 'any'})) %}
    {%- endfor %}
    {%- set insert = 'insert into ' ~ state_table('staging_mart_change') ~ ' (mart_id, changed_at_utc, table_id, place, '
        ~ ['key_1', 'key_2', 'key_3'][:key | length] | join(', ') ~ ')' %}
    {%- set entry = [mart.id, timestamp_literal(mart.changed_at), text_literal(node.name)] | join(', ') %}
    {{ insert }} values ({{ entry }}, 0{% for name in key %}, {{ text_literal(name) }}{% endfor %});
    {{ insert }}
    select {{ entry }}, row_number() over (order by {{ values[0] }}), {{ values | join(', ') }}
    from {{ rows }} as changes
    group by {{ (values + exact) | unique | join(', ') }};
{% endmacro %}


{# The names of the columns by which the rows of a mart or a view are replaced in the lake. Fewer columns only mean more rows for a key. #}
{% macro published_key(node) %}
    {% set listed = node.config.meta.get('publish_by' if is_view(node) else 'replace_by') or [] %}
    {{ return(((listed.split(',') if listed is string else listed) | map('trim') | map('lower') | list)[:3]) }}
{% endmacro %}
