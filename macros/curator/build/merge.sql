{# The statements that write the scratch table `changes` to the curated one and its history. None of them removes a row. #}
{% macro merge_statements(build, counts, has_lost) %}
    {% set stamp, statements = timestamp_literal(build.stamp), [] %}
    {% set updated, flagged = total_of(counts, ['update', 'reuse', 'revive']), total_of(counts, deleting_actions(build.type) + ['restore']) %}
    {% set has_verdicts = flagged or total_of(counts, ['purge', 'unlogged']) %}
    {% if updated or flagged %}{% do statements.append(keep_changed_versions(build, stamp, has_lost)) %}{% endif %}
    {% if updated %}{% do statements.append(update_rows(build, stamp)) %}{% endif %}
    {% if total_of(counts, ['insert']) %}{% do statements.append(insert_rows(build, stamp)) %}{% endif %}
    {% if flagged %}{% do statements.append(flag_rows(build, stamp)) %}{% endif %}
    {% if counts.recorded.recent %}{% do statements.append(end_changed_records(build, stamp)) %}{% endif %}
    {% if has_verdicts %}{% do statements.append(index_history(build, 'departures') ~ record_verdicts(build, stamp)) %}{% endif %}
    {{ return(statements) }}
{% endmacro %}


{% macro merge_outcome(build, counts) %}
    {% set outcome = {
        'upserted': total_of(counts, ['insert', 'update', 'reuse', 'revive', 'restore']),
        'deleted': total_of(counts, deleting_actions(build.type)),
        'is_reshaped': build.is_reshaped,
    } %}
    {{ return(dict(outcome, swept=total_of(counts, differing_actions(), ['late'])) if build.window.kind == 'sweep' else outcome) }}
{% endmacro %}


{# A version is marked `possible` where MES may have given its key to another row, so that it is never trimmed. #}
{% macro keep_changed_versions(build, stamp, has_lost=false) %}
    {%- set deleting = deleting_actions(build.type) | join("', '") %}
    {{ keep_versions(
        build.type, stamp,
        'inner join ' ~ scratch('changes') ~ ' as changes on ' ~ is_row_of_change(build)
            ~ " where changes.curator_action in ('update', 'reuse', 'revive', 'restore', '" ~ deleting ~ "')",
        "case when changes.curator_action in ('revive', 'restore', '" ~ deleting ~ "') then 'deleted' "
            ~ 'when changes.curator_departure is not null then changes.curator_departure '
            ~ 'when ' ~ ('1 = 1' if has_lost else is_another_event(build)) ~ " then 'possible' end"
    ) }}
{% endmacro %}


{# In place, so that a column that MES has dropped keeps its last value. #}
{% macro update_rows(build, stamp) %}
    {%- set curated = quote_name(build.type.table.identifier) %}
    update {{ build.type.table }}
    set
        {#- A text key can change its letter case, and still be the same key to a database that ignores case. #}
        {%- for column in build.output.data if column.collation or column not in build.output.key %}
        {{ column.sql }} = changes.{{ column.sql }},
        {%- endfor %}
        {%- if 'is_deleted' in build.type.columns %}
        is_deleted = {{ boolean_literal(false) }}, deleted_at_utc = null, delete_context = null,
        {%- endif %}
        curated_at_utc = {{ stamp }}
    from {{ scratch('changes') }} as changes
    where changes.curator_action in ('update', 'reuse', 'revive')
        {%- for column in build.output.key %}
        and {{ curated }}.{{ column.sql }} = {{ converted_value(column, 'changes.') }}
        {%- endfor %};
{% endmacro %}


{# The flag is set here, since a table that was restored from a plain copy of its rows has no defaults. #}
{% macro insert_rows(build, stamp, rows=none, condition="curator_action = 'insert'") %}
    {%- set columns = build.output.data | join(', ', attribute='sql') %}
    {%- set has_flags = 'is_deleted' in build.type.columns %}
    insert into {{ build.type.table }} ({{ columns }}, curated_at_utc{{ ', is_deleted' if has_flags }})
    select {{ columns }}, {{ stamp }}{{ ', ' ~ boolean_literal(false) if has_flags }}
    from {{ rows or scratch('changes') }} as changes
    where {{ condition }};
{% endmacro %}


{# Only the flags change: a deleted row keeps its values, so a wrong call can be undone. #}
{% macro flag_rows(build, stamp) %}
    {%- set curated = quote_name(build.type.table.identifier) %}
    update {{ build.type.table }}
    set
        is_deleted = case when changes.curator_action = 'restore' then {{ boolean_literal(false) }} else {{ boolean_literal(true) }} end,
        deleted_at_utc = case when changes.curator_action <> 'restore' then changes.deleted_at_utc end,
        delete_context = case when changes.curator_action <> 'restore' then changes.delete_context end,
        curated_at_utc = {{ stamp }}
    from {{ scratch('changes') }} as changes
    where changes.curator_action in ('{{ (deleting_actions(build.type) + ['restore']) | join("', '") }}')
        {%- for column in build.output.key %}
        and {{ curated }}.{{ column.sql }} = changes.{{ build.output.deleted_key[loop.index0].sql }}
        {%- endfor %};
{% endmacro %}
