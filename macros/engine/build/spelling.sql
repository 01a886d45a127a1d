{# A key, or the name of a column, can change its letter case and still be the same one. #}

{# Those of the `columns` in which two values can be equal and yet differ, as l7 and L7 do where letter case is ignored. #}
{% macro respellable(columns) %}
    {% set found = [] %}
    {% for column in columns
        if type_capacity(column.type).kind not in ('exact', 'float', 'time', 'uuid', 'uniqueidentifier') and column.name != 'curator_row_key' %}
        {% do found.append(column) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Apart from update_rows(), so that a usual update leaves the key's index alone. #}
{% macro respell_keys(build) %}
    {%- set curated, columns = quote_name(build.type.table.identifier), respellable(build.output.key) %}
    {%- if columns %}
    update {{ build.type.table }}
    set {% for column in columns %}{{ column.sql }} = changes.{{ column.sql }}{{ ', ' if not loop.last }}{% endfor %}
    from {{ scratch('changes') }} as changes
    where changes.curator_action in ('update', 'reuse', 'revive') and {{ is_row_of_change(build, curated) }}
        and {{ rows_differ('changes', curated, columns) }};
    {%- endif %}
{% endmacro %}
