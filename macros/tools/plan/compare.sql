{#
    How the plan's table `this` differs from production's. Rows that are equal cancel out. An old and a new row are a changed row if
    no other has their key. A table with no key is paired by its columns that are not fractions.
#}
{% macro plan_difference(production, since, retired=[]) %}
    {% set found = read_columns({'before': production, 'after': this}) %}
    {% set before, after, shared = found.before, found.after, [] %}
    {% for name, column in after.items() if name in before and not (is_type(model) and name == 'curated_at_utc') %}
        {% do shared.append(shared_column(before[name], column, 'c' ~ loop.index)) %}
    {% endfor %}
    {% set recent = recent_rows(shared, since) %}
    {% set new = after | reject('in', before) | list %}
    {% set size, is_whole = count_rows(production) if before else 0, recent == '1 = 1' %}
    {% set old_count, new_count = size if is_whole else count_rows(production ~ ' where ' ~ recent), count_rows(this ~ ' where ' ~ recent) %}
    {% set rows = differing_counts(production, shared, recent) if shared
        else {'added': new_count, 'removed': old_count, 'changed': 0, 'changed_columns': {}, 'samples': []} %}
    {% if new and new_count %}
        {% set shown = (declared_key() | select('in', after) | list + new) | unique | list %}
        {% set selected = [] %}
        {% for name in shown %}{% do selected.append(after[name].sql) %}{% endfor %}
        {% set query = 'select ' ~ selected | join(', ') ~ ' from ' ~ this ~ ' where ' ~ recent %}
        {% for row in query_rows(first_samples(query, selected[0] if declared_key() else '(select null)')) %}
            {% do rows.samples.append({'change': 'filled' if before else 'added', 'key': {}, 'before': none, 'after': dict(zip(shown, row))}) %}
        {% endfor %}
    {% endif %}
    {% set retyped = {} %}
    {% for column in shared if column.old_type != column.type %}{% do retyped.update({column.name: [column.old_type, column.type]}) %}{% endfor %}
    {{ return(dict(
        rows, size=size, is_whole=is_whole, rows_before=old_count, rows_after=new_count, columns_added=new,
        columns_removed=before | reject('in', after) | list + retired, columns_retyped=retyped
    )) }}
{% endmacro %}


{% macro declared_key() %}
    {{ return((key_names(model) or model.config.meta.get('grain') or model.config.meta.get('replace_by', [])) | map('lower') | list) }}
{% endmacro %}


{# A column of both tables, with the SQL that gives it one type on each side. #}
{% macro shared_column(old, new, alias) %}
    {% set capacities = [type_capacity(old.type), type_capacity(new.type)] %}
    {% set are_numbers = not capacities | rejectattr('kind', 'in', ('exact', 'float')) | list %}
    {% set values = [] %}
    {% for column in (old, new) %}
        {% do values.append(
            (column.sql if column.collation else comparable(column)) if old.type == new.type
            else 'cast(' ~ column.sql ~ ' as ' ~ column_type('double') ~ ')' if are_numbers else own_text(column.sql)
        ) %}
    {% endfor %}
    {% set is_rounded = are_numbers and (old.type != new.type or capacities[1].kind == 'float') %}
    {{ return({
        'name': new.name | lower, 'sql': alias, 'type': new.type, 'old_type': old.type, 'old': values[0], 'new': values[1],
        'collation': new.collation, 'is_rounded': is_rounded, 'is_fraction': is_rounded or (are_numbers and capacities[1].sizes[1] > 0),
    }) }}
{% endmacro %}


{# The condition on a table's rows that --since stands for. A table whose rows have no time is compared whole. #}
{% macro recent_rows(shared, since) %}
    {% set meta = model.config.meta %}
    {% set names = ['shift_day', 'shift_start_utc', meta.get('event_column') or ''] + declared_key() + meta.get('replace_by', []) %}
    {% for name in names | map('lower') if since %}
        {% for column in shared if column.name == name and column.type == column.old_type and is_time_type(column.type) %}
            {{ return(column.new ~ ' >= ' ~ timestamp_literal(since)) }}
        {% endfor %}
    {% endfor %}
    {{ return('1 = 1') }}
{% endmacro %}


{# The columns that identify a row. Many rows may share a replace_by, so that counts only if none do. #}
{% macro pairing_key(production, shared, recent) %}
    {% set named, repeats = shared | selectattr('name', 'in', declared_key()) | list, [] %}
    {% set is_usable = named and named | length == declared_key() | length %}
    {% for table, side in ((production, 'old'), (this, 'new')) if is_usable and not (key_names(model) or model.config.meta.get('grain')) %}
        {% do repeats.append(count_rows(
            '(select 1 as one from ' ~ table ~ ' where ' ~ recent ~ ' group by ' ~ named | join(', ', attribute=side) ~ ' having count(*) > 1) as repeated'
        )) %}
    {% endfor %}
    {{ return(named if is_usable and not repeats | sum else shared | rejectattr('is_fraction') | list) }}
{% endmacro %}


{% macro differing_counts(production, shared, recent) %}
    {% set key = pairing_key(production, shared, recent) %}
    {% set others, pairs = shared | reject('in', key) | list, plan_scratch('pairs') %}
    {% set tests, sums = [], [] %}
    {% for column in others %}
        {% do tests.append(value_differs(column)) %}
        {% do sums.append(', coalesce(sum(case when ' ~ tests[-1] ~ ' then paired end), 0) as ' ~ column.sql) %}
    {% endfor %}
    {% set differs = tests | join(' or ') or '1 = 0' %}
    {% do adapter.execute(fill_plan_scratch(pairs, paired_rows(production, shared, key, others, recent, differs))) %}
    {% set counts = query_rows(
        'select coalesce(sum(new_rows - paired), 0) as added, coalesce(sum(old_rows - paired), 0) as removed, coalesce(sum(case when '
        ~ differs ~ ' then paired end), 0) as changed' ~ sums | join ~ ' from ' ~ pairs
    )[0] | map('int') | list %}

    {% set columns, samples = {}, [] %}
    {% for column, count in zip(others, counts[3:]) if count %}{% do columns.update({column.name: count}) %}{% endfor %}
    {% for change, condition in (('added', 'new_rows > paired'), ('removed', 'old_rows > paired'), ('changed', 'paired > 0 and (' ~ differs ~ ')')) %}
        {% for row in (query_rows(first_samples('select * from ' ~ pairs ~ ' where ' ~ condition, 'key_number')) if counts[loop.index0] else []) %}
            {% set shown = others | selectattr('name', 'in', columns) | list if change == 'changed' else others %}
            {% do samples.append({
                'change': change, 'key': sample_values(row, key, 'old_' if change == 'removed' else 'new_'),
                'before': none if change == 'added' else sample_values(row, shown, 'old_'),
                'after': none if change == 'removed' else sample_values(row, shown, 'new_'),
            }) %}
        {% endfor %}
    {% endfor %}
    {% do adapter.execute('drop table ' ~ pairs ~ ';') %}
    {{ return({'added': counts[0], 'removed': counts[1], 'changed': counts[2], 'changed_columns': columns, 'samples': samples}) }}
{% endmacro %}


{# The named queries that end in `pairs`: an old row, a new row or one of each, with how often each is there.
   Where several rows share a key, only those that differ by rounding are `paired`. #}
{% macro paired_rows(production, shared, key, others, recent, differs) -%}
    {%- set names = shared | join(', ', attribute='sql') %}
    {%- set by_key = key | join(', ', attribute='sql') %}
    {%- set order = others | sort(attribute='is_fraction') | join(', ', attribute='sql') or 'surplus' %}
    with differing as (
        select {{ names }}, sum(side) as surplus
        from (
            {%- for table, side in ((production, 'old'), (this, 'new')) %}
            {{ 'union all' if loop.last }}
            select {% for column in shared %}{{ column[side] }} as {{ column.sql }}, {% endfor %}{{ -1 if loop.first else 1 }} as side
            from {{ table }} where {{ recent }}
            {%- endfor %}
        ) as both_sides
        group by {{ names }}{% for column in shared if column.collation %}, {{ comparable(column) }}{% endfor %}
        having sum(side) <> 0
    ),

    numbered as (
        select
            differing.*,
            {{ 'dense_rank() over (order by ' ~ by_key ~ ')' if key else 1 }} as key_number,
            count(*) over (partition by {{ by_key ~ ', ' if key }}sign(surplus)) as rivals,
            row_number() over (partition by {{ by_key ~ ', ' if key }}sign(surplus) order by {{ order }}) as place
        from differing
    ),

    matched as (
        select
            {%- for column in shared %}
            gone.{{ column.sql }} as old_{{ column.sql }}, come.{{ column.sql }} as new_{{ column.sql }},
            {%- endfor %}
            coalesce(gone.key_number, come.key_number) as key_number,
            coalesce(-gone.surplus, 0) as old_rows,
            coalesce(come.surplus, 0) as new_rows,
            gone.rivals + come.rivals as rivals
        from (select * from numbered where surplus < 0) as gone
        full join (select * from numbered where surplus > 0) as come on gone.key_number = come.key_number and gone.place = come.place
    ),

    pairs as (
        select matched.*, case when rivals > 2 and ({{ differs }}) then 0 when old_rows < new_rows then old_rows else new_rows end as paired
        from matched
    )
{%- endmacro %}


{# A sum of fractions depends on the order of its rows, so its last digits do not count. #}
{% macro value_differs(column) %}
    {% set old, new = 'old_' ~ column.sql, 'new_' ~ column.sql %}
    {% set same = comparable(dict(column, sql=old)) ~ ' = ' ~ comparable(dict(column, sql=new)) ~ ' or (' ~ old ~ ' is null and ' ~ new ~ ' is null)' %}
    {% set near = ' or ' ~ is_near(old, new) if column.is_rounded else '' %}
    {{ return('case when ' ~ same ~ near ~ ' then 0 else 1 end = 1') }}
{% endmacro %}


{% macro is_near(one, other) -%}
    abs({{ one }} - {{ other }}) < 1e-9 + 1e-12 * abs({{ one }})
{%- endmacro %}


{% macro first_samples(query, order) %}
    {{ return(query ~ ' order by ' ~ order ~ ' offset 0 rows fetch next 3 rows only') }}
{% endmacro %}


{% macro sample_values(row, columns, prefix) %}
    {% set values = {} %}
    {% for column in columns %}{% do values.update({column.name: row[prefix ~ column.sql]}) %}{% endfor %}
    {{ return(values) }}
{% endmacro %}
