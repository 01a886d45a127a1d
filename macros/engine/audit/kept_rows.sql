{#
    MES cannot give a new column's value for a row that it has purged. So the model is run over the curated rows, in the place
    of its MES table. That is right only where the column follows from values that the copy has as MES had them. So the
    newest rows that MES still has are run too, and a column is filled only if it comes out right for each of them.
#}

{# Fills the rows of this step's range. Returns how many. #}
{% macro fill_kept_rows(build) %}
    {% set type, kept, derived = build.type, scratch('kept'), scratch('derived') %}
    {% set model_sql = model_over_kept_rows(build) %}
    {% if not model_sql or type.is_bag or not has_plain_key(type) or not can_name_model(model_sql) %}{{ return(0) }}{% endif %}
    {% set has_left = type.table ~ ' as curated where ' ~ is_in_step(build, 'curated.') ~ ' and not ' ~ has_no_record(type) %}
    {% if not count_rows(has_left) %}{{ return(0) }}{% endif %}

    {% do adapter.execute(create_scratch_table(kept, kept_rows_query(build, has_left))) %}
    {# The outer join lets each column be null. #}
    {% set no_rows = 'select given.* from (select 1 as one) as one left join ' ~ scratch('model') ~ ' as given on 1 = 0 where 1 = 0' %}
    {% do adapter.execute(create_scratch_table(derived, no_rows)) %}
    {% do adapter.execute(insert_query(derived, with_model(model_sql, 'select * from curator_model'))) %}
    {% set pairs, counts = derived ~ ' as derived inner join ' ~ type.table ~ ' as curated on ' ~ is_row_of_model(build, 'derived'), [0] %}
    {% set witnesses = pairs ~ ' where ' ~ has_no_record(type) %}
    {% set has_witnesses = count_rows(witnesses) > 0 %}
    {% for column in build.output.data if column.name | lower in build.load.filling %}
        {% if has_witnesses and not count_rows(witnesses ~ ' and ' ~ rows_differ('derived', 'curated', [column])) %}
            {% do counts.append(count_rows(pairs ~ ' where curated.' ~ column.sql ~ ' is null and derived.' ~ column.sql ~ ' is not null')) %}
            {% set table = quote_name(type.table.identifier) %}
            {% do adapter.execute(
                'update ' ~ type.table ~ ' set ' ~ column.sql ~ ' = derived.' ~ column.sql ~ ' from ' ~ derived ~ ' as derived where '
                ~ same_key(type, 'derived', table) ~ ' and ' ~ table ~ '.' ~ column.sql ~ ' is null and derived.' ~ column.sql ~ ' is not null'
            ) %}
        {% endif %}
    {% endfor %}
    {% do drop_scratch_tables(['kept', 'derived']) %}
    {{ return(counts | max) }}
{% endmacro %}


{# None if the model does not name its MES table. It may also name the table's columns after it, as in item_prod.qty_prod. #}
{% macro model_over_kept_rows(build) %}
    {{ return(over_table(model_over_all_of_mes(build), build.type.source, scratch('kept'))) }}
{% endmacro %}


{# `sql` with `table` in the place of `source`, or none. #}
{% macro over_table(sql, source, table) %}
    {% set relation = source | string %}
    {% if relation not in sql or relation ~ '.' in sql %}{{ return(none) }}{% endif %}
    {% set word = '(?!(where|join|inner|left|right|full|cross|on|group|order|union|window|qualify|with)\\b)["\\w]' %}
    {% set sql = modules.re.sub('(?i)' ~ modules.re.escape(relation) ~ '(?=\\s+' ~ word ~ ')', table | string | replace('\\', '\\\\'), sql) %}
    {{ return(sql.replace(relation, table ~ ' as ' ~ quote_name(source.identifier))) }}
{% endmacro %}


{#
    The rows that have left and the newest others, with MES's columns. A column that the copy lacks is null. One that some
    rows lack is null too, unless the model names it: then those rows are left out.
#}
{% macro kept_rows_query(build, has_left) %}
    {% set type, status, selected, known = build.type, build.status, [], [] %}
    {% set doubtful = status.unfilled | list + retired_columns(build) %}
    {% for name, column in type.source_columns.items() %}
        {% set own = type.columns.get('mes_' ~ name if name in reserved_columns() else name) %}
        {% if own and name in doubtful and name not in build.load.filling and mentions(model.raw_code, name) %}
            {% do known.append(' and curated.' ~ own.sql ~ ' is not null') %}
        {% elif name in doubtful %}
            {% set own = none %}
        {% endif %}
        {% do selected.append(('curated.' ~ own.sql if own else storable_values([column], 'mes.')[0]) ~ ' as ' ~ column.sql) %}
    {% endfor %}
    {% set newest = key_list(type, 'curated.') | replace(', curated.', ' desc, curated.') ~ ' desc offset 0 rows fetch next 10000 rows only' %}
    {% set sql %}
        select {{ selected | join(', ') }}
        from (
            select curated.* from {{ has_left }}{{ known | join }}
            union all
            select * from (select curated.* from {{ type.table }} as curated where {{ has_no_record(type) }} order by {{ newest }}) as newest
        ) as curated
        left join {{ type.source }} as mes on 1 = 0
    {% endset %}
    {{ return(sql) }}
{% endmacro %}
