{# Connections, transactions and locks. #}

{#
    Time-outs and the like, for the connection of a build or of the runner.

    On SQL Server the plant's transactions come first: the curator gives up on a lock, and loses a deadlock.

    On PostgreSQL values are compared and hashed as text, so its form is fixed. JIT compiling costs more than these
    queries do. The last two settings end the transaction of a runner that is frozen or gone, and so free its type.
#}
{% macro session_settings(settings) %}
    {%- if target.type == 'sqlserver' %}
    set nocount on;
    set xact_abort on;
    set deadlock_priority low;
    set lock_timeout {{ (settings.lock_timeout_seconds * 1000) | int }};
    {%- elif target.type == 'postgres' %}
    set lock_timeout = {{ (settings.lock_timeout_seconds * 1000) | int }};
    set timezone = 'UTC';
    set datestyle = 'ISO'; set intervalstyle = 'postgres'; set extra_float_digits = 1; set bytea_output = 'hex';
    set jit = off;
        {%- set timeout = runner_request().timeout_seconds %}
        {%- if timeout %}
    set statement_timeout = {{ (timeout * 1000) | int }};
    set idle_in_transaction_session_timeout = {{ (timeout * 1000) | int }};
        {%- endif %}
    {%- else %}
    set timezone = 'UTC';
    {%- endif %}
{% endmacro %}

{#
    Opens a transaction, and runs `sql` in it. adapter.commit() ends it.

    dbt-postgres leaves "begin" to psycopg2, and sends "commit" as text, which psycopg2 does not
    notice. So after a connection's first commit, each statement would commit by itself.
#}
{% macro begin_with(sql, fetch=false) %}
    {% set result = adapter.execute(('commit; begin;' if target.type == 'postgres' else '') ~ sql, auto_begin=true, fetch=fetch) %}
    {{ return(result[1].rows if fetch else none) }}
{% endmacro %}

{# Undoes the open transaction, and leaves an empty one for adapter.commit() to end. #}
{% macro begin_again() %}
    rollback transaction; begin transaction;
{% endmacro %}

{# On SQL Server each statement is compiled by itself, after the one that makes its table. #}
{% macro rolled_back(statements) %}
    begin transaction;
    {%- for statement in statements %}
    {{ 'exec(' ~ text_literal(statement) ~ ');' if target.type == 'sqlserver' else statement }}
    {%- endfor %}
    rollback transaction;
{% endmacro %}

{# Makes those who create the state tables take turns, until the commit. #}
{% macro lock_state() %}
    {%- if target.type == 'sqlserver' %}
    declare @granted int;
    exec @granted = sp_getapplock @Resource = {{ text_literal('mes_curator ' ~ target.schema) }}, @LockMode = 'Exclusive';
    if @granted < 0 throw 50000, 'Another session is creating the state tables, and did not finish within the lock timeout.', 1;
    {% elif target.type == 'postgres' %}
    {#- A process that froze with this lock would otherwise keep every other from starting. #}
    set local idle_in_transaction_session_timeout = '60s';
    select pg_advisory_xact_lock(hashtext({{ text_literal('mes_curator ' ~ target.schema) }}));
    {% endif -%}
{% endmacro %}
