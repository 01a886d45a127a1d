{# Replaces those rows of a mart whose keys are stale. #}

{% macro replace_stale_rows(mart) %}
    {% set searches = stale_searches(mart) if mart.key else [] %}
    {% if not searches %}
        {{ return({'rows': 0}) }}
    {% endif %}
    {% set table, stale, fresh = mart.table, scratch('batch'), scratch('changes') %}
    {% set narrowed = narrowed_to(among_stale('\\1', mart.key), at_time(sql, mart.now)) %}
    {% set make_scratch = create_scratch_table(stale, 'select ' ~ mart.key | join(', ') ~ ' from ' ~ table ~ ' where 1 = 0')
        ~ create_scratch_table(fresh, 'select * from ' ~ table ~ ' where 1 = 0') %}
    {% set find %}
        {{ join_by_index() }}
        insert into {{ stale }} select distinct * from ({{ searches | join('\n union all \n') }}) as found;
        {{ index_scratch(stale, mart.key) }}
        {{ insert_query(fresh, narrowed) }}
        {{ announce_changes(mart, fresh) if mart.has_readers }}
    {% endset %}
    {% set replace %}
        {{ identify_rows(table) }}
        delete from {{ table }} where {{ among_stale(quote_name(table.identifier), mart.key) }};
        insert into {{ table }} select * from {{ fresh }};
    {% endset %}
    {% set clean_up = 'drop table ' ~ stale ~ '; drop table ' ~ fresh ~ ';' %}
    {% do write_mart_script(mart, 'It replaces the rows that are stale.', [make_scratch, find, replace, clean_up]) %}
    {% do adapter.execute(make_scratch) %}
    {% set causes = trace_causes(mart, mart.columns) %}
    {% set counts = 'select count(*) as row_count, ' ~ causes.count ~ ' as recorded from ' ~ fresh %}
    {% set rows, recorded = query_rows(find ~ log_changes(mart, fresh) ~ causes.before ~ replace ~ causes.after ~ counts)[0] | map('int') %}
    {% do adapter.execute(clean_up) %}
    {{ return(dict(restated_by(mart, recorded), rows=rows)) }}
{% endmacro %}


{# `sql` with `condition` in the place of each is_stale(). In the condition, \1 stands for the alias. #}
{% macro narrowed_to(condition, sql) %}
    {{ return(modules.re.sub('1 = 1 /\\* is_stale\\((\\w+)\\) \\*/', condition, sql)) }}
{% endmacro %}


{% macro among_stale(alias, key) -%}
    exists (
        select 1 from {{ scratch('batch') }} as stale
        where {% for column in key %}{{ ' and ' if not loop.first }}stale.{{ column }} = {{ alias }}.{{ column }}{% endfor %}
    )
{%- endmacro %}


{#
    Which keys of a mart are stale. `changes` is a subquery: a type's rows that were written since
    the mart last read it, deleted ones too, or the shifts or keys in which another mart has changed.

    By default the stale keys are those of `changes`. Where a change reaches further, the mart has a
    macro <mart>__stale_after_<input>, whose query gives them.
#}
{% macro stale_searches(mart) %}
    {% set searches = [] %}
    {% for input in mart.inputs if input.has_changes %}
        {% if input.kind == 'type' %}
            {% set changes = changed_numbers(mart, input) if numbers_read(input) else changed_rows(input) %}
        {% else %}
            {% set way = followed_by(model, input.name, input.columns) %}
            {% set changes = changed_shifts(mart, input) if way == 'shifts' else changed_keys(mart, input, way) %}
        {% endif %}
        {% set search = stale_search(model.name, input.name) %}
        {% do searches.append(search(changes) if search else 'select ' ~ mart.key | join(', ') ~ ' from ' ~ changes ~ ' as changes') %}
    {% endfor %}
    {% if mart.meta.get('follows_clock') %}
        {% do searches.append(open_shifts(timestamp_literal([mart.built_at, mart.now] | min))) %}
    {% endif %}
    {{ return(searches) }}
{% endmacro %}


{#
    A type's row does not tell what its columns held before, so only its own key finds the rows that
    it used to be in. And a column such as row_id that several inputs have can mean another thing in each.
#}
{% macro knows_stale_keys(mart, input) %}
    {% set key = mart.key | map('lower') | list %}
    {% if not key or (input.kind == 'mart' and not followed_by(model, input.name, input.columns)) %}
        {{ return(false) }}
    {% elif stale_search(model.name, input.name) %}
        {{ return(true) }}
    {% elif input.kind == 'type' and key | reject('in', describe_type(input.node, curator_settings()).key | map('lower') | list) | list %}
        {{ return(false) }}
    {% endif %}
    {% for other in mart.inputs if other.name != input.name and not stale_search(model.name, other.name) %}
        {% if not is_shift_key(key) and not key | reject('in', other.columns) | list %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{# With the rows that live() has begun or ceased to give because of a record. #}
{% macro changed_rows(input) -%}
    {%- set since = timestamp_literal(input.since) if input.since else none -%}
    {%- set history = input_history(input.name) if input.has_notes and since else none -%}
    (
        select * from {{ input.table }}{{ ' where curated_at_utc > ' ~ since if since }}
        {%- if history and not history.has_deletes %}
        union all
        select curated.* from {{ history.departures }} as noted
        inner join {{ input.table }} as curated on curated.curated_at_utc <= {{ since }} and {{ same_key(history, 'curated', 'noted') }}
        where {{ stops_counting('noted.departure') }} and (noted.recorded_at_utc > {{ since }} or noted.ended_at_utc > {{ since }})
        {%- endif %}
        {%- if history and history.has_lives %}
        union all
        {{ earlier_lives(history, condition='(noted.recorded_at_utc > ' ~ since ~ ' or noted.ended_at_utc > ' ~ since ~ ')') }}
        {%- endif %}
    )
{%- endmacro %}


{# For a macro <mart>__stale_after_<input>: the newest curated_at_utc of that type which the mart has read, or null. #}
{% macro read_through(input_name) -%}
    (select read_through_utc from {{ state_table('staging_mart_status') }} where mart_id = {{ text_literal(model.name) }} and input_id = {{ text_literal(input_name) }})
{%- endmacro %}


{% macro changed_keys(mart, input, name) -%}
    (
        select key_value as {{ input.columns[name].sql }} from {{ state_table('staging_mart_stale_key') }}
        where mart_id = {{ mart.id }} and input_id = {{ text_literal(input.name) }}
    )
{%- endmacro %}


{# The cast back matters on SQL Server, where a datetime does not equal the datetime2 made from it. #}
{% macro changed_shifts(mart, input) -%}
    (
        select ent_id, cast(shift_start_utc as {{ input.columns.shift_start_utc.type }}) as shift_start_utc
        from {{ state_table('staging_mart_backlog') }}
        where mart_id = {{ mart.id }} and input_id = {{ text_literal(input.name) }}
    )
{%- endmacro %}
