{#
    A copy has one source. Another MES has other rows under the same keys, and they would overwrite
    ours. So would MES's own rows under another key.
#}

{% macro is_same_name(one, other) %}
    {{ return(one == other if target.type == 'postgres' else one | lower == other | lower) }}
{% endmacro %}


{# Why the table of `record` may not be written as the record `wanted` says, or none. #}
{% macro source_change(record, wanted) %}
    {% if not is_same_name(record.mes, wanted.mes) %}
        {% set change = "This copy was made from the MES in '" ~ record.mes ~ "', and the vars mes_database and mes_schema now name '" ~ wanted.mes
            ~ "'. Its rows would overwrite ours" %}
    {% elif not is_same_name(record.source_table, wanted.source_table) %}
        {% set change = 'The curated table ' ~ record.table_name ~ " was made from '" ~ record.source_table ~ "', and " ~ wanted.staging_type_id
            ~ " now reads '" ~ wanted.source_table ~ "'. Its rows would overwrite ours" %}
    {% elif record.key_columns.split(', ') | reject('in', wanted.key_columns.split(', ')) | list %}
        {# A key that only gains columns tells apart all the rows that it did. #}
        {% set change = 'The curated table ' ~ record.table_name ~ ' has the key (' ~ record.key_columns ~ '), and the unique_key of ' ~ wanted.staging_type_id
            ~ ' is now (' ~ wanted.key_columns ~ '). One row could overwrite another' %}
    {% else %}
        {{ return(none) }}
    {% endif %}
    {{ return(change ~ ', so nothing was written. '
        ~ 'If the change is meant, run `curator run --accept-source` once (plain dbt: `dbt run-operation accept_source`).') }}
{% endmacro %}


{# Each record that the project no longer agrees with: its `message`, the `wanted` record, and its `type` if it has one. #}
{% macro source_changes(copy) %}
    {% set settings = curator_settings() %}
    {% set types, changes = {}, [] %}
    {% for type in described_types() %}{% do types.update({id_of(type.table): type}) %}{% endfor %}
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


{#
    An operation. Records the project's source as the copy's. Each type that it concerns then reads all of it, whatever
    its keys now hold. Where no name has changed, or a build has found another MES, it concerns every type.
#}
{% macro accept_source() %}
    {% do check_project() %}
    {% do create_state() %}
    {% do begin_with(session_settings(curator_settings()) ~ lock_state()) %}
    {% set copy = read_records() %}
    {% set changes = source_changes(copy) %}
    {% set recorded = described_types() | selectattr('name', 'in', copy.records.values() | map(attribute='staging_type_id') | list) | list %}
    {% set concerned = changes | map(attribute='type') | select | list if changes and not other_source_problems() else recorded %}
    {% set types = read_types(concerned, ['source', 'table']) %}
    {% set statements = ['update ' ~ state_table('staging_curated_table') ~ ' set other_source = null where other_source is not null;'] %}
    {% for type in types %}
        {% if type.columns %}{% do check_key_fits(type) %}{% endif %}
        {% do statements.append(update_status(type.name, ['curated_through_utc = null']) ~ update_record(type, 'is_accepted = ' ~ boolean_literal(true))) %}
    {% endfor %}
    {% if types and not types | selectattr('source_columns') | list %}
        {% do refuse('The source was not accepted: ' ~ types[0].source
            ~ ' is missing, or this login may not read it. Check the vars mes_database and mes_schema.') %}
    {% endif %}
    {% for change in changes %}{% do statements.append(write_record(change.wanted)) %}{% endfor %}
    {% do adapter.execute(statements | join('\n')) %}
    {% do adapter.commit() %}
    {% do log('The source is accepted.', info=not runner_request().by_runner) %}
    {% do answer_runner(types | map(attribute='name') | list) %}
{% endmacro %}


{% macro check_key_fits(type) %}
    {% set key = key_columns(type) | map(attribute='sql') | list %}
    {% if type.key | map('lower') | reject('in', type.columns) | list or count_rows('(' ~ invalid_keys(type.table, key) ~ ') as bad') %}
        {% do refuse(
            'The source was not accepted: the key (' ~ type.key | join(', ') ~ ') is missing, null or repeated in ' ~ type.table
            ~ ', so one row would overwrite another. Correct unique_key in ' ~ type.name ~ '.yml. To start the type again under this key, '
            ~ 'first rename its table and its _versions and _departures tables, or drop them if MES still has every row.'
        ) %}
    {% endif %}
{% endmacro %}


{# The records of a copy from before there were any: it adopts the first source that has its tables. #}
{% macro adopted_records(copy) %}
    {% set types, records = described_types() | selectattr('name', 'in', copy.unrecorded) | list if copy.unrecorded else [], [] %}
    {% for type in read_types(types, ['source', 'table']) if type.source_columns and type.columns and id_of(type.table) not in copy.records %}
        {% do records.append(record_of(type)) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}
