{# What `curator plan` needs to know of a mart that is a view or a plain table. Any other has it in staging_mart_status. #}

{% macro sql_signature() %}
    {{ return(local_md5(model.config.materialized ~ ' ' ~ compiled_code.split() | join(' '))) }}
{% endmacro %}


{% macro record_sql() %}
    {%- set table, id = state_table('staging_mart_sql'), text_literal(model.name) %}
    {%- set ratios = oee_ratios() if oee_ratios is defined and is_view(model) else none %}
    {{ forget_progress(id) }}
    delete from {{ table }} where mart_id = {{ id }};
    insert into {{ table }} (mart_id, signature, built_at_utc, oee_ratios)
    values ({{ id }}, '{{ sql_signature() }}', {{ utc_now() }}, {{ text_literal(ratios) if ratios and ratios in compiled_code else 'null' }});
{% endmacro %}


{# Goes before one of dbt's own materializations. #}
{% macro prepare_plain_mart() %}
    {% do refuse_faulty_inputs() %}
    {% if is_mart_model() %}{% do post_hooks.append({'sql': record_sql(), 'transaction': true}) %}{% endif %}
{% endmacro %}


{# SQL that gives the clock the one value that staging_mart_status records, so that a plan can compute the same open shifts. #}
{% macro at_time(sql, now) %}
    {{ return(sql | replace(utc_now(), timestamp_literal(now)) if now and model.config.meta.get('follows_clock') else sql) }}
{% endmacro %}
