{#
    The rows of `relation`, which has the model's columns, that differ from the curated table. This is the
    one place that says whether a row has changed. Each row gets a curator_action:

        insert, update   a row of MES that is new, or has other values
        fill             a row that only lacks the values of new columns
        revive           a row of MES that is marked deleted
        return           a row of MES that had left, and is back as it was
        delete, purge    a row that has left, which the model takes for deleted or for purged
        unlogged         a row that has left with no entry in the delete log
        restore          a row that is marked deleted, though its record says otherwise

    departures/reuse.sql later makes a `reuse` of each update or revive that is another row.

    It also gets curator_is_late, which is the SQL `is_late`, and curator_departure, which is why the curated row had
    left MES, if it had. That is `logged` where it has left and come between two polls. `selected` is what else to select of it.
#}
{% macro changes_query(build, relation, is_late, selected='batch.*') %}
    {%- set type, key = build.type, build.output.key | map(attribute='sql') | list %}
    {%- set was_deleted, compared = is_marked_deleted(type), [] %}
    {%- for column in build.output.data if column.name | lower in type.columns %}{% do compared.append(column) %}{% endfor %}
    select * from (
        select
            {{ selected }},
            case
                {%- if type.deletes %}
                when not {{ build.output.is_upsert }} then case
                    when {{ is_flag_wrong(type) }} then case when {{ was_deleted }} then 'restore' else 'delete' end
                    when {{ was_deleted }} or noted.departure <> 'missing' then null
                    when cast(batch.is_deleted as int) = 0 then 'purge'
                    {%- if type.deletes == 'log' %}
                    when batch.delete_context = {{ text_literal(missing_context()) }} then 'unlogged'
                    {%- endif %}
                    else 'delete'
                end
                {%- endif %}
                when curated.{{ key[0] }} is null then 'insert'
                when {{ was_deleted }} then 'revive'
                {%- set is_fill = only_lacks_values(build, compared) %}
                when {{ rows_differ('batch', 'curated', compared) }} then {{ 'case when ' ~ is_fill ~ " then 'fill' else 'update' end" if is_fill else "'update'" }}
                when noted.departure is not null then 'return'
            end as curator_action,
            {%- if type.deletes == 'log' %}
            coalesce(noted.departure, case when {{ build.output.is_upsert }} and batch.deleted_at_utc >= curated.curated_at_utc then 'logged' end) as curator_departure,
            {%- else %}
            noted.departure as curator_departure,
            {%- endif %}
            {%- if selected == 'batch.*' %}{{ likeness_of_change(build) }},{% endif %}
            {{ is_late }} as curator_is_late
        from {{ relation }} as batch
        {%- set values = row_key(build, 'batch.') %}
        {%- for table, alias in ((type.table, 'curated'), (departure_records(type), 'noted')) %}
        left join {{ table }} as {{ alias }} on {{ 'noted.ended_at_utc is null and' if not loop.first }}
            {%- for value in values %}
            {{ 'and ' if not loop.first }}{{ alias }}.{{ key[loop.index0] }} = {{ value }}
            {%- endfor %}
            {%- if build.window.part == 'batch' %} and {{ may_be_in_batch(build.load, alias ~ '.') }}{% endif %}
        {%- endfor %}
    ) as compared
    where curator_action is not null
    {#- An audit leaves the rows of the type's next window to that build. #}
    {%- if build.window.kind == 'audit' and not build.load.is_backfill %} and curator_is_late = 1{% endif %}
{% endmacro %}


{# For changes_query(): 1 if the lookback window would not have seen the change. It sees a recent delete where `is_judged` holds. #}
{% macro is_past_lookback(build, is_judged='1 = 1') -%}
    {%- set type, window, is_upsert = build.type, build.window, build.output.is_upsert %}
    {#- Nothing says when a table that is compared whole has changed. #}
    {%- if type.is_whole %}{{ return('1') }}{% endif %}
    {%- set stamp = output_column(build, type.change_column) if stamp_column(type, type.columns) else none -%}
    case
        {%- if type.deletes == 'log' %}
        when batch.delete_context = {{ text_literal(missing_context()) }} and not {{ is_upsert }} then 1
        {%- endif %}
        {%- if type.deletes %}
        when batch.deleted_at_utc >= {{ timestamp_literal(window.lookback) }} and {{ is_judged }} then 0
        when not {{ is_upsert }} then 1
        {%- endif %}
        when {{ 'batch.' ~ stamp.sql ~ ' < ' ~ timestamp_literal(window.lookback_local) if stamp else '1 = 1' }} then 1
        else 0
    end
{%- endmacro %}


{# The key of a row of the model, whether it is a row of MES or a verdict: one expression a column. #}
{% macro row_key(build, prefix) %}
    {% set values = [] %}
    {% for column in build.output.key %}
        {% set value = converted_value(column, prefix) %}
        {% do values.append('coalesce(' ~ value ~ ', ' ~ prefix ~ build.output.deleted_key[loop.index0].sql ~ ')' if build.type.deletes else value) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{# Whether the row `alias` has the key of the row `changes`. #}
{% macro is_row_of_change(build, alias='curated') -%}
    {%- for value in row_key(build, 'changes.') %}{{ ' and ' if not loop.first }}{{ alias }}.{{ build.output.key[loop.index0].sql }} = {{ value }}{% endfor -%}
{%- endmacro %}


{# Whether the row `curated` has the key of the model's row `alias`. #}
{% macro is_row_of_model(build, alias) -%}
    {%- for column in build.output.key %}{{ ' and ' if not loop.first }}curated.{{ column.sql }} = {{ converted_value(column, alias ~ '.') }}{% endfor -%}
{%- endmacro %}


{#
    Runs the model into the scratch table `batch`, and its changes into `changes`. A long window is
    compared straight from the model, since a copy of it could fill the room for temporary tables.
    Returns what count_changes() does.
#}
{% macro find_changes(build, is_late) %}
    {% do write_merge_script(build, is_late) %}
    {% set type, window = build.type, build.window %}
    {% set given = model_rows(build, scratch('model')) %}
    {% set rows = given if window.is_long else scratch('batch') %}
    {% set read_model = make_room_for_all_rows() if window.is_long
        else create_scratch_table(rows, 'select * from ' ~ given ~ ' as given') ~ prefer_key_lookups(type.table, rows) %}
    {% set may_return = type.deletes and not window.reads_all and window.part != 'batch' %}

    {% set found = count_changes(build, rows, is_late, read_model, may_return) %}
    {% if can_read_a_row_twice() and total_of(found, ['bad key']) %}
        {% do drop_scratch_tables(['batch', 'changes']) %}
        {% set found = count_changes(build, rows, is_late, read_model, may_return) %}
    {% endif %}
    {% do refuse_bad_keys(type, total_of(found, ['bad key'])) %}

    {% if total_of(found, ['returned']) %}
        {% do drop_scratch_tables(['changes']) %}
        {% do fetch_returned_rows(build, rows) %}
        {% set found = count_changes(build, with_returned_rows(build, rows), is_late) %}
        {% do refuse_bad_keys(type, total_of(found, ['bad key'])) %}
    {% endif %}
    {% do refuse_other_rows(build, found) %}
    {{ return(found) }}
{% endmacro %}


{# In a round trip of its own: SQL Server compiles a batch against the tables that exist when it arrives. #}
{% macro drop_scratch_tables(names) %}
    {% do adapter.execute(drop_statements(names)) %}
{% endmacro %}


{% macro drop_statements(names) -%}
    {% for name in names %}drop table if exists {{ scratch(name) }}; {% endfor %}
{%- endmacro %}


{# The rows of count_actions(). More actions count each `other row`, each `bad key`, and the keys that have `returned`. #}
{% macro count_changes(build, rows, is_late, before='', may_return=false) %}
    {% set key, is_upsert = build.output.key | map(attribute='sql') | list, build.output.is_upsert %}
    {% set is_ranged = build.window.part == 'batch' and may_be_in_batch(build.load, '') != '1 = 1' %}
    {% set sql %}
        {{ before }}
        {{ join_without_loops() if is_ranged }}
        {{ create_scratch_table(scratch('changes'), changes_query(build, rows, is_late)) }}
        {{ join_freely() if is_ranged }}
        {{ count_actions() }}
        union all
        select 'other row', 0, count(*) from {{ scratch('changes') }} where {{ is_other_change() }}
        union all
        select 'bad key', 0, count(*)
        from (
            {{ invalid_keys(rows, key, is_upsert) }}
            {%- if build.window.is_long %}
            {#- That reads MES a second time, and may not see what the first read did. #}
            union
            {{ invalid_keys(scratch('changes'), key, is_upsert) }}
            {%- endif %}
        ) as bad
        {%- if may_return %}
        union all
        select 'returned', 0, count(*) from {{ rows }} as batch where {{ has_returned(build) }}
        {%- endif %}
    {% endset %}
    {{ return(query_rows(sql)) }}
{% endmacro %}
