{#
    Why a shift's figures changed. A mart for which the site has the macro <mart>__recorder() is given the causes of each shift.
    So it and the marts before it are *traced*. In the transaction of its change, each of those leaves its readers, in
    staging_mart_cause, the causes that it was left and its own: those of edits.sql and reach.sql. It leaves them only for
    the shifts whose rows now differ in a column that the reader names.

    <mart>__recorder() gives:

        labels   The columns of its inputs on which no figure rests.
        start    A macro (mart): the SQL to run before a rebuild, and in the first build that is traced.
        write    A macro (mart, causes): the SQL to run after the rows are written. `causes` has ent_id, shift_start_utc and cause.
        count    A macro (mart): a subquery of how many rows `write` has recorded.
        report   A macro (mart): what it has recorded, for the log. It is called only if there are any.
#}

{% macro mart_recorder(name) %}
    {{ return(context[name ~ '__recorder']() if name ~ '__recorder' in context else none) }}
{% endmacro %}


{# The mart's `recorder`, and those of its `readers` that are traced. None if it is not traced. #}
{% macro trace_of_mart() %}
    {% set traced = [] %}
    {% for node in graph.nodes.values() | selectattr('config.materialized', 'eq', 'mart') if node.name ~ '__recorder' in context %}
        {% do traced.append(node) %}
    {% endfor %}
    {% set ids, readers = traced | map(attribute='unique_id') | list, [] %}
    {# The loop goes on to the nodes that it appends. #}
    {% for node in traced %}
        {% if model.unique_id in node.depends_on.nodes %}{% do readers.append(node) %}{% endif %}
        {% for id in node.depends_on.nodes if id not in ids and id in graph.nodes and graph.nodes[id].config.materialized == 'mart' %}
            {% do ids.append(id) %}
            {% do traced.append(graph.nodes[id]) %}
        {% endfor %}
    {% endfor %}
    {{ return({'recorder': mart_recorder(model.name), 'readers': readers, 'built_from': built_from()} if model.unique_id in ids else none) }}
{% endmacro %}


{#
    The SQL to run `before` and `after` the mart's rows are replaced, and a subquery that will `count` what was recorded.
    `columns` are those that the table will then have.
#}
{% macro trace_causes(mart, columns) %}
    {% set recorder = mart.trace.recorder if mart.trace else none %}
    {% if not (mart.trace and mart.inputs and has_shifts(columns) and (mart.was_built or recorder)) %}
        {{ return({'before': '', 'after': '', 'count': '0'}) }}
    {% endif %}
    {% set trail, reached, has_old = scratch('trail'), scratch('reached'), has_shifts(mart.columns) %}
    {% set searches = reached_keys(mart, columns) %}
    {% set shift = 'ent_id, shift_start_utc' %}
    {% set before %}
        {{ recorder.start(mart) if recorder and has_old and (mart.must_rebuild or not mart.built_from or 'is_untraced' in mart.built_from) }}
        {{ create_scratch_table(reached, searches | join('\n union all \n')) if searches }}
        {{ index_scratch(reached, mart.key + ['curator_cause']) if searches }}
        {{ create_scratch_table(trail, left_causes(mart) ~ ('union all' ~ trail_rows(mart, mart.columns, '-', searches) if has_old else '')) }}
    {% endset %}
    {% set after %}
        insert into {{ trail }} {{ trail_rows(mart, columns, '', searches) }};
        {%- for cause in edit_causes(mart) %}
        insert into {{ trail }} ({{ shift }}, cause) select distinct {{ shift }}, {{ text_literal(cause) }} from {{ trail }};
        {%- endfor %}
        {{ leave_causes(mart) if mart.trace.readers }}
        {{ recorder.write(dict(mart, columns=columns), '(select distinct ' ~ shift ~ ', cause from ' ~ trail ~ ' where cause is not null)') if recorder }}
        drop table {{ trail }}; {{ 'drop table ' ~ reached ~ ';' if searches }}
    {% endset %}
    {{ return({'before': before, 'after': after, 'count': recorder.count(mart) if recorder else '0'}) }}
{% endmacro %}


{# What the build's outcome says of the rows that it has `recorded`. #}
{% macro restated_by(mart, recorded) %}
    {{ return({'restated': mart.trace.recorder.report(mart)} if recorded else {}) }}
{% endmacro %}


{% macro has_shifts(columns) %}
    {{ return('ent_id' in columns and 'shift_start_utc' in columns) }}
{% endmacro %}


{# The shift of the row `alias`, in the types of the state tables. #}
{% macro stored_shift(alias) -%}
    cast({{ alias }}.ent_id as bigint) as ent_id, cast({{ alias }}.shift_start_utc as {{ column_type('timestamp') }}) as shift_start_utc
{%- endmacro %}


{# Whether this build replaces the row `alias` of the mart. #}
{% macro is_replaced(mart, alias) %}
    {{ return('1 = 1' if mart.must_rebuild else among_stale(alias, mart.key)) }}
{% endmacro %}


{% macro as_cause(value) %}
    {{ return('cast(' ~ own_text(value) ~ ' as ' ~ column_type('varchar(200)') ~ ')') }}
{% endmacro %}


{# The trail has a shift, and either a cause or a digest of the shift's rows for each reader. These are its first rows. The casts let it hold nulls. #}
{% macro left_causes(mart) %}
    select {{ stored_shift('causes') }}, {{ as_cause('cause') }} as cause
        {%- for reader in mart.trace.readers %}, cast(0 as bigint) as digest_{{ loop.index }}{% endfor %}
    from {{ state_table('staging_mart_cause') }} as causes where mart_id = {{ mart.id }}
{% endmacro %}


{# More rows of the trail, from the table as it is. The old rows' digests have the `sign` minus, so a shift that has not changed sums to 0. #}
{% macro trail_rows(mart, columns, sign, searches) %}
    select {{ stored_shift('existing') }}, {{ as_cause('null') }}
        {%- for reader in mart.trace.readers %}, {{ sign }}cast(sum({{ row_digest(columns_named_by(reader, columns)) }}) as bigint){% endfor %}
    from {{ mart.table }} as existing where {{ is_replaced(mart, 'existing') }}
    group by existing.ent_id, existing.shift_start_utc
    {%- if searches and not mart.key | map('lower') | reject('in', columns) | list %}
    union all
    select distinct {{ stored_shift('existing') }}, reached.curator_cause{{ ', 0' * mart.trace.readers | length }}
    from {{ scratch('reached') }} as reached
    inner join {{ mart.table }} as existing on {% for name in mart.key %}{{ ' and ' if not loop.first }}existing.{{ name }} = reached.{{ name }}{% endfor %}
    {%- endif %}
{% endmacro %}


{% macro columns_named_by(reader, columns) %}
    {% set words = modules.re.findall('\\w+', reader.raw_code | lower) + ['ent_id'] %}
    {% set recorder, named = mart_recorder(reader.name), [] %}
    {% for name in columns | select('in', words) | reject('in', recorder.labels if recorder else []) | sort %}
        {% do named.append(columns[name]) %}
    {% endfor %}
    {{ return(named) }}
{% endmacro %}


{# A reader that has never been built has no figures to explain. #}
{% macro leave_causes(mart) %}
    {%- set table = state_table('staging_mart_cause') %}
    insert into {{ table }} (mart_id, ent_id, shift_start_utc, cause)
    select readers.mart_id, shifts.ent_id, shifts.shift_start_utc, shifts.cause
    from (
        select ent_id, shift_start_utc, cause
            {%- for reader in mart.trace.readers %}, sum(digest_{{ loop.index }}) over (partition by ent_id, shift_start_utc) as change_{{ loop.index }}{% endfor %}
        from {{ scratch('trail') }}
        where ent_id is not null and shift_start_utc is not null
    ) as shifts
    cross join (select mart_id from {{ state_table('staging_mart_status') }} where input_id = {{ mart.id }}) as readers
    where shifts.cause is not null and case readers.mart_id
        {%- for reader in mart.trace.readers %} when {{ text_literal(reader.name) }} then shifts.change_{{ loop.index }}{% endfor %} end <> 0
    except
    select mart_id, ent_id, shift_start_utc, cause from {{ table }};
{% endmacro %}
