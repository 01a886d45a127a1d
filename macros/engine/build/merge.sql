{# The statements that write MES's rows of the scratch table `changes` to the curated one. None of them removes a row. #}
{% macro merge_statements(build, counts) %}
    {% set stamp, statements = timestamp_literal(build.stamp), [] %}
    {% if total_of(counts, ['update', 'reuse', 'revive']) %}
        {% do statements.append(keep_changed_versions(build, stamp) ~ update_rows(build, stamp) ~ respell_keys(build)) %}
    {% endif %}
    {% if total_of(counts, ['fill']) %}{% do statements.append(fill_rows(build)) %}{% endif %}
    {% if total_of(counts, ['insert']) %}{% do statements.append(insert_rows(build, stamp)) %}{% endif %}
    {% if total_of(counts, ['recorded']) %}{% do statements.append(end_changed_records(build, stamp)) %}{% endif %}
    {{ return(statements) }}
{% endmacro %}


{# A version that has a curator_departure is never trimmed. #}
{% macro keep_changed_versions(build, stamp) %}
    {{ keep_versions(
        build.type, stamp,
        'inner join ' ~ scratch('changes') ~ ' as changes on ' ~ is_row_of_change(build) ~ " where changes.curator_action in ('update', 'reuse', 'revive')",
        'case when ' ~ is_marked_deleted(build.type) ~ " then 'deleted' when changes.curator_departure <> 'logged' then changes.curator_departure "
            ~ "when changes.curator_departure = 'logged' or " ~ may_be_reused(build) ~ " then 'possible' end"
    ) }}
{% endmacro %}


{% macro update_rows(build, stamp) %}
    {%- set curated = quote_name(build.type.table.identifier) %}
    update {{ build.type.table }}
    set
        {%- for column in build.output.data if column not in build.output.key %}
        {{ column.sql }} = changes.{{ column.sql }},
        {%- endfor %}
        {{- clear_retired_columns(build) }}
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
