{#
    MES still has a name that `curator erase` has removed. So a build takes it out of what it reads, before anything is
    compared or written. It knows the name only by a salted hash. With no erasure, the SQL is the model's own.
#}

{# A scalar subquery: all of staging_erasure as one text, for parsed_erasures(). #}
{% macro erasures_query() -%}
    (select string_agg({{ own_text("concat(erased_salt, ' ', erased_hash, ' ', erased_column)") }}, '|') from {{ state_table('staging_erasure') }})
{%- endmacro %}


{% macro parsed_erasures(text) %}
    {% set erasures = [] %}
    {% for salt, hash, column in modules.re.findall('(\\w{32}) (\\w{64}) (.*?)(?=\\|\\w{32} \\w{64} |$)', text or '') | sort %}
        {% do erasures.append({'salt': salt, 'hash': hash, 'column': column}) %}
    {% endfor %}
    {{ return(erasures) }}
{% endmacro %}


{# For a caller that has not read a status. #}
{% macro stored_erasures() %}
    {% set has_table = read_columns({'erasures': state_table('staging_erasure')}).erasures %}
    {% set rows = query_rows('select ' ~ erasures_query() ~ ' as erasures') if has_table else [] %}
    {{ return(parsed_erasures(rows | map('first') | select | join)) }}
{% endmacro %}


{# Whether the SQL `text` is one of these erased names. ops/erasing/name.py makes the same hash. #}
{% macro is_erased(text, erasures) -%}
    (
        {%- for salt, salted in erasures | groupby('salt') %}{{ ' or ' if not loop.first -}}
        {{ sha256_hex('concat(' ~ text_literal(salt) ~ ', lower(ltrim(rtrim(' ~ own_text(text) ~ '))))') }}
            in ('{{ salted | map(attribute='hash') | unique | join("', '") }}')
        {%- endfor -%}
    )
{%- endmacro %}


{# `model_sql`, which gives `columns`, with null for each erased name. #}
{% macro without_erased(type, columns, model_sql) %}
    {% set selected, masked = [], [] %}
    {% for column in (columns if type.erasures else []) %}
        {% set name = column.name | lower %}
        {% set erasures = type.erasures | selectattr('column', 'eq', name) | list %}
        {% if erasures and holds_text(column.type or 'text') and name not in type.key | map('lower') and name != 'delete_context' %}
            {% do masked.append(name) %}
            {% do selected.append('case when ' ~ is_erased(column.sql, erasures) ~ ' then null else ' ~ column.sql ~ ' end as ' ~ column.sql) %}
        {% else %}
            {% do selected.append(column.sql) %}
        {% endif %}
    {% endfor %}
    {% if not masked %}{{ return(model_sql) }}{% endif %}
    {# Under another name, since with_model() may be given the result. #}
    {{ return(with_model(model_sql, 'select ' ~ selected | join(', ') ~ ' from curator_unerased').replace('curator_model as (', 'curator_unerased as (', 1)) }}
{% endmacro %}


{# The SQL `context` of a delete log's entry, without an erased name that is all of it, or is its login with or without a domain. #}
{% macro context_without_erased(type, context) %}
    {% if not type.erasures %}{{ return(context) }}{% endif %}
    {% set text = own_text(context) %}
    {% set rest = 'substring(' ~ text ~ ', ' ~ position_in(text, 'login=') ~ ' + 6, 400)' %}
    {% set login = 'left(' ~ rest ~ ', ' ~ position_in('concat(' ~ rest ~ ", ';')", ';') ~ ' - 1)' %}
    {% set domain_end = position_in(login, '\\') %}
    {% set field = "concat('login=', " ~ login ~ ')' %}
    case
        when {{ is_erased(text, type.erasures) }} then '(erased)'
        when {{ is_erased(login, type.erasures) }} then replace({{ text }}, {{ field }}, 'login=(erased)')
        when {{ is_erased('substring(' ~ login ~ ', ' ~ domain_end ~ ' + 1, 400)', type.erasures) }}
            then replace({{ text }}, {{ field }}, concat('login=', left({{ login }}, {{ domain_end }}), '(erased)'))
        else {{ text }}
    end
{% endmacro %}
