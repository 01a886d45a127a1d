{# Lets the curated table and its history hold the model's rows, and returns the build with the columns that they then have. #}
{% macro reshape_table(build) %}
    {% set type, statements = build.type, reshape_statements(build) %}
    {% if statements %}
        {% set build = dict(build, type=read_types([type], ['table'], statements | join('\n'))[0], added=missing_columns(build), is_reshaped=true) %}
    {% endif %}
    {% set build = reshape_history(build) %}
    {% if build.is_reshaped or build.window.is_sweep %}
        {% do adapter.execute(index_type(build, type.table) ~ index_history(build.type, 'versions') ~ index_history(build.type, 'departures')) %}
    {% endif %}
    {{ return(build) }}
{% endmacro %}


{% macro reshape_history(build) %}
    {% set type, statements = build.type, follow_table(build, build.type.columns) %}
    {% if not statements and build.status.versions_from %}
        {{ return(build) }}
    {% endif %}
    {{ return(dict(
        build, type=read_types([type], ['versions', 'departures'], statements | join('\n'))[0], is_reshaped=true,
        starts_history=not (build.status.versions_from and type.version_columns and type.departure_columns)
    )) }}
{% endmacro %}


{#
    New columns are appended, and narrow ones widened. A column that the model no longer has stays,
    with its history. A change of type that could cut or round a value, old or new, is refused.
#}
{% macro reshape_statements(build) %}
    {% set type, statements = build.type, [] %}
    {% for existing in type.columns.values() if existing.is_converted %}
        {% do statements.append(widen_column(type.table, existing, build)) %}
    {% endfor %}
    {% for column in build.output.data %}
        {% set existing = type.columns.get(column.name | lower) %}
        {% if not existing %}
            {% do statements.append(add_column(type.table, column.sql, column_definition(column, false))) %}
        {% elif existing.type == column.type or type_fits(column.type, existing.type) %}
        {% elif type_fits(existing.type, column.type) %}
            {% do statements.append(widen_column(type.table, column, build)) %}
        {% else %}
            {% do refuse(
                'The column ' ~ column.name ~ ' is ' ~ existing.type ~ ' in ' ~ type.table ~ ' and now comes as ' ~ column.type
                ~ ', and neither holds every value of the other. Alter the curated column to a type that holds both. '
                ~ 'Or rename it, to keep its history beside the new one: after the next build, '
                ~ '`curator fill ' ~ type.name ~ ' ' ~ column.name ~ ' --from ITS_NEW_NAME` copies the values of purged rows.'
            ) %}
        {% endif %}
    {% endfor %}
    {% for name, definition in own_columns(type.deletes).items() if name not in type.columns %}
        {% do statements.append(add_column(type.table, name, definition)) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{# Whether the SQL type `wide` holds every value of `narrow` exactly. #}
{% macro type_fits(narrow, wide) %}
    {% set a, b = type_capacity(narrow), type_capacity(wide) %}
    {% if a.kind == 'exact' and b.kind == 'float' %}
        {{ return(a.sizes[1] == 0 and a.sizes[0] <= b.sizes[0]) }}
    {% elif a.kind != b.kind %}
        {{ return(false) }}
    {% endif %}
    {% for size, room in zip(a.sizes, b.sizes) if size > room %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{#
    A type's kind, and sizes that can be compared within the kind: digits before and after the point,
    length and character set, or digits of a second. An integer counts half a digit less than its
    longest value, since it does not hold every number of that length.
#}
{% macro type_capacity(data_type) %}
    {% set base = modules.re.sub('\\s*\\(.*\\)', '', data_type) %}
    {% set numbers = modules.re.findall('\\d+', data_type) | map('int') | list %}
    {% set any = 10**10 %}
    {% set integers = {'tinyint': 2.5, 'smallint': 4.5, 'int': 9.5, 'integer': 9.5, 'bigint': 18.5, 'hugeint': 38.5} %}
    {% if base in integers %}
        {% set kind, sizes = 'exact', [integers[base], 0] %}
    {% elif base in ('numeric', 'decimal') %}
        {% set kind, sizes = 'exact', [numbers[0] - numbers[1], numbers[1]] if numbers else [any, any] %}
    {% elif base in ('real', 'float', 'double', 'double precision') %}
        {% set kind, sizes = 'float', [6 if base == 'real' or base == single_precision_type() else 15] %}
    {% elif base in ('varchar', 'character varying', 'text', 'nvarchar') %}
        {% set kind, sizes = 'text', [numbers[0] if numbers else any, 0 if base == 'varchar' else 1] %}
    {% elif base in ('char', 'character', 'nchar') %}
        {% set kind, sizes = 'padded text', [numbers[0] if numbers else 1, 0 if base == 'char' else 1] %}
    {% elif base == 'varbinary' %}
        {% set kind, sizes = 'bytes', [numbers[0] if numbers else any] %}
    {% elif base in ('timestamp', 'timestamp without time zone', 'datetime2') %}
        {% set kind, sizes = 'time', [numbers[0] if numbers else 6] %}
    {% elif base in ('date', 'timestamp_s', 'timestamp_ms', 'timestamp_ns') %}
        {% set kind, sizes = 'time', [{'date': -1, 'timestamp_s': 0, 'timestamp_ms': 3, 'timestamp_ns': 9}[base]] %}
    {% else %}
        {% set kind, sizes = data_type, [] %}
    {% endif %}
    {{ return({'kind': kind, 'sizes': sizes}) }}
{% endmacro %}
