{# Literals, types and expressions. #}

{# A Python datetime as SQL. #}
{% macro timestamp_literal(value) %}
    {% if target.type == 'sqlserver' %}
        {{ return("cast('" ~ value.isoformat('T', 'microseconds') ~ "' as datetime2(6))") }}
    {% endif %}
    {{ return("timestamp '" ~ value.isoformat(' ', 'microseconds') ~ "'") }}
{% endmacro %}

{# A literal that no time is before. #}
{% macro earliest_time() %}
    {{ return(timestamp_literal(modules.datetime.datetime.min) if target.type == 'sqlserver' else "timestamp '-infinity'") }}
{% endmacro %}

{# A portable type (varchar(n), text, int, bigint, double, boolean, timestamp) as the database spells it. #}
{% macro column_type(name) %}
    {% if target.type == 'sqlserver' %}
        {% set spellings = {'text': 'nvarchar(max)', 'double': 'float', 'boolean': 'bit', 'timestamp': 'datetime2(6)'} %}
        {{ return(spellings.get(name, 'n' ~ name if name.startswith('varchar') else name)) }}
    {% endif %}
    {{ return('double precision' if name == 'double' else name) }}
{% endmacro %}

{# Which of `real` and `float` is four bytes wide. #}
{% macro single_precision_type() %}
    {{ return('float' if target.type == 'duckdb' else 'real') }}
{% endmacro %}

{% macro add_minutes(time, minutes) %}
    {% if target.type == 'sqlserver' %}
        {{ return('dateadd(minute, ' ~ minutes ~ ', ' ~ time ~ ')') }}
    {% endif %}
    {{ return('(' ~ time ~ ' + (' ~ minutes ~ ") * interval '1 minute')") }}
{% endmacro %}

{% macro seconds_between(earlier, later) %}
    {% if target.type == 'sqlserver' %}
        {{ return('(datediff_big(millisecond, ' ~ earlier ~ ', ' ~ later ~ ') / 1000.0)') }}
    {% endif %}
    {{ return('extract(epoch from (' ~ later ~ ' - ' ~ earlier ~ '))') }}
{% endmacro %}

{# Whether the expression `text` matches `pattern`, in any letter case. Only % and _ are special in it. #}
{% macro matches_pattern(text, pattern) %}
    {% if target.type == 'sqlserver' %}
        {{ return('lower(' ~ text ~ ') collate Latin1_General_BIN2 like lower(' ~ text_literal(pattern | replace('[', '[[]')) ~ ')') }}
    {% endif %}
    {{ return('lower(' ~ text ~ ') like lower(' ~ text_literal(pattern | replace('!', '!!')) ~ ") escape '!'") }}
{% endmacro %}

{#
    For each MES column, an expression of a type that a curated table can hold. On SQL Server the cast
    also sheds IDENTITY and alias types, which exist only in the MES database.
#}
{% macro storable_values(columns, prefix) %}
    {% set stored_as = {
        'rowversion': 'binary(8)', 'text': 'varchar(max)', 'ntext': 'nvarchar(max)', 'xml': 'nvarchar(max)',
        'image': 'varbinary(max)', 'geography': 'varbinary(max)', 'geometry': 'varbinary(max)', 'hierarchyid': 'varbinary(892)',
    } %}
    {% set values = [] %}
    {% for column in columns %}
        {% if target.type == 'sqlserver' and column.type %}
            {% do values.append('cast(' ~ prefix ~ column.sql ~ ' as ' ~ stored_as.get(column.type, column.type) ~ ')') %}
        {% else %}
            {% do values.append(converted_value(column, prefix)) %}
        {% endif %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}

{# `value`, which has the type of `column`, as text that loses nothing and that a cast reads back. #}
{% macro value_as_text(value, column) %}
    {% if target.type != 'sqlserver' %}
        {# The text of PostgreSQL's money follows the server's locale. #}
        {{ return(own_text('cast(' ~ value ~ ' as numeric)' if column.type == 'money' else value)) }}
    {% endif %}
    {% set base = column.type.split('(')[0] %}
    {% if base in ('binary', 'varbinary', 'rowversion', 'image', 'geography', 'geometry', 'hierarchyid') %}
        {{ return('convert(varchar(max), cast(' ~ value ~ ' as varbinary(max)), 1)') }}
    {% elif base == 'sql_variant' %}
        {{ return('convert(varchar(max), cast(' ~ value ~ ' as varbinary(8000)), 1)') }}
    {% endif %}
    {# A plain cast would round a float, an amount of money and a time. #}
    {% set style = 126 if is_time_type(column.type) or base == 'time' else {'float': 3, 'real': 3, 'money': 2, 'smallmoney': 2}.get(base) %}
    {{ return('convert(varchar(50), ' ~ value ~ ', ' ~ style ~ ')' if style else own_text(value)) }}
{% endmacro %}

{# The inverse of value_as_text(), for a text that is at hand. #}
{% macro typed_literal(text, data_type, collation) %}
    {% if target.type != 'sqlserver' %}
        {{ return('cast(' ~ text_literal(text) ~ ' as ' ~ data_type ~ ')') }}
    {% elif 'binary' in data_type %}
        {{ return('convert(' ~ data_type ~ ', ' ~ text_literal(text) ~ ', 1)') }}
    {% endif %}
    {# Against a Unicode literal, a varchar column would sort in another order than its index does. #}
    {% set literal = text_literal(text) ~ (' collate ' ~ collation if collation and not data_type.startswith('n') else '') %}
    {{ return(literal if data_type.startswith(('nchar', 'nvarchar')) else 'cast(' ~ literal ~ ' as ' ~ data_type ~ ')') }}
{% endmacro %}

{#
    A hash of {label: SQL of a text or null}, a hyphen, and the row's number among those that have this hash.
    Each text comes with its length, so that no two rows give the same string.
#}
{% macro numbered_hash(texts) %}
    {% if target.type == 'sqlserver' %}
        {% set parts = ["cast(N'' as nvarchar(max))"] %}
        {% for label, text in texts.items() %}
            {% do parts.append("coalesce(N'" ~ label ~ "' + cast(datalength(" ~ text ~ ") as nvarchar(20)) + N':' + " ~ text ~ ", N'')") %}
        {% endfor %}
        {% set hash = "cast(cast(hashbytes('SHA2_256', " ~ parts | join('\n        + ') ~ ') as binary(16)) as uniqueidentifier)' %}
        {% set number = 'row_number() over (partition by ' ~ hash ~ ' order by (select null))' %}
        {{ return('cast(concat(cast(' ~ hash ~ " as varchar(36)), '-', " ~ number ~ ') as varchar(56))') }}
    {% endif %}
    {% set parts = [] %}
    {% for label, text in texts.items() %}{% do parts.append("coalesce('" ~ label ~ "' || length(" ~ text ~ ") || ':' || " ~ text ~ ", '')") %}{% endfor %}
    {% set joined = parts | join('\n        || ') %}
    {% set hash = 'left(' ~ ("encode(sha256(convert_to(" ~ joined ~ ", 'UTF8')), 'hex')" if target.type == 'postgres'
        else 'sha256(' ~ joined ~ ')') ~ ', 32)' %}
    {{ return(hash ~ " || '-' || row_number() over (partition by " ~ hash ~ ')') }}
{% endmacro %}

{# Whether the `columns` sort before (<) or not before (>=) the `values`, in a form that an index serves. All are SQL. #}
{% macro sorts(columns, sign, values) %}
    {% if target.type != 'sqlserver' %}
        {{ return('(' ~ columns | join(', ') ~ ') ' ~ sign ~ ' (' ~ values | join(', ') ~ ')') }}
    {% elif columns | length == 1 %}
        {{ return(columns[0] ~ ' ' ~ sign ~ ' ' ~ values[0]) }}
    {% endif %}
    {# T-SQL cannot compare rows. The first column is tested by itself too, for the seek. #}
    {% set head = columns[0] ~ ' ' ~ sign[0] %}
    {{ return('(' ~ head ~ '= ' ~ values[0] ~ ' and (' ~ head ~ ' ' ~ values[0] ~ ' or ' ~ sorts(columns[1:], sign, values[1:]) ~ '))') }}
{% endmacro %}

{# A query with a row for each of the first `most` of `rows`, which is what follows a `from`. #}
{% macro first_rows_of(rows, most) %}
    {% if target.type == 'sqlserver' %}
        {{ return('select top (' ~ most ~ ') 1 as one from ' ~ rows) }}
    {% endif %}
    {{ return('select 1 as one from ' ~ rows ~ ' limit ' ~ most) }}
{% endmacro %}
