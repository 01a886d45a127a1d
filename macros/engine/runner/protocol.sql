{# What passes between the runner and these macros. runner/mes_curator/core/dbt/protocol.py declares each shape. #}

{% macro protocol_version() %}
    {{ return(3) }}
{% endmacro %}


{# What the runner asks of this one dbt call. Under plain dbt, every field has the value that it has here. #}
{% macro runner_request() %}
    {% set request = var('curator_request', {}) %}
    {{ return(dict({
        'protocol': none,
        'by_runner': false,
        'skip_scripts': false,
        'in_cycle': false,
        'verify': none,
        'before': none,
        'skip_compare': [],
        'test_just_written': false,
        'timeout_seconds': none,
        'load_seconds': none,
        'audit': false,
    }, **request)) }}
{% endmacro %}


{% macro check_protocol() %}
    {% set request = runner_request() %}
    {% if request.by_runner and (request.protocol or 1) != protocol_version() %}
        {% do refuse(
            "This project's macros are from " ~ ('a newer' if (request.protocol or 1) < protocol_version() else 'an older')
            ~ ' release of MES Curator than the runner. Install the newer release of the two, and run `curator upgrade`.'
        ) %}
    {% endif %}
{% endmacro %}


{# An operation cannot return a value to dbt's caller, so the runner listens for this log event. #}
{% macro answer_runner(value) %}
    {% do log('curator answer: ' ~ tojson(value)) %}
{% endmacro %}


{# Ends a materialization. People read `message`, and the runner reads `outcome`. #}
{% macro report_outcome(table, outcome, message, rows) %}
    {% do store_raw_result('main', message=message, code=tojson(outcome), rows_affected=rows) %}
    {# In a cache that was never filled, one relation would pass for the whole schema. #}
    {{ return({'relations': [table] if invocation_args_dict.get('populate_cache') else []}) }}
{% endmacro %}
