{#
    A copy has one source. Another MES has other rows under the same keys, and they would overwrite
    ours. So would MES's own rows under another key.
#}

{% macro accept_source_advice() %}
    {{ return('If the change is meant, run `curator run --accept-source` once (plain dbt: `dbt run-operation accept_source`).') }}
{% endmacro %}


{% macro is_same_name(one, other) %}
    {{ return(one == other if target.type == 'postgres' else one | lower == other | lower) }}
{% endmacro %}


{# Why the table of `record` may not be written as the record `wanted` says, or none. #}
{% macro source_change(record, wanted) %}
    {% if not is_same_name(record.mes, wanted.mes) %}
        {{ return(
            "This copy was made from the MES in '" ~ record.mes ~ "', and the vars mes_database and mes_schema now name '" ~ wanted.mes
            ~ "'. Its rows would overwrite ours, so nothing was written. " ~ accept_source_advice()
        ) }}
    {% elif not is_same_name(record.source_table, wanted.source_table) %}
        {{ return(
            'The curated table ' ~ record.table_name ~ " was made from '" ~ record.source_table ~ "', and " ~ wanted.staging_type_id ~ " now reads '"
            ~ wanted.source_table ~ "'. Its rows would overwrite ours, so nothing was written. " ~ accept_source_advice()
        ) }}
    {% elif record.key_columns.split(', ') | reject('in', wanted.key_columns.split(', ')) | list %}
        {# A key that only gains columns tells apart all the rows that it did. #}
        {{ return(
            'The curated table ' ~ record.table_name ~ ' has the key (' ~ record.key_columns ~ '), and the unique_key of ' ~ wanted.staging_type_id ~ ' is now ('
            ~ wanted.key_columns ~ '). One row could overwrite another, so nothing was written. ' ~ accept_source_advice()
        ) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# Each record that the project no longer agrees with: its `message`, the `wanted` record, and its `type` if it has one. #}
{% macro source_changes(copy) %}
    {% set settings = curator_settings() %}
    {% set types, changes = {}, [] %}
    {% for node in type_nodes() %}
        {% do types.update({table_id(node.database, node.schema, node.alias): describe_type(node, settings)}) %}
    {% endfor %}
    {% for id, record in copy.records.items() %}
        {% set wanted = record_of(types[id]) if id in types else dict(record, mes=place_name(settings.mes_database, settings.mes_schema)) %}
        {% set message = source_change(record, wanted) %}
        {% if message %}
            {% do changes.append({'message': message, 'wanted': wanted, 'type': types.get(id)}) %}
        {% endif %}
    {% endfor %}
    {{ return(changes) }}
{% endmacro %}


{% macro source_change_problems(copy) %}
    {{ return(source_changes(copy) | map(attribute='message') | unique | list) }}
{% endmacro %}


{# An operation. Records the project's source as the copy's. Each type that it concerns then reads all of it. #}
{% macro accept_source() %}
    {% do check_project() %}
    {% do create_state() %}
    {% do begin_with(session_settings(curator_settings()) ~ lock_state()) %}
    {% set changes = source_changes(read_records()) %}
    {% set types = changes | map(attribute='type') | select | list %}
    {% set readable, statements = [], [] %}
    {% for type in types %}
        {% set found = read_columns({'source': type.source, 'table': type.table}) %}
        {% if found.source %}{% do readable.append(type) %}{% endif %}
        {% if found.table %}{% do check_key_fits(type, found.table) %}{% endif %}
        {% do statements.append(
            'update ' ~ state_table('staging_write_status') ~ ' set curated_through_utc = null where staging_type_id = ' ~ text_literal(type.name) ~ ';'
        ) %}
    {% endfor %}
    {% if types and not readable %}
        {% do refuse('The source was not accepted: ' ~ types[0].source
            ~ ' is missing, or this login may not read it. Check the vars mes_database and mes_schema.') %}
    {% endif %}
    {% for change in changes %}{% do statements.append(write_record(change.wanted)) %}{% endfor %}
    {% if statements %}{% do adapter.execute(statements | join('\n')) %}{% endif %}
    {% do adapter.commit() %}
    {% do log('The source is accepted.' if changes else 'The source has not changed.', info=not runner_request().by_runner) %}
    {% do answer_runner(types | map(attribute='name') | list) %}
{% endmacro %}


{% macro check_key_fits(type, columns) %}
    {% set key = [] %}
    {% for name in type.key | map('lower') if name in columns %}{% do key.append(columns[name].sql) %}{% endfor %}
    {% if key | length < type.key | length or query_rows('select count(*) as row_count from (' ~ invalid_keys(type.table, key) ~ ') as bad')[0][0] %}
        {% do refuse(
            'The source was not accepted: the key (' ~ type.key | join(', ') ~ ') is missing, null or repeated in ' ~ type.table
            ~ ', so one row would overwrite another. Correct unique_key in ' ~ type.name ~ '.yml. To start the type again under this key, '
            ~ 'first rename its table and its _versions and _departures tables, or drop them if MES still has every row.'
        ) %}
    {% endif %}
{% endmacro %}


{# The records of a copy from before there were any: it adopts the first source that has its tables. #}
{% macro adopted_records(copy) %}
    {% set settings = curator_settings() %}
    {% set types, relations, records = [], {}, [] %}
    {% for node in type_nodes() if node.name in copy.unrecorded and table_id(node.database, node.schema, node.alias) not in copy.records %}
        {% do types.append(describe_type(node, settings)) %}
        {% do relations.update({'source' ~ loop.index: types[-1].source, 'table' ~ loop.index: types[-1].table}) %}
    {% endfor %}
    {% set found = read_columns(relations) if types else {} %}
    {% for type in types %}
        {% if found['source' ~ loop.index] and found['table' ~ loop.index] %}{% do records.append(record_of(type)) %}{% endif %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}
