{#
    MES can give the key of a row that has left to another row. The earlier one is then *displaced*: its last version keeps
    its values, its record says so, and live() goes on giving it. This tells such a row of `changes` from an edit.
#}

{# Those of `columns` that say something of the row, and not only of its last write. binary(8) is a rowversion. #}
{% macro own_values(type, columns) %}
    {% set kept, of_write = [], curator_columns() + [type.change_column | lower, 'last_edit_by'] %}
    {% for column in columns if column.name | lower not in of_write and column.type != 'binary(8)' %}{% do kept.append(column) %}{% endfor %}
    {{ return(kept) }}
{% endmacro %}


{# Returns the rows of count_actions(). The whole delete log is read only for a row whose event has moved on by over a week. #}
{% macro find_reused_keys(build) %}
    {% set type, mark = build.type, mark_reused_keys(build) ~ count_actions() %}
    {% set event = output_column(build, type.event_column or '') %}
    {% if type.deletes != 'log' or not holds_times(event) %}{{ return(query_rows(mark)) }}{% endif %}
    {% set changes = quote_name(scratch('changes')) %}
    {% set has_moved_on %}
        {{ changes }}.curator_action = 'update' and {{ changes }}.curator_departure is null and {{ is_row_of_model(build, changes) }}
            and {{ is_older_than(first_time(type, 'curated', [event]), purge_ages().usual, first_time(type, changes, [event])) }}
    {% endset %}
    {% set counts = query_rows(
        mark ~ " union all select 'moved on', 0, count(*) from " ~ scratch('changes') ~ ' inner join ' ~ type.table ~ ' as curated on ' ~ has_moved_on
    ) %}
    {{ return(query_rows(note_unread_entries(type, has_moved_on) ~ mark) if total_of(counts, ['moved on']) else counts) }}
{% endmacro %}


{# If the clock has stepped, the entry of an old row can be dated before the window, or before the row's curated_at_utc. #}
{% macro note_unread_entries(type, condition) %}
    update {{ scratch('changes') }}
    set curator_departure = 'logged', deleted_at_utc = logged.departed_at_utc, delete_context = logged.delete_context
    from {{ type.table }} as curated
    inner join ({{ logged_keys(type, timestamp_literal(modules.datetime.datetime.min)) }}) as logged on {{ same_key(type, 'logged', 'curated') }}
    where {{ condition }} and {{ is_older_than('logged.happened_at_utc', purge_ages().usual, 'logged.departed_at_utc') }};
{% endmacro %}


{% macro mark_reused_keys(build) %}
    {%- set type, changes = build.type, quote_name(scratch('changes')) %}
    {%- set stamp = output_column(build, type.change_column) %}
    update {{ scratch('changes') }} set curator_action = 'reuse'
    from {{ type.table }} as curated
    where {{ changes }}.curator_action in ('update', 'revive') and {{ is_row_of_model(build, changes) }} and (
        ({{ changes }}.curator_departure is not null and {{ is_not_the_row_that_left(build, changes) }})
        or {{ is_much_later_event(build, changes) }}
        {%- if has_counted_key(build) and stamp %}
        {#- It left unseen: the table was emptied, and its numbers have started again. #}
        or curated.curated_at_utc <= (select curated.curated_at_utc {{ lost_highest_row(build) }} and {{ was_emptied(build) }})
        {%- endif %}
    );
{% endmacro %}


{# The row `curated` left unseen: the event of `alias` happened long after it was last written, or after its event and with other values. #}
{% macro is_much_later_event(build, alias) -%}
    {%- set type = build.type %}
    {%- set stamp, event = output_column(build, type.change_column), output_column(build, type.event_column or '') %}
    {%- if not (stamp and holds_times(event)) or type.deletes == 'log' %}{{ return('1 = 0') }}{% endif %}
    {%- set others, happened = own_values(type, build.output.data) | reject('eq', event) | list, first_time(type, alias, [event]) -%}
    (
        ({{ is_another_event(build, alias) }} and {{ is_older_than(first_time(type, 'curated', [stamp]), purge_ages().usual, happened) }})
        or ({{ is_older_than(first_time(type, 'curated', [event]), purge_ages().usual, happened) }}
            and {{ rows_differ(alias, 'curated', others) if others else '1 = 0' }})
    )
{%- endmacro %}


{# Whether the row `alias` is another than the row `curated`, which has left. What a restore of MES brings back has no later stamp. #}
{% macro is_not_the_row_that_left(build, alias) -%}
    {%- set stamp = output_column(build, build.type.change_column) -%}
    {{ rows_differ(alias, 'curated', own_values(build.type, build.output.data)) }}
    {%- if stamp %} and ({{ is_another_event(build, alias) }} or coalesce({{ alias }}.{{ stamp.sql }}, {{ end_of_time() }}) > curated.{{ stamp.sql }}){% endif %}
{%- endmacro %}


{# Whether the version of the row `curated` may be another row's after all, so that it must never be trimmed. #}
{% macro may_be_reused(build) -%}
    {{ is_another_event(build, 'changes') }}
    {%- if has_counted_key(build) and build.type.deletes != 'compare' %} or exists (select 1 {{ lost_highest_row(build) }}){% endif %}
{%- endmacro %}


{% macro is_another_event(build, alias) %}
    {% set column = event_column(build.type, build.type.columns) %}
    {% set given = output_column(build, column.name) if column else none %}
    {{ return(alias ~ '.' ~ given.sql ~ ' <> curated.' ~ column.sql if given else '1 = 0') }}
{% endmacro %}


{% macro has_counted_key(build) %}
    {{ return(build.type.key | length == 1 and type_capacity(build.output.key[0].type).kind == 'exact' and has_plain_key(build.type)) }}
{% endmacro %}


{# The `from` and `where` of the highest curated key, if MES lacks it with no word of why, as after a truncate or a restore. #}
{% macro lost_highest_row(build) -%}
    {%- set type, key = build.type, build.output.key[0].sql -%}
    from {{ type.table }} as curated
    where curated.{{ key }} = (select max({{ key }}) from {{ type.table }}) and {{ has_no_record(type) }} and not {{ is_in_mes(type) }}
    {%- if type.deletes == 'log' %}
        and not exists (select 1 from {{ scratch('changes') }} as changes where {{ is_row_of_change(build) }} and changes.curator_action <> 'unlogged')
    {%- endif %}
{%- endmacro %}


{# Whether MES has lost many keys below that of the row `curated`, and has kept no row that is as old. #}
{% macro was_emptied(build) -%}
    {%- set type, stamp = build.type, stamp_column(build.type, build.type.source_columns) -%}
    (select min({{ stamp.sql }}) from {{ type.source }}) > curated.{{ stamp_column(type, type.columns).sql }}
    and cast(curated.{{ build.output.key[0].sql }} as decimal(38, 0))
        - (select max({{ type.source_columns[type.key[0] | lower].sql }}) from {{ type.source }}) > {{ type.settings.brake_empty_rows | int }}
{%- endmacro %}
