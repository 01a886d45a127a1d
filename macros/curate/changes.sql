{#
    Runs the model into a scratch table, and keeps the rows that differ from the curated table,
    each with its action:

        insert, update   a row of MES that is new, or has other values
        revive           a row of MES that is marked deleted
        delete, restore  a verdict that the flag does not match
        unlogged         a delete that only verify knows of

    curator_is_late is 1 when a cycle with the usual lookback would not have seen the change.
    A report writes nothing, so it reads the model once, with no copy, and keeps only keys: those
    that differ, and those that repeat.
    Returns {action: [count in the usual window, count outside it]}.
#}
{% macro find_changes(type) %}
    {% set output, window = type.output, type.window %}
    {% set is_report = runner_request().get('verify') == 'report' %}
    {% set key = output.key | map(attribute='sql') | list %}
    {% set has_flags = 'is_deleted' in type.columns %}
    {% set was_deleted = 'curated.is_deleted = ' ~ boolean_literal(true) if has_flags else '1 = 0' %}
    {% set is_missing = 'batch.delete_context = ' ~ text_literal(missing_context()) %}
    {% set compared, stamp = [], [] %}
    {% for column in output.data if column.name | lower in type.columns %}
        {% do compared.append(column) %}
        {% if column.name | lower == type.change_column | lower %}{% do stamp.append(column.sql) %}{% endif %}
    {% endfor %}
    {% set has_other_values = rows_differ('batch', 'curated', compared) %}

    {% set changes %}
        select * from (
            select
                {%- if is_report %}
                {% for column in output.key + output.deleted_key %}batch.{{ column.sql }}, {% endfor %}
                count(*) over (partition by batch.{{ key | join(', batch.') }}) as curator_copies,
                {%- else %}
                batch.*,
                {%- endif %}
                case
                    {%- if type.deletes %}
                    when not {{ output.is_upsert }} then case
                        when cast(batch.is_deleted as int) = 0 then case when {{ was_deleted }} then 'restore' end
                        when {{ was_deleted }} then null
                        {%- if type.deletes == 'log' %}
                        when {{ is_missing }} then 'unlogged'
                        {%- endif %}
                        else 'delete'
                    end
                    {%- endif %}
                    when curated.{{ output.key[0].sql }} is null then 'insert'
                    when {{ was_deleted }} then 'revive'
                    when {{ has_other_values }} then 'update'
                end as curator_action,
                case
                    {#- Verify takes no lock, so a cycle may have written the row since. #}
                    when curated.curated_at_utc > {{ timestamp_literal(window.through or window.now) }} then 0
                    {%- if type.deletes == 'log' %}
                    when {{ is_missing }} and not {{ output.is_upsert }} then 1
                    {%- endif %}
                    {%- if type.deletes %}
                    when batch.deleted_at_utc >= {{ timestamp_literal(window.usual) }}
                        {{ 'and ' ~ next_cycle_judges(type, was_deleted, has_other_values) if runner_request().get('verify') }} then 0
                    when not {{ output.is_upsert }} then 1
                    {%- endif %}
                    when {{ 'batch.' ~ stamp[0] ~ ' < ' ~ timestamp_literal(window.usual_local) if stamp else '1 = 1' }} then 1
                    else 0
                end as curator_is_late
            from {{ scratch('model' if is_report else 'batch') }} as batch
            left join {{ type.table }} as curated on
                {%- for column in output.key %}
                {{ 'and ' if not loop.first }}curated.{{ column.sql }} =
                    {{ 'coalesce(batch.' ~ column.sql ~ ', batch.' ~ output.deleted_key[loop.index0].sql ~ ')' if type.deletes else 'batch.' ~ column.sql }}
                {%- endfor %}
        ) as compared
        where curator_action is not null{{ ' or curator_copies > 1' if is_report }}
    {% endset %}

    {% set sql %}
        {{ make_room_for_all_rows() if window.is_full }}
        {%- if not is_report %}
        {{ create_scratch_table(scratch('batch'), 'select * from ' ~ scratch('model')) }}
        {{ prefer_key_lookups(type.table, scratch('batch')) }}
        {%- endif %}
        {{ create_scratch_table(scratch('changes'), changes) }}
        select curator_action, curator_is_late, count(*) as row_count
        from {{ scratch('changes') }}
        where curator_action is not null
        group by curator_action, curator_is_late
        union all
        select 'bad key', 0, count(*) from ({{ invalid_keys(scratch('changes' if is_report else 'batch'), key, output.is_upsert) }}) as bad
    {% endset %}

    {% set counts = {} %}
    {% for action in ('insert', 'update', 'revive', 'delete', 'restore', 'unlogged', 'bad key') %}
        {% do counts.update({action: [0, 0]}) %}
    {% endfor %}
    {% for action, is_late, count in query_rows(sql) %}
        {% set held = counts[action] %}
        {% do counts.update({action: [held[0], count | int] if is_late == 1 else [count | int, held[1]]}) %}
    {% endfor %}
    {% set bad_keys = counts.pop('bad key')[0] %}
    {% if bad_keys %}
        {% do refuse(
            'The model ' ~ type.name ~ ' gives ' ~ counted(bad_keys, 'key', 'keys') ~ ' (' ~ type.key | join(', ')
            ~ ') that ' ~ ('is' if bad_keys == 1 else 'are') ~ ' null or repeated, so nothing was written. Correct unique_key in its YAML, or the join that repeats rows.'
        ) %}
    {% endif %}
    {{ return(counts) }}
{% endmacro %}


{% macro invalid_keys(relation, key, condition='1 = 1') %}
    select {{ key | join(', ') }}
    from {{ relation }} as batch
    where {{ condition }}
    group by {{ key | join(', ') }}
    having count(*) > 1{% for column in key %} or {{ column }} is null{% endfor %}
{% endmacro %}
