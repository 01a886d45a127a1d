{# For `curator plan`: the mart that has the `figures`, and those that only a deploy can fill. #}
{% macro plan_roles() %}
    {{ return({'figures': 'fct_oee_shift', 'left_out': ['fct_oee_restatement']}) }}
{% endmacro %}


{# How many shifts a deploy would add to fct_oee_restatement, by the rule of record_restatements(). #}
{% macro plan_restated_shifts(production, since) %}
    {% set tables = {'old': production, 'new': node_relation(named_input('fct_oee_shift'))} %}
    {% set found, figures = read_columns(tables), restated_figures() %}
    {% if not (found.old and count_rows(production)) %}{{ return(0) }}{% endif %}
    {% set recent = 'existing.shift_day >= ' ~ timestamp_literal(since) if since else '1 = 1' %}
    {% set shifts %}
        ({{ present_figures({'table': tables.old, 'columns': found.old}, recent) }}) as was
        full join ({{ present_figures({'table': tables.new, 'columns': found.new}, recent) }}) as will
            on was.ent_id = will.ent_id and was.shift_start_utc = will.shift_start_utc
        where (was.shift_end_utc < {{ add_minutes(utc_now(), -24 * 60) }} or will.shift_end_utc < {{ add_minutes(utc_now(), -24 * 60) }})
            and (was.ent_id is null or will.ent_id is null {%- for name in figures %} or {{ figure_differs('was.' ~ name, 'will.' ~ name) }}{% endfor %})
    {% endset %}
    {{ return(count_rows(shifts)) }}
{% endmacro %}


{# The figures by entity and month, where they differ, the largest change first. Each side has its own oee_ratios(). #}
{% macro plan_figures(production, since) %}
    {% set shifts, entities = named_input('fct_oee_shift'), named_input('dim_entity') %}
    {% set found = read_columns({'before': production, 'entities': node_relation(entities) if entities else none}) %}
    {% set recorded = query_rows('select oee_ratios from ' ~ state_table('staging_mart_sql') ~ ' where oee_ratios is not null order by built_at_utc desc') %}
    {% set figures, changes, rows = ('oee', 'good_qty', 'rejected_qty', 'downtime_seconds'), [], [] %}
    {% for name in figures %}{% do changes.append('abs(coalesce(new_' ~ name ~ ', 0) - coalesce(old_' ~ name ~ ', 0))') %}{% endfor %}
    {% set sides = [('new', node_relation(shifts), oee_ratios())]
        + ([('old', production, recorded[0][0] if recorded else oee_ratios())] if found.before else []) %}
    {% set sql %}
        select compared.*, {{ '(select max(ent_name) from ' ~ node_relation(entities) ~ ' as named where named.ent_id = compared.ent_id)'
            if 'ent_name' in found.entities else 'null' }} as ent_name
        from (
            select
                ent_id, in_year, in_month
                {%- for name in figures %}{% for side in ('old', 'new') %}, max(case when side = '{{ side }}' then {{ name }} end) as {{ side }}_{{ name }}{% endfor %}{% endfor %}
            from (
                {%- for side, table, ratios in sides %}
                {{ 'union all' if not loop.first }}
                select '{{ side }}' as side, ent_id, in_year, in_month, {{ figures | join(', ') }}
                from (select totals.*, {{ ratios }} from ({{ monthly_totals(table, since) }}) as totals) as rated
                {%- endfor %}
            ) as both_sides
            group by ent_id, in_year, in_month
        ) as compared
        where {% for name in figures %}{{ ' or ' if not loop.first }}{{ value_differs({'sql': name, 'is_rounded': true}) }}{% endfor %}
        order by round(cast({{ changes[0] }} as decimal(38, 12)), 9) desc, {{ changes[1] }} + {{ changes[2] }} desc, {{ changes[3] }} desc, ent_id, in_year, in_month
    {% endset %}
    {% for row in query_rows(sql) %}
        {% set before, after = {}, {} %}
        {% for name in figures %}{% do before.update({name: row['old_' ~ name]}) %}{% do after.update({name: row['new_' ~ name]}) %}{% endfor %}
        {% do rows.append({
            'ent_id': row['ent_id'], 'ent_name': row['ent_name'], 'month': '%04d-%02d' % (row['in_year'] or 0, row['in_month'] or 0), 'before': before, 'after': after,
        }) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro monthly_totals(shifts, since) -%}
    {%- set year, month = ('year(shift_day)', 'month(shift_day)') if target.type == 'sqlserver'
        else ('cast(extract(year from shift_day) as int)', 'cast(extract(month from shift_day) as int)') %}
    select
        ent_id, {{ year }} as in_year, {{ month }} as in_month
        {%- for name in ('runtime_seconds', 'downtime_seconds', 'excluded_seconds', 'unrated_seconds', 'expected_qty', 'good_qty', 'rejected_qty') %},
        sum(cast({{ name }} as {{ column_type('double') }})) as {{ name }}
        {%- endfor %}
    from {{ shifts }}{{ ' where shift_day >= ' ~ timestamp_literal(since) if since }}
    group by ent_id, {{ year }}, {{ month }}
{%- endmacro %}
