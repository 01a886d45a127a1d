{# A SQL type's `type` in Delta Lake, and the SQL of the `value` to read from a <column> of it. What Delta has no type for is text. #}
{% macro lake_type(sql_type) %}
    {% set base, sizes = modules.re.sub('\\s*\\(.*\\)', '', sql_type), modules.re.findall('-?\\d+', sql_type) | map('int') | list %}
    {% set kinds = {
        'boolean': ['boolean'] + (['bit'] if target.type == 'sqlserver' else []),
        'short': ['tinyint', 'utinyint', 'smallint'],
        'integer': ['usmallint', 'int', 'integer'],
        'long': ['uinteger', 'bigint'],
        'float': ['real', single_precision_type()],
        'double': ['float', 'double', 'double precision'],
        'decimal(38,0)': ['ubigint', 'hugeint', 'uhugeint'],
        'decimal(19,4)': ['money', 'smallmoney'] if target.type == 'sqlserver' else [],
        'decimal(38,20)': ['money'] + ([] if sizes else ['numeric']),
        'date': ['date'],
        'timestamp': [
            'timestamp', 'timestamp without time zone', 'timestamp with time zone', 'timestamp_s', 'timestamp_ms', 'timestamp_ns',
            'datetime', 'datetime2', 'smalldatetime',
        ],
        'binary': ['bytea', 'blob', 'binary', 'varbinary', 'rowversion', 'image'],
    } %}
    {% set found = [] %}
    {% for kind, bases in kinds.items() if base in bases %}{% do found.append(kind) %}{% endfor %}
    {% if base in ('numeric', 'decimal') and sizes and 0 <= sizes[1] <= sizes[0] <= 38 %}
        {% do found.append('decimal(' ~ sizes[0] ~ ',' ~ sizes[1] ~ ')') %}
    {% endif %}
    {% set kind = (found + ['string'])[0] %}
    {{ return({'type': kind, 'value': lake_value({'sql': '<column>', 'type': sql_type}, kind)}) }}
{% endmacro %}
