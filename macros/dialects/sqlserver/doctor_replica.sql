{# Whether the MES database on SQL Server is online and, if it is a replica, readable and current. #}
{% macro replica_findings(settings) %}
    {% set name = settings.mes_database %}
    {% set found = query_rows(
        'select state_desc, case when replica_id is null then 0 else 1 end as is_in_group,'
        ~ " cast(databasepropertyex(name, 'Updateability') as nvarchar(20)) as updateability"
        ~ ' from sys.databases where name = ' ~ text_literal(name)
    ) %}
    {% if not found %}
        {{ return([finding('problem', 'replica',
            'The server lists no database ' ~ name ~ '. Correct the var mes_database. ' ~ unchecked('Otherwise it', 'view any database')
        )]) }}
    {% endif %}
    {% set state, is_in_group, updateability = found[0] %}
    {% if state != 'ONLINE' %}
        {{ return([finding('problem', 'replica', name ~ ' is ' ~ state ~ ', so nothing can be read. ' ~ {
            'OFFLINE': 'Have a DBA run: alter database ' ~ bracketed(name) ~ ' set online;',
            'RECOVERING': 'That ends by itself, and the runners wait for it.',
        }.get(state, "Have a DBA see why, with: exec sp_readerrorlog 0, 1, " ~ text_literal(name) ~ ';'))]) }}
    {% elif is_in_group == 1 %}
        {{ return(availability_group_findings(settings)) }}
    {% elif updateability == 'READ_ONLY' %}
        {{ return([finding('warning', 'replica',
            name ~ ' is a read-only copy, as from log shipping, whose lag cannot be read. Set the var lookback_minutes above the time between its restores.'
        )]) }}
    {% endif %}
    {{ return([finding('ok', 'replica', name ~ ' is online, and in no availability group.')]) }}
{% endmacro %}


{# The curated database stays on this instance at a failover, so MES has to be readable here in either role. #}
{% macro availability_group_findings(settings) %}
    {% set sql %}
        select
            groups.name as group_name, replicas.replica_server_name, replicas.secondary_role_allow_connections_desc,
            states.synchronization_state_desc, cast(states.is_primary_replica as int) as is_primary, cast(states.is_suspended as int) as is_suspended,
            states.redo_queue_size / nullif(states.redo_rate, 0) / 60 as redo_minutes
        from sys.dm_hadr_database_replica_states as states
        left join sys.availability_replicas as replicas on replicas.replica_id = states.replica_id
        left join sys.availability_groups as groups on groups.group_id = states.group_id
        where states.is_local = 1 and states.database_id = db_id({{ text_literal(settings.mes_database) }})
    {% endset %}
    {% set found = query_rows(sql) %}
    {% if not found %}{% do refuse('The server gave no state for this replica.') %}{% endif %}
    {% set group, server, connections, state, is_primary, is_suspended, redo_minutes = found[0] %}
    {% set name, problems = settings.mes_database, [] %}

    {% if not group or not connections %}
        {% do problems.append(unchecked('Whether ' ~ name ~ ' can be read here after a failover', 'view any definition')) %}
    {% elif connections != 'ALL' %}
        {% do problems.append(
            'As a secondary, ' ~ server ~ " takes no connection of the curator's, which cannot declare a read-only intent. On the primary, have a DBA run: "
            ~ 'alter availability group ' ~ bracketed(group) ~ ' modify replica on ' ~ text_literal(server) ~ ' with (secondary_role (allow_connections = all));'
        ) %}
    {% endif %}
    {% if is_primary == 1 %}
    {% elif is_suspended == 1 or state not in ('SYNCHRONIZED', 'SYNCHRONIZING') %}
        {% do problems.append(
            'This replica of ' ~ name ~ ' is ' ~ state ~ ', so the copy stands still. Have a DBA check its link to the primary, and run: '
            ~ 'alter database ' ~ bracketed(name) ~ ' set hadr resume;'
        ) %}
    {% elif (redo_minutes or 0) >= [settings.lookback_minutes, 1] | max %}
        {% do problems.append(
            'This replica of ' ~ name ~ ' is about ' ~ redo_minutes ~ ' minutes behind, so only the sweep finds its new rows. '
            ~ 'If that is usual, set the var lookback_minutes: ' ~ (2 * redo_minutes) | int
        ) %}
    {% endif %}
    {{ return(problem_findings('replica', problems) or [finding('ok', 'replica',
        name ~ ' is ' ~ ('the primary' if is_primary == 1 else 'a secondary') ~ ' of ' ~ group ~ ', is ' ~ state ~ ', and can be read here in either role.'
    )]) }}
{% endmacro %}
