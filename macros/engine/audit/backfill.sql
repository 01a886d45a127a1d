{# Whether the rows that are already curated may no longer be what the model gives. #}
{% macro has_new_model(build) %}
    {% set known = build.status.signature %}
    {{ return(build.type.columns != {} and (build.added != [] or (known is not none and known != model_signature(build)))) }}
{% endmacro %}


{# Identifies the compiled model, and so its vars, its macros and MES's columns. What can differ from one build to the next is left out. #}
{% macro model_signature(build) %}
    {% set text = modules.re.sub('(?s)/\\* deletes \\*/.*?/\\* end of deletes \\*/', '', build.unerased_sql or build.model_sql) %}
    {% set text = modules.re.sub("(timestamp |cast\\()'(-infinity|[-0-9T :]{19}\\.\\d{6})'( as datetime2\\(6\\)\\))?", '@', text) %}
    {% set text = modules.re.sub('coalesce\\(([^,]+), @\\)', '\\1', text) %}
    {% set text = modules.re.sub('\\d{4}-\\d\\d-\\d\\d[T ][0-9:.]+', '', text).replace(invocation_id, '') %}
    {{ return(local_md5(model_checksum(model) ~ text.split() | join(' '))) }}
{% endmacro %}


{# Identifies a model's file and the vars that it names, with no compiling. When this changes, the runner builds the type. #}
{% macro model_checksum(node) %}
    {% set values = [] %}
    {% for name in modules.re.findall('\\bvar\\(\\s*.(\\w+)', node.raw_code) %}{% do values.append(var(name, none) | string) %}{% endfor %}
    {{ return(local_md5(node.checksum.checksum ~ values) if values else node.checksum.checksum) }}
{% endmacro %}


{# The curated columns that have a name of MES's and may have other values: the model makes them with `as`, or names them in quotes. #}
{% macro rewritten_columns(build) %}
    {% set named = modules.re.findall('(?:\\bas\\s+["\\[]?|\'|\\[\\s*")(\\w+)', model.raw_code | lower) %}
    {% set given = build.output.data | map(attribute='name') | map('lower') | list %}
    {{ return(named | unique | select('in', build.type.source_columns) | select('in', given) | list) }}
{% endmacro %}


{# The names of the columns that older rows are getting values in, in lower case. #}
{% macro filling_columns(build) %}
    {% set status, names = build.status, [] %}
    {# An earlier format left its unfilled columns to a repair. #}
    {% set begun = status.audit.filling if status.audit else [] if status.signature else status.unfilled | list %}
    {% set wanted = begun + status.retired + build.added | map('lower') | list %}
    {% for column in build.output.data if column.name | lower in wanted and column not in build.output.key %}
        {% do names.append(column.name | lower) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# For changes_query(): whether the row `curated` differs from `batch` only by lacking values in those columns. #}
{% macro only_lacks_values(build, compared) %}
    {% set filling, tests, others = filling_columns(build), [], [] %}
    {% for column in compared %}
        {% if column.name | lower in filling %}
            {% do tests.append('(curated.' ~ column.sql ~ ' is null or not ' ~ rows_differ('batch', 'curated', [column]) ~ ')') %}
        {% else %}
            {% do others.append(column) %}
        {% endif %}
    {% endfor %}
    {{ return((tests + ['noted.departure is null', 'not ' ~ rows_differ('batch', 'curated', others)]) | join(' and ') if tests else none) }}
{% endmacro %}


{% macro fill_rows(build) %}
    {%- set filling = filling_columns(build) %}
    {%- if filling %}
    update {{ build.type.table }}
    set {% for column in build.output.data if column.name | lower in filling %}{{ column.sql }} = changes.{{ column.sql }}{{ ', ' if not loop.last }}{% endfor %}
    from {{ scratch('changes') }} as changes
    where changes.curator_action = 'fill' and {{ is_row_of_change(build, quote_name(build.type.table.identifier)) }};
    {%- endif %}
{% endmacro %}
