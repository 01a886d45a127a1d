{#
    The record behind fct_oee_restatement. Each build of fct_oee_shift writes it in its own transaction. It compares with
    staging_oee_figure and not with the mart's old rows, since those are gone if the mart has been dropped.
    macros/engine/causes/trail.sql explains the fields.
#}
{% macro fct_oee_shift__recorder() %}
    {{ return({
        'labels': ['shift_end_utc', 'shift_start_local', 'shift_day', 'shift_id', 'shift_desc'],
        'start': keep_first_figures, 'write': record_restatements, 'count': count_restatements, 'report': report_restatements,
    }) }}
{% endmacro %}


{% macro restatement_record() %}
    {{ return(state_table('staging_oee_restatement')) }}
{% endmacro %}


{% macro restatements_to_read() %}
    {{ return(state_input('staging_oee_restatement', 'shift_history')) }}
{% endmacro %}


{% macro restated_figures() %}
    {{ return([
        'runtime_seconds', 'downtime_seconds', 'excluded_seconds', 'unrated_seconds', 'expected_qty', 'good_qty', 'rejected_qty',
        'availability', 'performance', 'quality', 'oee',
    ]) }}
{% endmacro %}


{# The mart's rows that meet `condition`, as staging_oee_figure has them. A column that an edit has taken away is null. #}
{% macro present_figures(mart, condition) %}
    select {{ stored_shift('existing') }},
        max(cast({{ 'existing.shift_end_utc' if 'shift_end_utc' in mart.columns else 'existing.shift_start_utc' }} as {{ column_type('timestamp') }})) as shift_end_utc
        {%- for name in restated_figures() %},
        max(cast({{ 'existing.' ~ name if name in mart.columns else 'null' }} as {{ column_type('double') }})) as {{ name }}
        {%- endfor %}
    from {{ mart.table }} as existing
    where existing.ent_id is not null and existing.shift_start_utc is not null and {{ condition }}
    group by existing.ent_id, existing.shift_start_utc
{% endmacro %}


{% macro keep_figures(mart, condition) %}
    insert into {{ state_table('staging_oee_figure') }} (ent_id, shift_start_utc, shift_end_utc, {{ restated_figures() | join(', ') }})
    {{ present_figures(mart, condition) }};
{% endmacro %}


{# For a mart that is older than the record. #}
{% macro keep_first_figures(mart) %}
    {{ keep_figures(mart, 'not exists (select 1 from ' ~ state_table('staging_oee_figure') ~ ')') }}
{% endmacro %}


{# Whether the row `alias` of a state table is of a shift that this build replaces. The cast is for SQL Server's datetime. #}
{% macro is_of_replaced_shift(mart, alias) %}
    {%- if mart.must_rebuild or not is_shift_key(mart.key) %}{{ return('1 = 1') }}{% endif -%}
    exists (
        select 1 from {{ scratch('batch') }} as stale
        where {% for name in mart.key | map('lower') %}{{ ' and ' if not loop.first }}{{ alias }}.{{ name }} =
            cast(stale.{{ name }} as {{ 'bigint' if name == 'ent_id' else column_type('timestamp') }}){% endfor %}
    )
{%- endmacro %}


{% macro record_restatements(mart, causes) %}
    {%- set kept, record, figures = state_table('staging_oee_figure'), restatement_record(), restated_figures() %}
    {%- set is_compared = is_replaced(mart, 'existing') if is_shift_key(mart.key) else '1 = 1' %}
    {%- set columns %}{% for name in figures %}{{ name }}_before, {{ name }}_after, {% endfor %}{% endset %}
    insert into {{ record }} (ent_id, shift_start_utc, restated_at_utc, {{ columns }} change, cause)
    select
        ent_id, shift_start_utc, {{ timestamp_literal(mart.changed_at) }}, {{ columns }}
        case sides when 1 then 'removed' when 2 then 'added' else 'changed' end, coalesce(cause, 'unknown')
    from (
        select
            ent_id, shift_start_utc, sum(side) as sides, min(shift_end_utc) as shift_end_utc,
            {%- for name in figures %}
            max(case when side = 1 then {{ name }} end) as {{ name }}_before, max(case when side = 2 then {{ name }} end) as {{ name }}_after,
            {%- endfor %}
            {{ listed_texts('cause') }} as cause
        from (
            select 1 as side, {{ as_cause('null') }} as cause, ent_id, shift_start_utc, shift_end_utc, {{ figures | join(', ') }}
            from {{ kept }} as kept where {{ is_of_replaced_shift(mart, 'kept') }}
            union all
            select 2, null, present.* from ({{ present_figures(mart, is_compared) }}) as present
            union all
            select 0, cause, ent_id, shift_start_utc, null{{ ', null' * figures | length }} from {{ causes }} as causes
        ) as sides
        group by ent_id, shift_start_utc
    ) as shifts
    where shift_end_utc < {{ timestamp_literal(mart.now - modules.datetime.timedelta(days=1)) }}
        {#- The first figures restate nothing. #}
        and (exists (select 1 from {{ kept }}) or exists (select 1 from {{ record }}))
        and (sides <> 3 {%- for name in figures %} or {{ figure_differs(name ~ '_before', name ~ '_after') }}{% endfor %});

    delete from {{ kept }} where {{ is_of_replaced_shift(mart, quote_name(kept.identifier)) }};
    {{ keep_figures(mart, is_compared) }}
{% endmacro %}


{# A sum depends on its order in the last digits. #}
{% macro figure_differs(old, new) -%}
    abs({{ new }} - {{ old }}) > 1e-7 + 1e-11 * abs({{ old }}) or ({{ old }} is null and {{ new }} is not null) or ({{ new }} is null and {{ old }} is not null)
{%- endmacro %}


{% macro restatements_of_build(mart) -%}
    {{ restatement_record() }} as restated where restated_at_utc = {{ timestamp_literal(mart.changed_at) }}
{%- endmacro %}


{% macro count_restatements(mart) -%}
    (select count(*) from {{ restatements_of_build(mart) }} and {{ is_of_replaced_shift(mart, 'restated') }})
{%- endmacro %}


{# One entry for each list of causes. #}
{% macro report_restatements(mart) %}
    {% set sums, entries = {'good_qty': 'good', 'rejected_qty': 'rejected', 'downtime_seconds': 'seconds of downtime'}, [] %}
    {% set sql %}
        select cause, count(*) as shifts, max(abs(oee_after - oee_before)) as largest
            {%- for name in sums %}, sum(coalesce({{ name }}_after, 0) - coalesce({{ name }}_before, 0)) as {{ name }}{% endfor %}
        from {{ restatements_of_build(mart) }}
        group by cause order by shifts desc, cause
    {% endset %}
    {% for row in query_rows(sql) %}
        {% set entry = {'cause': row['cause'], 'shifts': row['shifts'] | int, 'largest_oee_change': row['largest'] | float(0)} %}
        {% set parts = ['{:,} shift{}'.format(entry.shifts, '' if entry.shifts == 1 else 's')] %}
        {% if entry.largest_oee_change > 1e-7 %}{% do parts.append('OEE by up to {:.2f} points'.format(entry.largest_oee_change * 100)) %}{% endif %}
        {% for name, words in sums.items() %}
            {% set change = row[name] | float | round(3) %}
            {% do entry.update({name ~ '_change': change}) %}
            {% if change %}{% do parts.append('{:+,.12g} {}'.format(change, words)) %}{% endif %}
        {% endfor %}
        {% do entries.append(dict(entry, text=parts | join(', ') ~ ' (' ~ entry.cause ~ ')')) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{# For the lake: only an old shift can have gained a row, so those of a busy cycle are not looked up. #}
{% macro fct_oee_restatement__stale_after_fct_oee_shift(changes) %}
    select {{ stored_shift('changes') }} from {{ changes }} as changes where changes.shift_start_utc < {{ add_minutes(utc_now(), -23 * 60) }}
{% endmacro %}
