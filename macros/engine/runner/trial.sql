{# What a service asks of an edited project before it takes it up. Nothing here writes. #}

{% macro try_guards() %}
    {% set copy = read_records() %}
    {% do refuse_any(overwrite_problems(copy) + source_change_problems(copy)) %}
    {% do answer_runner(none) %}
{% endmacro %}


{#
    Has the database check each of `models`, a list of [id, compiled SQL], and reads no row. Each gets an answer, until one fails.
    `shape` changes when its readers would see other columns, and `is_built` says that its table has them all.
#}
{% macro try_models(models) %}
    {% set settings = curator_settings() %}
    {% for id, sql in models %}
        {% set node = graph.nodes[id] %}
        {% set table = read_columns({'table': node_relation(node)}, before=session_settings(settings)).table %}
        {% set columns = tried_columns(sql) %}
        {% set stored = model_output(describe_type(node, settings), columns).data if columns and is_type(node) else columns.values() %}
        {% set missing = stored | map(attribute='name') | map('lower') | reject('in', table) | list %}
        {% set shape = [] %}
        {% for name, column in columns.items() %}{% do shape.append([name, column.type or node.checksum.checksum]) %}{% endfor %}
        {% do answer_runner({'shape': shape, 'is_built': columns | length > 0 and not missing}) %}
    {% endfor %}
{% endmacro %}


{# SQL Server has no temporary view to give the data types. There, a model that with_model() cannot take gives no columns. #}
{% macro tried_columns(sql) %}
    {% set columns = {} %}
    {% if target.type != 'sqlserver' %}
        {% set view = scratch('model') %}
        {% do columns.update(read_columns({'model': view}, before=create_scratch_view(view, sql)).model) %}
        {% do adapter.execute('select * from ' ~ view ~ ' where 1 = 0; drop view ' ~ view) %}
    {% elif can_name_model(sql) %}
        {% for name in adapter.execute(with_model(sql, 'select * from curator_model where 1 = 0'), fetch=true)[1].column_names %}
            {% do columns.update({name | lower: {'name': name, 'sql': quote_name(name), 'type': none}}) %}
        {% endfor %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}
