{#
    `curator fill`. Where `column` is null, gives it the value of the retired column `old`, in the curated table and
    its versions. Without `old`, the nulls are right as they are. The values only move, so no version is written.
#}
{% macro fill_column(type_name, column, old=none) %}
    {% set type, status = locked_type(type_name) %}
    {% set problem = fill_problem(type, status, column, old) %}
    {% set statements, counts = [], {} %}
    {% for label, table, columns in (('rows', type.table, type.columns), ('versions', type.versions, type.version_columns)) %}
        {% if old and not problem and old in columns and column in columns %}
            {% set source, wanted = columns[old], columns[column] %}
            {% set value = source.sql if source.type == wanted.type else 'cast(' ~ source.sql ~ ' as ' ~ wanted.type ~ ')' %}
            {% set is_lacking = wanted.sql ~ ' is null and ' ~ source.sql ~ ' is not null' %}
            {% set fits = is_lacking ~ ('' if source.type == wanted.type else ' and cast(' ~ value ~ ' as ' ~ source.type ~ ') = ' ~ source.sql) %}
            {% do counts.update({label: count_rows(table ~ ' where ' ~ fits), label ~ ' lacking': count_rows(table ~ ' where ' ~ is_lacking)}) %}
            {% do statements.append('update ' ~ table ~ ' set ' ~ wanted.sql ~ ' = ' ~ value ~ ' where ' ~ fits ~ ';') %}
        {% endif %}
    {% endfor %}
    {% set rows, versions = counts.get('rows', 0), counts.get('versions', 0) %}
    {% set unfit = counts.get('rows lacking', 0) - rows %}
    {% set is_filled = not old or (rows > 0 and not unfit) %}
    {% set unfilled = dict(status.unfilled.items() | rejectattr(0, 'eq', column if is_filled else none)) %}
    {% if not problem %}
        {% do adapter.execute((statements + [
            update_status(type.name, [
                'unfilled_columns = ' ~ (text_literal(tojson(unfilled)) if unfilled else 'null'),
                rows and 'last_filled_at_utc = ' ~ timestamp_literal(status.now),
            ]),
            'update ' ~ state_table('staging_mart_status') ~ ' set signature = null where input_id = ' ~ text_literal(type.name) ~ ';',
        ]) | join('\n')) %}
    {% endif %}
    {% do adapter.commit() %}
    {% do answer_runner({'problem': problem, 'rows': rows, 'versions': versions, 'unfit': unfit, 'is_unfilled': column in unfilled}) %}
{% endmacro %}


{# Only a retired column is copied from, since a mistyped name would put wrong values in rows that MES has purged. #}
{% macro fill_problem(type, status, column, old) %}
    {% set given = type.columns | reject('in', status.retired + curator_columns()) | list %}
    {% if not type.columns %}
        {{ return(type.name ~ ' has no curated table.') }}
    {% elif column not in given %}
        {{ return('The last build of ' ~ type.name ~ " gave no column '" ~ column ~ "'. It gave: " ~ given | join(', ') ~ '.') }}
    {% elif old and old not in status.retired %}
        {{ return(
            "--from takes a curated column that the model no longer gives, and '" ~ old ~ "' is none. At its last build, "
            ~ type.name ~ ' had these: ' ~ (status.retired | join(', ') or 'none') ~ '.'
        ) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
