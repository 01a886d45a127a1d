{# What differs between databases in tracing why a figure changed. #}

{# A number for the values of `columns`, small enough that the sum over any table is a bigint. #}
{% macro row_digest(columns) %}
    {% if target.type == 'sqlserver' %}
        {% set texts = [] %}
        {% for column in columns %}{% do texts.append(value_as_text(column.sql, column)) %}{% endfor %}
        {{ return("cast(cast(cast(hashbytes('SHA2_256', concat(" ~ texts | join(", N'|', ") ~ ", N'')) as binary(4)) as int) as bigint)") }}
    {% endif %}
    {% set text = 'cast(row(' ~ columns | join(', ', attribute='sql') ~ ') as text)' %}
    {{ return('hashtext(' ~ text ~ ')' if target.type == 'postgres' else 'cast(hash(' ~ text ~ ') >> 32 as bigint)') }}
{% endmacro %}


{# An aggregate: the texts that are not null, in order, with semicolons between them. #}
{% macro listed_texts(text) %}
    {% if target.type == 'sqlserver' %}
        {{ return('string_agg(cast(' ~ text ~ " as nvarchar(max)), N'; ') within group (order by " ~ text ~ ')') }}
    {% endif %}
    {{ return('string_agg(' ~ text ~ ", '; ' order by lower(" ~ text ~ '))') }}
{% endmacro %}
