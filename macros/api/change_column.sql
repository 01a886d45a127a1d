{#
    A row with no stamp could have changed at any time, so it is in every window. That form cannot
    use an index, and is chosen only while such a row exists.
#}
{% macro change_column(alias=none) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('change_column', alias)) }}{% endif %}
    {% set build = this_build() %}
    {% if not build %}
        {{ return('last_edit_at') }}
    {% endif %}
    {% set type = build.type %}
    {% if not type.change_column %}
        {% do refuse('The model ' ~ type.name ~ ' calls change_column(), and its meta.change_column is false. '
            ~ 'Take the `where` out of the model, or name the column.') %}
    {% endif %}
    {% set column = type.source_columns.get(type.change_column | lower) %}
    {% set name = (alias ~ '.' if alias else '') ~ (column.sql if column else quote_name(type.change_column)) %}
    {% if column and column.is_nullable and query_rows(
        'select case when exists (select 1 from ' ~ type.source ~ ' where ' ~ column.sql ~ ' is null) then 1 else 0 end as found'
    )[0][0] == 1 %}
        {{ return('coalesce(' ~ name ~ ', ' ~ timestamp_literal(stamp_range(type)[1]) ~ ')') }}
    {% endif %}
    {{ return(name) }}
{% endmacro %}
