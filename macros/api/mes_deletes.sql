{# macros/engine/departures/verdict.sql has the rule that tells a delete from a purge. #}
{% macro mes_deletes() %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('mes_deletes')) }}{% endif %}
    {# describe_type() knows by this source that the type has opted in. #}
    {% do source('mes', 'staging_db_deleted_log') %}
    {% set build = this_build() %}
    {{ return(judged_deletes(build) if build else 'nothing') }}
{% endmacro %}
