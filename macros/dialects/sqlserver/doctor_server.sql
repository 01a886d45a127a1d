{# For each check, the arguments of run_check(). #}
{% macro default__server_checks(settings, types) %}
    {% set mes, usable = settings.mes_database, (types or []) | rejectattr('problems') | list %}
    {% set checks = [
        ('version', "The server's version could not be read.", version_findings, []),
        ('isolation', unchecked('READ_COMMITTED_SNAPSHOT in ' ~ target.database, 'view any database'), isolation_findings, [target.database, mes]),
        ('recovery', unchecked('The recovery model of ' ~ target.database), recovery_findings, []),
        ('log', unchecked('The room for the log of ' ~ target.database), log_room_findings, [usable]),
        ('tempdb', unchecked('The room in tempdb'), tempdb_findings, [usable]),
        ('replica', unchecked('The state of ' ~ mes), replica_findings, [settings]),
    ] %}
    {% if mes != target.database %}
        {% do checks.append(('isolation', unchecked('READ_COMMITTED_SNAPSHOT in ' ~ mes, 'view any database'), isolation_findings, [mes, mes])) %}
    {% endif %}
    {% if types is not none %}
        {% do checks.append(('rights', 'The right to see security policies could not be checked.', policy_right_findings, [mes])) %}
    {% endif %}
    {% for type in (usable | selectattr('log') | list)[:1] %}
        {% do checks.append(('escalation', 'Lock escalation on the delete log could not be checked.', escalation_findings, [type.log, settings])) %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}


{% macro unchecked(what, right='view server state') %}
    {% set login = bracketed(target.get('UID') or target.get('user') or "the curator's login") %}
    {{ return(what ~ ' could not be checked. If this login lacks the right, have a DBA run: use master; grant ' ~ right ~ ' to ' ~ login ~ ';') }}
{% endmacro %}


{# Azure's engines, 5 and 8, are always current and call themselves version 12. Engine 4 is Express. #}
{% macro version_findings() %}
    {% set version, engine = query_rows(
        "select cast(serverproperty('ProductVersion') as nvarchar(40)) as product_version, cast(serverproperty('EngineEdition') as int) as engine"
    )[0] %}
    {% if engine not in (5, 8) and (version | string).split('.')[0] | int < 14 %}
        {{ return([finding('problem', 'version',
            'The server is version ' ~ version ~ ', and the curator needs SQL Server 2017 (14.0) or newer. No statement mends that: upgrade the instance.'
        )]) }}
    {% elif engine == 4 %}
        {{ return([finding('warning', 'version',
            'The server is version ' ~ version ~ ' of Express, which limits the size of a database. The curated one never shrinks, so plan to move.'
        )]) }}
    {% endif %}
    {{ return([finding('ok', 'version', 'The server is version ' ~ version ~ '.')]) }}
{% endmacro %}


{# The change needs the database to itself. In MES it fails rather than end or hold up the plant's sessions. #}
{% macro isolation_findings(database, mes) %}
    {% set mend = 'alter database ' ~ bracketed(database) ~ ' set read_committed_snapshot on with ' %}
    {% if not query_rows('select count(*) as is_listed from sys.databases where name = ' ~ text_literal(database))[0][0] %}
        {% do refuse('The server lists no such database.') %}
    {% elif not is_read_under_locks(database) %}
        {{ return([finding('ok', 'isolation', database ~ ' is read from snapshots, so a read locks no row of it.')]) }}
    {% elif database == mes %}
        {{ return([finding('problem', 'isolation',
            'READ_COMMITTED_SNAPSHOT is off in ' ~ database ~ ', so a large read by the curator can lock a whole table, and stop the plant. '
            ~ 'If it has to stay off, add isolation to the var accept_risks. Otherwise, while MES is stopped, have a DBA run: ' ~ mend ~ 'no_wait;'
        )]) }}
    {% endif %}
    {{ return([finding('problem', 'isolation',
        'READ_COMMITTED_SNAPSHOT is off in ' ~ database ~ ', so its readers and the builds wait for each other. '
        ~ 'Stop the runners, and have a DBA run: ' ~ mend ~ 'rollback immediate;'
    )]) }}
{% endmacro %}


{% macro policy_right_findings(mes) %}
    {% if query_rows('select has_perms_by_name(' ~ text_literal(quote_name(mes)) ~ ", 'DATABASE', 'VIEW DEFINITION') as can_see_policies")[0][0] == 1 %}
        {{ return([]) }}
    {% endif %}
    {{ return([finding('problem', 'rights',
        'This login lacks VIEW DEFINITION in ' ~ mes ~ ', so it cannot see whether a security policy hides rows from it. '
        ~ 'Have a DBA run the script of `curator setup-sql`.'
    )]) }}
{% endmacro %}


{# A log in the MES schema is AVEVA's, which the curator never alters. #}
{% macro escalation_findings(delete_log, settings) %}
    {% set found = query_rows(
        'select lock_escalation_desc from ' ~ quote_name(delete_log.database) ~ '.sys.tables where object_id = object_id(' ~ text_literal(delete_log | string) ~ ')'
    ) %}
    {% if not found %}
        {% do refuse(delete_log ~ ' is not a table.') %}
    {% elif found[0][0] == 'DISABLE' %}
        {{ return([finding('ok', 'escalation', 'A purge cannot lock the whole delete log.')]) }}
    {% endif %}
    {% set is_ours = delete_log.schema | lower != settings.mes_schema | lower %}
    {{ return([finding('problem' if is_ours else 'warning', 'escalation',
        "A purge of over 5,000 rows can lock the whole delete log, and so hold up the plant's deletes from the other tables. "
        ~ ('Have a DBA run: ' if is_ours else 'The curator did not make this log. If its owner agrees, have a DBA run: ')
        ~ 'alter table ' ~ bracketed(delete_log.database) ~ '.' ~ bracketed(delete_log.schema) ~ '.' ~ bracketed(delete_log.identifier)
        ~ ' set (lock_escalation = disable);'
    )]) }}
{% endmacro %}
