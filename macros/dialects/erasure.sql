{# What differs between databases, and only an erasure needs. #}

{# In lower-case digits. SQL Server hashes the text as UTF-16, and the others as UTF-8. #}
{% macro sha256_hex(text) %}
    {% if target.type == 'sqlserver' %}
        {{ return("lower(convert(varchar(64), hashbytes('SHA2_256', " ~ text ~ '), 2))') }}
    {% endif %}
    {{ return('encode(sha256(convert_to(' ~ text ~ ", 'UTF8')), 'hex')" if target.type == 'postgres' else 'sha256(' ~ text ~ ')') }}
{% endmacro %}

{# Where `part` first is in the SQL `text`, from 1, or else 0. #}
{% macro position_in(text, part) %}
    {% if target.type == 'sqlserver' %}{{ return('cast(charindex(' ~ text_literal(part) ~ ', ' ~ text ~ ') as int)') }}{% endif %}
    {{ return('strpos(' ~ text ~ ', ' ~ text_literal(part) ~ ')') }}
{% endmacro %}
