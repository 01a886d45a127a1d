{#
    What every writer does first: refuse a project that would build over a curated table, then bring
    the state tables and the curated tables up to this release.
    Returns why the source may not be read, if it may not: the caller refuses, or accepts it.
#}
{% macro open_copy() %}
    {% set copy = read_records() %}
    {% do refuse_any(overwrite_problems(copy)) %}
    {% do create_state() %}
    {% do refuse_any(restore_problems()) %}

    {% set problems = source_change_problems(copy) %}
    {% set adopted = [] if problems else adopted_records(copy) %}
    {% set statements = release_statements(copy) %}
    {% for record in adopted %}{% do statements.append(write_record(record)) %}{% endfor %}
    {% if statements %}
        {% do begin_with(lock_state() ~ statements | join('\n')) %}
        {% do adapter.commit() %}
    {% endif %}

    {% set tables = [] %}
    {% for record in copy.records.values() | list + adopted %}{% do tables.append(recorded_table(record)) %}{% endfor %}
    {% do upgrade_tables(tables) %}
    {{ return(problems) }}
{% endmacro %}


{# Why a run would be refused, or a curated table could lose a column, for a check that writes nothing. #}
{% macro copy_problems() %}
    {% set copy = read_records() %}
    {% set tables, problems = {}, overwrite_problems(copy) + source_change_problems(copy) + other_source_problems() %}
    {% for record in copy.records.values() %}{% do tables.update({'table' ~ loop.index: recorded_table(record)}) %}{% endfor %}
    {% for label, columns in (read_columns(tables) if tables else {}).items() %}
        {% for column in columns.values() if column.is_converted %}
            {% do problems.append(
                'The column ' ~ column.name ~ ' of ' ~ tables[label] ~ ' has a type that MES defines, and would be dropped with it. '
                ~ 'The curator could not change that. As the owner of the table and its views, alter the column to the type ' ~ column.type ~ '.'
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
