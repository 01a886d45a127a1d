{#
    The columns in which some curated rows lack their value, as staging_write_status lists them.

    retired    The model no longer gives it, as after a rename in MES. New rows have null in it.
    unfilled   It was added to a table that had rows, or is given again after it was retired. The backfill
               fills it, but in the rows that MES has purged only where audit/kept_rows.sql can.
#}

{# Their names are in lower case. #}
{% macro retired_columns(build) %}
    {{ return(build.type.columns | reject('in', build.output.data | map(attribute='name') | map('lower') | list + curator_columns()) | list) }}
{% endmacro %}


{# {name: whether it has been retired}, as this build leaves them. #}
{% macro unfilled_columns(build) %}
    {% set before, was_retired, unfilled = build.status.unfilled, build.status.retired, {} %}
    {% for column in build.output.data if build.type.columns %}
        {% set name = column.name | lower %}
        {% if (name in before or name in was_retired or column.name in build.added) and (not has_read_all(build, name) or lacks_values(build, column)) %}
            {% do unfilled.update({name: name in was_retired or before.get(name, false)}) %}
        {% endif %}
    {% endfor %}
    {{ return(unfilled) }}
{% endmacro %}


{# Whether this build ends a read of all of MES that gave the column `name`. #}
{% macro has_read_all(build, name) %}
    {% if build.window.kind == 'audit' %}
        {{ return(build.load.stage == 'kept' and not build.load.end and name in build.load.filling) }}
    {% elif build.load and build.window.part != 'closing' %}
        {{ return(false) }}
    {% endif %}
    {{ return(build.window.reads_all or (build.load and not build.load.since and name in build.status.unfilled)) }}
{% endmacro %}


{# Whether a live row has null in `column`, and is one that the model, reading all of MES, does not give. #}
{% macro lacks_values(build, column) %}
    {% set sql %}
        select case when exists (
            select 1 from {{ build.type.table }} as curated
            where curated.{{ column.sql }} is null {{ 'and curated.is_deleted = ' ~ boolean_literal(false) if 'is_deleted' in build.type.columns }}
                and not {% if build.window.kind == 'audit' %}{{ has_no_record(build.type) }}{% else %}exists (
                    select 1 from {{ scratch('model') if build.window.reads_all else 'curator_model' }} as batch
                    where {{ is_row_of_model(build, 'batch') }}
                ){% endif %}
        ) then 1 else 0 end as lacks_values
    {% endset %}
    {{ return(query_rows(sql if build.window.reads_all else with_model(model_over_all_of_mes(build), sql))[0][0] == 1) }}
{% endmacro %}


{# The unfilled columns whose values may be in another column. One that is simply new in MES has none to lose. #}
{% macro suspect_columns(unfilled, retired) %}
    {{ return(unfilled | list if retired else unfilled.items() | selectattr(1) | map(attribute=0) | list) }}
{% endmacro %}


{% macro filling_advice(type_name, column) %}
    {{ return(
        'The backfill fills the rows that MES has, and `curator status` shows when it has ended. '
        ~ 'If purged rows have the value under another name, run `curator fill ' ~ type_name ~ ' ' ~ column ~ ' --from THAT_NAME`. '
        ~ 'If they had no value, run `curator fill ' ~ type_name ~ ' ' ~ column ~ ' --leave-null`.'
    ) }}
{% endmacro %}


{#
    Assignments for update_rows(). An edited row's value in a retired column would be stale, so only its version keeps that.
    A row that a backfill rewrites has not been edited, unless it has a new stamp.
#}
{% macro clear_retired_columns(build) %}
    {%- set type, retired = build.type, retired_columns(build) %}
    {%- if not retired %}{{ return('') }}{% endif %}
    {%- set table, stamp = quote_name(type.table.identifier), output_column(build, type.change_column) %}
    {%- set is_backfill = stamp and (has_new_model(build) or (build.status.audit and build.status.audit.is_backfill)) %}
    {%- set computed = computed_columns(type.table) %}
    {%- for name in retired if name not in computed and type.columns[name].is_nullable %}
        {%- set column = type.columns[name].sql %}
        {{ column }} = {% if is_backfill %}case when {{ table }}.{{ stamp.sql }} = changes.{{ stamp.sql }} then {{ table }}.{{ column }} end{% else %}null{% endif %},
    {%- endfor %}
{% endmacro %}
