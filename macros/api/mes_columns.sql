{# The columns are read from the database, because sites differ. #}
{% macro mes_columns(alias=none, except=[]) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('mes_columns', alias, except)) }}{% endif %}
    {% set build = this_build() %}
    {% set type = build.type if build else none %}
    {% set columns = type.source_columns if build else {} %}
    {% if not columns %}
        {{ return(alias ~ '.*' if alias else '*') }}
    {% endif %}
    {% set left_out = except | map('lower') | list %}
    {% set reserved = reserved_columns() %}
    {% for name in type.key if type.deletes %}{% do reserved.append('deleted_' ~ name | lower) %}{% endfor %}
    {% if type.is_bag %}{% do reserved.append('curator_row_key') %}{% endif %}
    {% set wanted = columns.values() | list %}
    {% set selected = [] %}
    {% for value in storable_values(wanted, alias ~ '.' if alias else '') %}
        {% set column = wanted[loop.index0] %}
        {% if column.name | lower in left_out %}
        {% elif column.name | lower in reserved %}
            {% do selected.append(value ~ ' as ' ~ quote_name('mes_' ~ column.name | lower)) %}
        {% else %}
            {% set name = column.sql if type.spellings.get(column.name | lower, column.name) == column.name else spelt_as_curated(type, column, columns).sql %}
            {% do selected.append(value if value == name else value ~ ' as ' ~ name) %}
        {% endif %}
    {% endfor %}
    {{ return(selected | join(',\n    ')) }}
{% endmacro %}
