{#
    dbt inserts a seed's rows, and by default Trino allows no insert into a Delta table in a folder or on
    S3. So the table is created with its rows. They go in batches, since a statement's length is limited.
#}
{% macro trino__load_csv_rows(model, agate_table) %}
    {% set columns = adapter.get_columns_in_relation(this) if agate_table.rows else [] %}
    {% set batches = [] %}
    {% for rows in agate_table.rows | batch(3000) %}
        {% do batches.append(make_temp_relation(this, '__batch_' ~ loop.index)) %}
        {% do run_query('drop table if exists ' ~ batches[-1]) %}
        {% call statement() %}
            create table {{ batches[-1] }} as
            select
                {% for column in columns %}
                    cast(c{{ loop.index }} as {{ column.data_type }}) as {{ column.quoted }}{{ ',' if not loop.last }}
                {% endfor %}
            from (
                values {{ text_rows(rows) }}
            ) as typed ({% for _ in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
        {% endcall %}
    {% endfor %}
    {% if batches %}
        {% do run_query('drop table ' ~ this) %}
        {% do run_query('create table ' ~ this ~ ' as select * from ' ~ batches | join(' union all select * from ')) %}
    {% endif %}
    {% for batch in batches %}
        {% do run_query('drop table ' ~ batch) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{% macro text_rows(rows) %}
    {% set tuples = [] %}
    {% for row in rows %}
        {% set values = [] %}
        {% for value in row %}
            {% do values.append('null' if value is none else "'" ~ value | string | replace("'", "''") ~ "'") %}
        {% endfor %}
        {% do tuples.append('(' ~ values | join(', ') ~ ')') %}
    {% endfor %}
    {{ return(tuples | join(', ')) }}
{% endmacro %}
