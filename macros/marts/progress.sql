{#
    How a mart knows what is new to it. A type's changes are its rows whose curated_at_utc is past
    the curated_through_utc that the mart last read: the two commit together. Another mart's changes
    are the shifts that it has left in staging_mart_backlog.
#}

{# Begins the transaction, and returns the mart with what has happened to each of its inputs. #}
{% macro open_mart(table, meta, sql) %}
    {% set key = meta.get('replace_by', []) %}
    {% set inputs, relations, locks = [], {'this mart': table}, {} %}
    {% for node in input_nodes() %}
        {% set kind = 'type' if node.config.incremental_strategy == 'curate' else node.config.materialized %}
        {% do inputs.append({'name': node.name, 'kind': kind, 'table': node_relation(node)}) %}
        {% do relations.update({node.name: inputs[-1].table}) %}
        {% if kind == 'mart' %}{% do locks.update({node.name: false}) %}{% endif %}
    {% endfor %}
    {% do locks.update({model.name: true}) %}
    {% do begin_with(session_settings(settings()) ~ lock_marts(dict(locks | dictsort))) %}

    {% set found = read_columns(relations) %}
    {% do store_result('input_columns', response=found) %}
    {% set shapes = [] %}
    {% for input in inputs %}
        {% do input.update({'columns': found[input.name]}) %}
        {% for name, column in input.columns.items() if name in sql %}{% do shapes.append(column.type) %}{% endfor %}
    {% endfor %}
    {% set mart = {
        'id': text_literal(model.name), 'table': table, 'columns': found['this mart'], 'meta': meta, 'sql': sql,
        'key': key, 'inputs': inputs, 'signature': local_md5(sql ~ shapes ~ key),
    } %}

    {% set reasons = [not mart.columns, not inputs, invocation_args_dict.get('full_refresh')] %}
    {% for row in (query_rows(progress_query(mart)) if inputs else []) %}
        {% set input = inputs[row['place'] | int] %}
        {% do input.update({
            'since': row['read_through_utc'],
            'through': row['curated_through_utc'] if row['oldest_utc'] else none,
            'has_changes': row['has_backlog'] == 1 or (row['newest_utc'] and row['read_through_utc'] and row['newest_utc'] > row['read_through_utc']),
        }) %}
        {% do mart.update({
            'now': row['now_utc'], 'built_at': row['built_at_utc'], 'has_readers': row['has_readers'] == 1, 'is_open': row['is_open'] == 1,
        }) %}
        {% do reasons.extend([
            row['signature'] != mart.signature,
            input.kind not in ('type', 'mart'),
            input.kind == 'type' and has_lost_track(row),
            input.has_changes and not key,
        ]) %}
    {% endfor %}
    {% do mart.update({'must_rebuild': reasons | select | list | length > 0, 'is_open': mart.get('is_open', false)}) %}
    {{ return(mart) }}
{% endmacro %}


{# The type was loaded anew, so rows may be gone without a trace; or its clock has gone back. #}
{% macro has_lost_track(row) %}
    {% set since, oldest, through = row['read_through_utc'], row['oldest_utc'], row['curated_through_utc'] %}
    {% if not since %}
        {{ return(oldest is not none) }}
    {% endif %}
    {{ return(not oldest or not through or oldest > since or through < since) }}
{% endmacro %}


{% macro progress_query(mart) %}
    {%- set status, no_time = state_table('staging_mart_status'), 'cast(null as ' ~ column_type('timestamp') ~ ')' %}
    select
        inputs.place, inputs.oldest_utc, inputs.newest_utc, types.curated_through_utc,
        status.read_through_utc, status.signature, status.built_at_utc, clock.now_utc,
        case when exists (
            select 1 from {{ state_table('staging_mart_backlog') }} as backlog
            where backlog.mart_id = {{ mart.id }} and backlog.input_id = inputs.input_id
        ) then 1 else 0 end as has_backlog,
        case when exists (select 1 from {{ status }} where input_id = {{ mart.id }}) then 1 else 0 end as has_readers,
        {{ 'case when exists (' ~ open_shifts('clock.now_utc') ~ ') then 1 else 0 end' if mart.meta.get('follows_clock') else 0 }} as is_open
    from (
        {%- for input in mart.inputs %}
        {{ 'union all' if not loop.first }}
        select
            {{ loop.index0 }} as place,
            {{ text_literal(input.name) }} as input_id,
            {%- if input.kind == 'type' and input.columns %}
            (select min(curated_at_utc) from {{ input.table }}) as oldest_utc,
            (select max(curated_at_utc) from {{ input.table }}) as newest_utc
            {%- else %}
            {{ no_time }} as oldest_utc,
            {{ no_time }} as newest_utc
            {%- endif %}
        {%- endfor %}
    ) as inputs
    cross join (select {{ utc_now() }} as now_utc) as clock
    left join {{ state_table('staging_write_status') }} as types on types.staging_type_id = inputs.input_id
    left join {{ status }} as status on status.mart_id = {{ mart.id }} and status.input_id = inputs.input_id
{% endmacro %}


{% macro record_progress(mart) %}
    {%- set status = state_table('staging_mart_status') %}
    delete from {{ state_table('staging_mart_backlog') }} where mart_id = {{ mart.id }};
    delete from {{ status }} where mart_id = {{ mart.id }};
    {%- if mart.inputs %}
    insert into {{ status }} (mart_id, input_id, read_through_utc, built_at_utc, signature) values
        {%- for input in mart.inputs %}
        ({{ mart.id }}, {{ text_literal(input.name) }}, {{ timestamp_literal(input.through) if input.through else 'null' }},
            {{ timestamp_literal(mart.now) }}, '{{ mart.signature }}'){{ ';' if loop.last else ',' }}
        {%- endfor %}
    {%- endif %}
{% endmacro %}


{# Tells the marts that read this one which shifts differ between its stale rows and `fresh`. #}
{% macro announce_shifts(mart, fresh) %}
    {%- set backlog = state_table('staging_mart_backlog') %}
    {%- set old = 'select * from ' ~ mart.table ~ ' as held where ' ~ among_stale('held', mart.key) %}
    insert into {{ backlog }} (mart_id, input_id, ent_id, shift_start_utc)
    select readers.mart_id, readers.input_id, shifts.ent_id, shifts.shift_start_utc
    from (
        select ent_id, cast(shift_start_utc as {{ column_type('timestamp') }}) as shift_start_utc
        from ({{ old }} except select * from {{ fresh }}) as gone
        union
        select ent_id, cast(shift_start_utc as {{ column_type('timestamp') }}) as shift_start_utc
        from (select * from {{ fresh }} except {{ old }}) as come
    ) as shifts
    cross join {{ state_table('staging_mart_status') }} as readers
    where readers.input_id = {{ mart.id }} and shifts.ent_id is not null and shifts.shift_start_utc is not null
    except
    select mart_id, input_id, ent_id, shift_start_utc from {{ backlog }};
{% endmacro %}
