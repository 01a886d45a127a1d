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


{#
    A curated column keeps the spelling that it was made with, so that what reads it goes on working. Returns `column`
    under that name, unless another of `columns` has it.
#}
{% macro spelt_as_curated(type, column, columns) %}
    {% set name = type.spellings.get(column.name | lower, column.name) %}
    {{ return(column if name == column.name or name in columns.values() | map(attribute='name') else dict(column, name=name, sql=quote_name(name))) }}
{% endmacro %}


{#
    The build with the `output` of a model that has these `columns`. mes_columns() spells names as the curated table does.
    On PostgreSQL, where another spelling is another name, a model that spells one by itself is wrapped in a select that renames it.
#}
{% macro with_output(build, columns) %}
    {% if target.type != 'postgres' or not build.type.spellings %}
        {{ return(with_model_sql(dict(build, output=model_output(build.type, columns)), columns, build.model_sql)) }}
    {% endif %}
    {% set renamed, selected = {}, [] %}
    {% for label, column in columns.items() %}
        {% do renamed.update({label: spelt_as_curated(build.type, column, columns)}) %}
        {% do selected.append(column.sql ~ ' as ' ~ renamed[label].sql) %}
    {% endfor %}
    {% set build = dict(build, output=model_output(build.type, renamed), renames=selected | join(', ') if renamed != columns else none) %}
    {{ return(with_model_sql(build, renamed, with_renames(build, build.model_sql))) }}
{% endmacro %}


{% macro with_model_sql(build, columns, model_sql) %}
    {% set given = columns.values() | list %}
    {{ return(dict(build, model_columns=given, unerased_sql=model_sql, model_sql=without_erased(build.type, given, model_sql))) }}
{% endmacro %}


{% macro with_renames(build, model_sql) %}
    {{ return(with_model(model_sql, 'select ' ~ build.renames ~ ' from curator_model') if build.renames else model_sql) }}
{% endmacro %}
