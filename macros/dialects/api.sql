{# What the public macros of these names dispatch to. A model in another project reaches them, so they call no other macro. #}

{% macro postgres__utc_now() %}
    {{ return("(clock_timestamp() at time zone 'UTC')") }}
{% endmacro %}

{% macro duckdb__utc_now() %}
    {{ return('make_timestamp(epoch_us(now()))') }}
{% endmacro %}

{% macro sqlserver__utc_now() %}
    {{ return('cast(sysutcdatetime() as datetime2(6))') }}
{% endmacro %}

{% macro default__text_literal(value) %}
    {{ return("'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}

{# With the E form, a backslash means the same whatever standard_conforming_strings says. #}
{% macro postgres__text_literal(value) %}
    {{ return(('E' if '\\' in value else '') ~ "'" ~ value | replace('\\', '\\\\') | replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro sqlserver__text_literal(value) %}
    {{ return("N'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro default__boolean_literal(value) %}
    {{ return('true' if value else 'false') }}
{% endmacro %}

{% macro sqlserver__boolean_literal(value) %}
    {{ return('1' if value else '0') }}
{% endmacro %}

{% macro default__own_text(value) %}
    {{ return('cast(' ~ value ~ ' as text)') }}
{% endmacro %}

{% macro sqlserver__own_text(value) %}
    {{ return('cast(' ~ value ~ ' as nvarchar(max)) collate database_default') }}
{% endmacro %}
