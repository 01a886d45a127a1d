{#
    A mart would count a missing value or a missing row as nothing. So it fails, and keeps its last rows,
    while a type's table is gone, still loading or older than its last build, or while it reads a column that is
    retired or unfilled. build/gaps.sql explains those.
#}

{#
    `types` is for a caller that has read them already: for each type that the model reads, its row of
    staging_write_status with input_status_columns(), and its table's `newest_utc` and `has_table`.
#}
{% macro refuse_faulty_inputs(types=none) %}
    {% set allowed = model.config.meta.get('reads_retired_columns') or [] %}
    {% set allowed = (allowed.split(',') if allowed is string else allowed) | map('trim') | map('lower') | list %}
    {% for name, row in (read_input_statuses() if types is none else types).items() %}
        {% set reads = 'The mart ' ~ model.name ~ ' reads ' ~ name %}
        {% if row.load_progress %}
            {% do refuse(reads ~ ', which is ' ~ load_in_words(fromjson(row.load_progress)) ~ ', so it keeps its last rows. `curator run` goes on with the load.') %}
        {% elif row.polled_at_utc and not row.has_table %}
            {% do refuse(reads ~ ', whose curated table is gone, so it keeps its last rows. Restore that table: `curator doctor` says more.') %}
        {% elif row.polled_at_utc and lacks_last_write(row.last_written_at_utc, row.newest_utc) %}
            {% do refuse(
                reads ~ ', whose curated table has been emptied or restored, so it keeps its last rows until that type has caught up. '
                ~ '`curator verify --repair --select ' ~ name ~ '` does that now.'
            ) %}
        {% endif %}
        {% set retired = fromjson(row.retired_columns or '[]') %}
        {% for column in retired if column not in allowed and reads_column(column) %}
            {% do refuse(
                reads ~ '.' ~ column ~ ', which MES or the model no longer gives, so new rows have no value in it. '
                ~ 'If MES has renamed it, select the new column as ' ~ column ~ ' too in ' ~ name ~ '.sql. '
                ~ 'If it is gone for good, list it under meta.reads_retired_columns of the mart.'
            ) %}
        {% endfor %}
        {% for column in suspect_columns(fromjson(row.unfilled_columns or '{}'), retired) if column not in allowed and reads_column(column) %}
            {% do refuse(reads ~ '.' ~ column ~ ', which some rows have no value in yet. ' ~ filling_advice(name, column)) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro input_status_columns(alias) -%}
    {{ alias }}.retired_columns, {{ alias }}.unfilled_columns, {{ alias }}.load_progress, {{ alias }}.last_written_at_utc, {{ alias }}.last_mes_polled_at_utc as polled_at_utc
{%- endmacro %}


{% macro read_input_statuses() %}
    {% set tables, nodes = {}, input_nodes() %}
    {# An ephemeral model's SQL is part of this one's. The loop goes on to the nodes that it appends. #}
    {% for node in nodes %}
        {% if is_type(node) %}
            {% do tables.update({node.name: input_relation(node)}) %}
        {% elif node.config.get('materialized') == 'ephemeral' %}
            {% do nodes.extend(input_nodes(node)) %}
        {% endif %}
    {% endfor %}
    {% set statuses = {} %}
    {% if tables and is_mart_model() %}
        {% set found = read_columns(tables) %}
        {% set sql %}
            {%- for name, table in tables.items() %}
            {{ 'union all' if not loop.first }}
            select
                staging_type_id, {{ input_status_columns('types') }},
                {{ newest_write(table) if found[name] else typed_null('timestamp', {}) }} as newest_utc
            from {{ write_status_of(named_input(name)) }} as types where staging_type_id = {{ text_literal(name) }}
            {%- endfor %}
        {% endset %}
        {% for row in query_rows(sql) %}
            {% do statuses.update({row[0]: dict(row.items(), has_table=found[row[0]] | length > 0)}) %}
        {% endfor %}
    {% endif %}
    {{ return(statuses) }}
{% endmacro %}


{# Whether the model names the column, or gives it through a *. The list that live() selects does not count. #}
{% macro reads_column(column) %}
    {% set own_sql = modules.re.sub('(?s)/\\* live \\*/.*?/\\* end of live \\*/', '', compiled_code) %}
    {{ return(mentions(own_sql, column) or (selects_star(own_sql) and column in get_columns_in_query(compiled_code) | map('lower'))) }}
{% endmacro %}
