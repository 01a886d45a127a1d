{# staging_curated_table: which tables have been curated, from which source and by which key. #}

{# The record that a build of `type` would leave. #}
{% macro record_of(type) %}
    {{ return({
        'table_database': other_database(type.table.database),
        'table_schema': type.table.schema,
        'table_name': type.table.identifier,
        'staging_type_id': type.name,
        'mes': place_name(type.settings.mes_database, type.settings.mes_schema),
        'source_table': place_name(type.source.database, type.source.schema) ~ '.' ~ type.source.identifier,
        'key_columns': type.key | map('lower') | sort | join(', '),
    }) }}
{% endmacro %}


{% macro record_columns() %}
    {{ return(['table_database', 'table_schema', 'table_name', 'staging_type_id', 'mes', 'source_table', 'key_columns']) }}
{% endmacro %}


{# Empty for the target's own database, which a restore may give another name. #}
{% macro other_database(database) %}
    {{ return('' if not database or database | lower == target.database | lower else database) }}
{% endmacro %}


{% macro place_name(database, schema) %}
    {{ return([other_database(database), schema] | select | join('.')) }}
{% endmacro %}


{% macro recorded_table(record) %}
    {{ return(api.Relation.create(record.table_database or target.database, record.table_schema, record.table_name, type='table')) }}
{% endmacro %}


{# Letter case does not count: on most databases, names that differ only in case are one table. #}
{% macro table_id(database, schema, name) %}
    {{ return((place_name(database, schema) ~ '.' ~ name) | lower) }}
{% endmacro %}


{# That of a relation or a node. #}
{% macro id_of(table) %}
    {{ return(table_id(table.database, table.schema, table.get('alias') or table.identifier)) }}
{% endmacro %}


{#
    What the state tables in `schema` know: `records` by table_id(), and `unrecorded`, the types that
    have been built and have no record, as in a copy from before there were records.
#}
{% macro read_records(schema=target.schema) %}
    {% set records_table = api.Relation.create(target.database, schema, 'staging_curated_table') %}
    {% set status = api.Relation.create(target.database, schema, 'staging_write_status') %}
    {% set found = read_columns({'records': records_table, 'status': status}, before=session_settings(curator_settings())) %}

    {% set records, unrecorded = {}, [] %}
    {% if found.records %}
        {% for row in query_rows('select ' ~ record_columns() | join(', ') ~ ' from ' ~ records_table) %}
            {% do records.update({table_id(row[0], row[1], row[2]): dict(zip(record_columns(), row))}) %}
        {% endfor %}
    {% endif %}
    {% if 'model_checksum' in found.status %}
        {% set recorded = records.values() | map(attribute='staging_type_id') | list %}
        {% for (name,) in query_rows(
            'select staging_type_id as built_type from ' ~ status
            ~ ' where last_mes_polled_at_utc is not null or curated_through_utc is not null or model_checksum is not null'
        ) if name not in recorded %}
            {% do unrecorded.append(name) %}
        {% endfor %}
    {% endif %}
    {{ return({'schema': schema, 'records': records, 'unrecorded': unrecorded}) }}
{% endmacro %}


{# The condition that finds the row of `record`'s table in staging_curated_table. #}
{% macro is_record_of(record) -%}
    {%- for column in ('table_database', 'table_schema', 'table_name') -%}
        {{ ' and ' if not loop.first }}lower({{ column }}) = lower({{ text_literal(record[column]) }})
    {%- endfor -%}
{%- endmacro %}


{% macro write_record(record) %}
    {%- set table, is_its_row, values = state_table('staging_curated_table'), is_record_of(record), {} %}
    {%- for column in record_columns() %}{% do values.update({column: text_literal(record[column])}) %}{% endfor %}
    update {{ table }}
    set {% for column in (values | list)[3:] %}{{ column }} = {{ values[column] }}{{ ', ' if not loop.last }}{% endfor %}
    where {{ is_its_row }};
    insert into {{ table }} ({{ values | join(', ') }})
    select {{ values.values() | join(', ') }}
    where not exists (select 1 from {{ table }} where {{ is_its_row }});
{% endmacro %}
