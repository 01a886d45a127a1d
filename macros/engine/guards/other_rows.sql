{#
    Another MES can stand behind the same names, as when a test system's database is restored over production's. It gives
    itself away by its content: keys that the copy knows hold other rows. The build that finds that writes nothing, and
    stops every type: see other_source.sql. docs/how-to/recovery.md has the rule in words.
#}

{# A key or two can be reused or rewritten in any MES. #}
{% macro fewest_other_rows() %}
    {{ return(10) }}
{% endmacro %}


{# `counts` are those of count_changes(). A usual build has no other row, and sends nothing here. #}
{% macro refuse_other_rows(build, counts) %}
    {% set others = total_of(counts, ['other row']) %}
    {% if others and 4 * others >= total_of(counts, ['update', 'revive']) and not is_being_accepted(build.status) and is_other_mes(build) %}
        {% do stop_every_type(build, other_rows(build), others) %}
    {% endif %}
{% endmacro %}


{# The same MES has other rows too, but they are new ones under reused keys, or lie scattered among rows that are as they were. #}
{% macro is_other_mes(build) %}
    {% set type, key = build.type, build.output.key[0].sql %}
    {% set sql %}
        {{ mark_reused_keys(build) if type.can_reuse_keys }}
        select count(*) as other_rows, count(case when curator_is_recent = 0 then 1 end) as old_others,
            count(case when curator_action = 'reuse' then 1 end) as reused_keys
        from {{ other_rows(build) }}
    {% endset %}
    {% set others, old, reused = query_rows(sql)[0] | map('int') %}
    {% if not others %}{{ return(false) }}{% endif %}
    {% set is_unread = 'not exists (select 1 from ' ~ scratch('changes') ~ ' as changes where ' ~ is_row_of_change(build) ~ ')' %}

    {# They were written while the copy saw its own rows under their keys, and they fill most of their range of keys. #}
    {% if old >= fewest_other_rows() %}
        {% set bounds = '(select min(' ~ key ~ ') from ' ~ other_rows(build) ~ ') and (select max(' ~ key ~ ') from ' ~ other_rows(build) ~ ')' %}
        {% set is_among_them = ' and curated.' ~ key ~ ' between ' ~ bounds if has_counted_key(build) else '' %}
        {% if sample_of_mes(build, is_unread ~ is_among_them).same < [old, 500] | min %}{{ return(true) }}{% endif %}
    {% endif %}

    {# A restore or a purge leaves rows that the copy knows. #}
    {% set rest = sample_of_mes(build, is_unread) %}
    {% if rest.same > rest.other or others + rest.other < fewest_other_rows() %}{{ return(false) }}{% endif %}

    {# A truncate leaves none, and its numbers start again. #}
    {% set is_emptied = reused == others or (has_counted_key(build) and count_rows('(select 1 as one ' ~ lost_highest_row(build) ~ ') as lost')) %}
    {{ return(rest.other > 0 or not is_emptied) }}
{% endmacro %}


{# The `from` and `where` of the other rows of `changes`. One that the copy has as a version has come back with a restore of MES. #}
{% macro other_rows(build) -%}
    {%- set stamp = output_column(build, build.type.change_column).sql -%}
    {{ scratch('changes') }} as other where {{ is_other_change() }} and not exists (
        select 1 from {{ build.type.versions }} as curated where {{ is_row_of_model(build, 'other') }} and curated.{{ stamp }} = other.{{ stamp }}
    )
{%- endmacro %}


{# Of a row of `changes`. A key whose row is known to have left is free for a recent one. #}
{% macro is_other_change() -%}
    curator_action in ('update', 'revive', 'reuse') and (curator_departure is null or curator_is_recent = 0) and {{ is_other_row() }}
{%- endmacro %}


{# Of the columns of likeness(). A correction changes a row's time or some of its values, and leaves the rest. #}
{% macro is_other_row() -%}
    curator_is_restamped = 1 and (
        (curator_time_differs = 1 and (curator_differing >= 2 or (curator_differing = 1 and curator_agreeing = 0)))
        or (curator_text_differs = 1 and curator_differing >= 3
            and (curator_agreeing = 0 or (curator_time_differs is null and curator_differing > curator_agreeing)))
    )
{%- endmacro %}


{# For changes_query(): likeness(), and whether the row `batch` is recent, so that it can have come after the row `curated`. #}
{% macro likeness_of_change(build) -%}
    {%- set compared, window = compared_columns(build), build.window %}
    {%- set stamp = compared.stamp.sql if compared.stamp else none %}
    {{ likeness(compared, 'batch') }},
    {%- if stamp %}
    {%- set earliest = timestamp_literal(minutes_before(window.lookback, 2 * 1440) if window.lookback.year > 1 else window.lookback) %}
    case
        {#- The day allows for MES's time zone, and for a late commit. #}
        when noted.departure is not null then case when batch.{{ stamp }} < {{ add_minutes('noted.departed_at_utc', -1440) }} then 0 else 1 end
        when batch.{{ stamp }} < {{ timestamp_literal(window.lookback_local) }} then 0
        {%- for time in compared.times %}
        when batch.{{ time.sql }} = curated.{{ time.sql }} then 1
        when batch.{{ time.sql }} < curated.{{ time.sql }} or batch.{{ time.sql }} < {{ earliest }} then 0
        {%- endfor %}
        else 1
    end
    {%- else %} 1{% endif %} as curator_is_recent
{%- endmacro %}


{#
    How the row `alias` compares with the row `curated`, as a select list. A null on either side says nothing. A row that MES has
    not stamped since is the same row, whatever an edited model now makes of it. `spelt` has the row's own names for curated columns, where they differ.
#}
{% macro likeness(compared, alias, spelt={}) -%}
    {%- set as_text, pairs = own_text('<value>'), [] %}
    {%- for column in compared.others %}
        {%- set form = as_text if column.is_text else '<value>' %}
        {%- set value = alias ~ '.' ~ spelt.get(column.sql, column.sql) %}
        {%- do pairs.append((form.replace('<value>', value), form.replace('<value>', 'curated.' ~ column.sql), column.is_text)) %}
    {%- endfor %}
    {%- set stamp = compared.stamp.sql if compared.stamp else none %}
    {{ 'case when ' ~ alias ~ '.' ~ spelt.get(stamp, stamp) ~ ' <> curated.' ~ stamp ~ ' then 1 else 0 end' if stamp else 0 }} as curator_is_restamped,
    case
        {%- for time in compared.times %}
        {%- set own = alias ~ '.' ~ spelt.get(time.sql, time.sql) %}
        when {{ own }} = curated.{{ time.sql }} then 0 when {{ own }} <> curated.{{ time.sql }} then 1
        {%- endfor %}
        when 1 = 0 then 0
    end as curator_time_differs,
    case when 1 = 0{% for new, old, is_text in pairs if is_text %} or {{ new }} <> {{ old }}{% endfor %} then 1 else 0 end as curator_text_differs,
    0{% for new, old, is_text in pairs %} + case when {{ new }} <> {{ old }} then 1 else 0 end{% endfor %} as curator_differing,
    0{% for new, old, is_text in pairs %} + case when {{ new }} = {{ old }} then 1 else 0 end{% endfor %} as curator_agreeing
{%- endmacro %}


{#
    The columns that MES, the model and the copy all have, of one plain kind. `times` say when a row came to be, the best first.
    Where a type has those, its other times follow from them. With no `stamp`, nothing is compared.
#}
{% macro compared_columns(build) %}
    {% set type, stamp, created, event, plain = build.type, [], [], [], [] %}
    {% set kinds = '(n?varchar|n?char|character|n?text)\\b|(timestamp|date|smalldate)|'
        ~ '(?:tiny|small|big)?int(?:eger)?$|numeric|decimal|real$|float$|double|bit$|bool' %}
    {% set kind_of, skipped = modules.re.compile('(?!.*\\[)(?:' ~ kinds ~ ')').match, type.key | map('lower') | list + ['last_edit_by'] %}
    {% set skipped = skipped + type.erasures | map(attribute='column') | list %}
    {% for column in build.output.data if type.meta.get('check_source', true) %}
        {% set name, kind = column.name | lower, kind_of(column.type or '') %}
        {% set in_mes = kind_of(type.source_columns[name].type) if name in type.source_columns and name in type.columns else none %}
        {% if not kind or not in_mes or kind.lastindex != in_mes.lastindex or (column.type == 'boolean') != (in_mes.string == 'boolean') %}
        {% elif name == type.change_column | lower %}{% do stamp.append(column) %}
        {% elif kind.lastindex == 2 and name.startswith('creat') %}{% do created.append(column) %}
        {% elif kind.lastindex == 2 and name == (type.event_column or '') | lower %}{% do event.append(column) %}
        {% elif name not in skipped %}{% do plain.append({'sql': column.sql, 'is_text': kind.lastindex == 1, 'is_time': kind.lastindex == 2}) %}
        {% endif %}
    {% endfor %}
    {% set others = plain | rejectattr('is_time') | list if created or event else plain %}
    {{ return({'stamp': stamp[0], 'times': created + event, 'others': others[:50]} if stamp else {'stamp': none, 'times': [], 'others': []}) }}
{% endmacro %}


{# Of up to 1,000 curated rows that meet `condition` and whose keys MES has: how many are the `same` there, and how many `other` rows. #}
{% macro sample_of_mes(build, condition) %}
    {% set type = build.type %}
    {% if not has_plain_key(type) %}{{ return({'same': 0, 'other': 0}) }}{% endif %}
    {% set spelt = {} %}
    {% for name, column in type.source_columns.items() if name in type.columns %}{% do spelt.update({type.columns[name].sql: column.sql}) %}{% endfor %}
    {% set sql %}
        select
            count(case when curator_differing = 0 and coalesce(curator_time_differs, 0) = 0 then 1 end) as same_in_mes,
            count(case when {{ is_other_row() }} then 1 end) as other_in_mes
        from (
            select {{ likeness(compared_columns(build), 'mes', spelt) }}
            from {{ type.source }} as mes
            inner join {{ type.table }} as curated on {{ mes_has_key(type, 'curated.') }}
            where {{ condition }}
            order by curated.{{ build.output.key[0].sql }} desc offset 0 rows fetch next 1000 rows only
        ) as sampled
    {% endset %}
    {{ return(dict(zip(('same', 'other'), query_rows(sql)[0] | map('int')))) }}
{% endmacro %}
