{#
    A mart in a plan's schema, which is `this`. It is always a table: on PostgreSQL, a view on production's
    tables would keep production from changing their columns.
#}

{% macro plan_shape_mart() %}
    {% if model.config.materialized == 'mart' %}{% do refuse_unnarrowed_mart() %}{% endif %}
    {% do adapter.execute(create_plan_table(this, compiled_code) ~ (index_mart(this, mart_indexes(model.config.meta)) if target.type == 'sqlserver' else '')) %}
{% endmacro %}


{#
    `clock` is when production last built it, and `statuses` are the types' as the deploy will leave them. With `since`,
    the rows of earlier shifts are copied from `production`, where they fit. That starts a day early, for the plant's time zone.
#}
{% macro plan_fill_mart(production, clock, statuses, since, has_readers) %}
    {% do refuse_planned_faults(statuses) %}
    {% set found, key = read_columns({'before': production, 'after': this}), model.config.meta.get('replace_by', []) %}
    {% set query, copy, recent = at_time(compiled_code, clock), '', '' %}
    {% if since and not is_view(model) and 'shift_start_utc' in found.after and column_definitions(found.before) == column_definitions(found.after) %}
        {% set start = timestamp_literal(since - modules.datetime.timedelta(days=1)) %}
        {% set copy = 'insert into ' ~ this ~ ' select * from ' ~ production ~ ' where shift_start_utc < ' ~ start ~ ' or shift_start_utc is null;' %}
        {% set recent = ' where shift_start_utc >= ' ~ start %}
        {% if 'shift_start_utc' in key %}
            {% set query = narrowed_to('\\1.shift_start_utc >= ' ~ start, query) %}
        {% endif %}
    {% endif %}
    {% set statements %}
        {{ config.get('sql_header') or '' }}
        {{ copy }}
        {{ join_by_index() if key }}
        {{ with_model(query, 'insert into ' ~ this ~ bulk_load_hint() ~ ' select * from curator_model' ~ recent) }};
        {{ join_freely() if key }}
        {{ index_mart(this, mart_indexes(model.config.meta) if has_readers else mart_indexes(model.config.meta)[:1]) if target.type != 'sqlserver' }}
        {{ analyze_plan_table(this) }}
    {% endset %}
    {% do adapter.execute(statements) %}
    {% if config.get('contract').enforced %}{% do get_assert_columns_equivalent(compiled_code) %}{% endif %}
{% endmacro %}


{% macro refuse_planned_faults(statuses) %}
    {% set types = {} %}
    {% for name, row in read_input_statuses().items() %}
        {% set planned = statuses.get(name, {}) %}
        {% do types.update({name: dict(row, retired_columns=planned.get('retired_columns'), unfilled_columns=planned.get('unfilled_columns'))}) %}
    {% endfor %}
    {% do refuse_faulty_inputs(types) %}
{% endmacro %}


{# For a data test: its `failures`, and whether that is an `error`, a `warning` or none. #}
{% macro plan_test() %}
    {% set row = query_rows(get_test_sql(
        compiled_code, config.get('fail_calc'), config.get('warn_if'), config.get('error_if'), config.get('limit')
    ))[0] %}
    {% set warns, fails = row[1] | string | lower in ('true', '1'), row[2] | string | lower in ('true', '1') %}
    {{ return({'failures': row[0], 'level': 'error' if fails and config.get('severity') | lower == 'error' else 'warning' if warns else none}) }}
{% endmacro %}
