{# Values as text, and back. A plain cast would round a float, an amount of money and a time. #}

{% macro sqlserver__value_as_text(value, column) %}
    {% set base = column.type.split('(')[0] %}
    {% if base in ('binary', 'varbinary', 'rowversion', 'image', 'geography', 'geometry', 'hierarchyid') %}
        {{ return('convert(varchar(max), cast(' ~ value ~ ' as varbinary(max)), 1)') }}
    {% elif base == 'sql_variant' %}
        {{ return('convert(varchar(max), cast(' ~ value ~ ' as varbinary(8000)), 1)') }}
    {% endif %}
    {% set style = 126 if is_time_type(column.type) or base == 'time' else {'float': 3, 'real': 3, 'money': 2, 'smallmoney': 2}.get(base) %}
    {{ return('convert(varchar(50), ' ~ value ~ ', ' ~ style ~ ')' if style else own_text(value)) }}
{% endmacro %}

{# Against a Unicode literal, a varchar column would sort in another order than its index does. #}
{% macro sqlserver__typed_literal(text, data_type, collation) %}
    {% if 'binary' in data_type %}
        {{ return('convert(' ~ data_type ~ ', ' ~ text_literal(text) ~ ', 1)') }}
    {% endif %}
    {% set literal = text_literal(text) ~ (' collate ' ~ collation if collation and not data_type.startswith('n') else '') %}
    {{ return(literal if data_type.startswith(('nchar', 'nvarchar')) else 'cast(' ~ literal ~ ' as ' ~ data_type ~ ')') }}
{% endmacro %}

{% macro sqlserver__numbered_hash(texts) %}
    {% set parts = ["cast(N'' as nvarchar(max))"] %}
    {% for label, text in texts.items() %}
        {% do parts.append("coalesce(N'" ~ label ~ "' + cast(datalength(" ~ text ~ ") as nvarchar(20)) + N':' + " ~ text ~ ", N'')") %}
    {% endfor %}
    {% set hash = "cast(cast(hashbytes('SHA2_256', " ~ parts | join('\n        + ') ~ ') as binary(16)) as uniqueidentifier)' %}
    {{ return('cast(concat(cast(' ~ hash ~ " as varchar(36)), '-', row_number() over (partition by " ~ hash ~ ' order by (select null))) as varchar(56))') }}
{% endmacro %}

{# T-SQL cannot compare rows. The first column is tested by itself too, for the seek. #}
{% macro sqlserver__sorts(columns, sign, values) %}
    {% set head = columns[0] ~ ' ' ~ sign[0] %}
    {% if columns | length == 1 %}
        {{ return(columns[0] ~ ' ' ~ sign ~ ' ' ~ values[0]) }}
    {% endif %}
    {{ return('(' ~ head ~ '= ' ~ values[0] ~ ' and (' ~ head ~ ' ' ~ values[0] ~ ' or ' ~ sqlserver__sorts(columns[1:], sign, values[1:]) ~ '))') }}
{% endmacro %}
