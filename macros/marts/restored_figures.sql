{#
    For `curator restore`: the restatements, and the figures that the next build of fct_oee_shift compares with, by the mart that has them in the lake.
    So that build records what MES has changed since, and nothing else. The copy keeps a figure that may be newer than the lake's.
#}
{% macro restored_figures(published) %}
    {% set record, kept, loads = restatement_record(), state_table('staging_oee_figure'), {} %}
    {% set found, figure = read_columns({'record': record, 'kept': kept}), quote_name(kept.identifier) %}
    {% set stale %}
        delete from {{ kept }}
        where shift_end_utc < {{ timestamp_literal(published - modules.datetime.timedelta(days=1)) }}
            and exists (select 1 from {{ restore_stage() }} as lake where lake.ent_id = {{ figure }}.ent_id and lake.shift_start_utc = {{ figure }}.shift_start_utc)
            and not exists (
                select 1 from {{ record }} as own
                where own.ent_id = {{ figure }}.ent_id and own.shift_start_utc = {{ figure }}.shift_start_utc and own.restated_at_utc > {{ timestamp_literal(published) }}
            )
    {% endset %}
    {% for mart, table, columns, key, first in (
        ('fct_oee_restatement', record, found.record, ['ent_id', 'shift_start_utc', 'restated_at_utc'], []),
        ('fct_oee_shift', kept, found.kept, ['ent_id', 'shift_start_utc'], [stale]),
    ) %}
        {% set shape = {'table': table, 'exists': true, 'columns': columns, 'given': columns | list} %}
        {% do loads.update({mart: restored_load(shape, [], first + [add_missing_rows(table, columns, key, key[-1])])}) %}
    {% endfor %}
    {{ return(loads) }}
{% endmacro %}
