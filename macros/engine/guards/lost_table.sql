{% macro lost_table_message(type, status) %}
    {% for record in read_records().records.values() if record.staging_type_id == type.name and not status.record %}
        {% if read_columns({'table': recorded_table(record)}).table %}
            {{ return(
                'The type ' ~ type.name ~ ' was curated into ' ~ recorded_table(record) ~ ', and its alias or schema now names ' ~ type.table
                ~ ', which would lack the rows that MES has purged. Undo that edit, or give the new name to the table, and to its _versions and _departures tables.'
            ) }}
        {% endif %}
    {% endfor %}
    {{ return(
        'The table ' ~ type.table ~ ' is gone, though it has been curated. Restore it from a backup, since MES may have purged its history. '
        ~ 'To load what MES still has instead, run `curator reload ' ~ type.name ~ '`.'
    ) }}
{% endmacro %}


{# Why the history tables of `type` may not be written. A mark that an operator has cleared lets a lost one start again. #}
{% macro history_problems(type, status) %}
    {% set problems = [] %}
    {% for kind, columns in (('versions', type.version_columns), ('departures', type.departure_columns)) %}
        {% if columns and (history_fields(kind) | list)[:2] | reject('in', columns) | list %}
            {% do problems.append(
                'The table ' ~ type[kind] ~ " is not the curator's, and the type " ~ type.name ~ ' needs that name for its ' ~ kind ~ '. Rename the table.'
            ) %}
        {% elif not columns and status.polled and status.versions_from and type.columns %}
            {% do problems.append(
                'The table ' ~ type[kind] ~ ' is gone, or this login may not see it. Restore it from a backup. If you have renamed ' ~ type.table.identifier
                ~ ', rename this table to match. To go on without the ' ~ kind ~ ' so far, run `curator reload ' ~ type.name ~ '`.'
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
