{# Builds a mart that is a dbt `table` or `view` so that its grants, and the views on it, stay. #}

{% macro postgres_build_in_place(kind) %}
    {# A view on another copy's table would keep that copy from changing its columns. #}
    {% set kind = 'table' if reads_other_copy() else kind %}
    {% set relation = this.incorporate(type=kind) %}
    {% do refuse_faulty_inputs() %}
    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {% do begin_with(lock_marts({model.name: true})) %}
    {% do run_hooks(pre_hooks) %}

    {% set status, id = state_table('staging_mart_status'), text_literal(model.name) %}
    {# What dbt applies only when it creates a table. #}
    {% set contract = [model.columns, model.constraints] if config.get('contract').enforced else none %}
    {% set signature = local_md5([config.get('indexes'), config.get('unlogged'), contract] | string) %}
    {% set found_kind, is_reconfigured = query_rows(
        "select (select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end"
        ~ ' from pg_class where oid = to_regclass(' ~ text_literal(relation | string) ~ ')) as kind,'
        ~ ' exists (select from ' ~ status ~ ' where mart_id = ' ~ id ~ " and signature is distinct from '" ~ signature ~ "') as is_reconfigured"
    )[0] %}
    {% if found_kind == kind == 'view' %}
        {% set build = postgres_replace_view(relation) %}
    {% elif found_kind == kind and not is_reconfigured %}
        {% set build = postgres_refill_model(relation) %}
    {% else %}
        {% set build = postgres_make_anew(relation, found_kind) %}
    {% endif %}
    {% call statement('main') %}
        {{ record_sql() }}
        {% if kind == 'table' %}
        insert into {{ status }} (mart_id, input_id, signature) values ({{ id }}, '(config)', '{{ signature }}');
        {% endif %}
        {{ build }}
    {% endcall %}
    {% if kind == 'table' and (found_kind != kind or is_reconfigured) and not contract %}
        {% for column in read_columns({'table': relation}).table.values() if column.is_converted %}
            {% do adapter.execute(postgres_retype_columns(relation, [column]) | join('\n')) %}
        {% endfor %}
    {% endif %}

    {% do run_hooks(post_hooks) %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) %}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}


{# A view that has not changed is left alone, so that a restart need not wait for its readers. #}
{% macro postgres_replace_view(view) %}
    {% set found = read_columns(
        {'wanted': scratch('model'), 'existing': view},
        before=(config.get('sql_header') or '') ~ create_scratch_view(scratch('model'), sql)
    ) %}
    {% set is_same = query_rows(
        "select pg_get_viewdef('pg_temp." ~ scratch('model') ~ "'::regclass) = pg_get_viewdef(" ~ text_literal(view | string) ~ '::regclass) as is_same'
    )[0][0] %}
    {% do adapter.execute(drop_scratch()) %}
    {% if is_same and not config.get('contract').enforced %}
        {{ return('') }}
    {% elif column_definitions(found.wanted)[:found.existing | length] == column_definitions(found.existing)
        and not has_type_of_mes(found.existing) and not has_type_of_mes(found.wanted) %}
        {{ return(get_replace_view_sql(view, sql)) }}
    {% endif %}
    {{ return(postgres_make_anew(view, 'view')) }}
{% endmacro %}


{# The rows are computed first, since a model may read its own table. #}
{% macro postgres_refill_model(table) %}
    {% set rows = scratch('batch') %}
    {% set found = read_columns(
        {'wanted': rows, 'existing': table},
        before=(config.get('sql_header') or '') ~ create_scratch_table(rows, '(\n' ~ sql ~ '\n)')
    ) %}
    {% set names = found.wanted.values() | join(', ', attribute='sql') %}
    {% set fill = 'insert into ' ~ table ~ ' (' ~ names ~ ') select ' ~ names ~ ' from ' ~ rows ~ '; drop table ' ~ rows ~ ';' %}
    {% if config.get('contract').enforced %}
        {% do get_assert_columns_equivalent(sql) %}
        {{ return(delete_all_rows(table) ~ fill) }}
    {% elif begins_with_columns(found.wanted, found.existing) %}
        {{ return(refill_table(table, found.existing, found.wanted, fill)) }}
    {% endif %}
    {{ return('drop table ' ~ rows ~ ';' ~ postgres_make_anew(table, 'table')) }}
{% endmacro %}


{# Builds the relation beside the one of `old_kind`, as dbt does, and moves the grants and the views over. #}
{% macro postgres_make_anew(relation, old_kind) %}
    {%- set new = make_intermediate_relation(relation) if old_kind else relation %}
    {%- if old_kind %}
    drop {{ relation.type }} if exists {{ new }};
    {%- endif %}
    {%- if relation.type == 'view' %}
    {{ get_create_view_as_sql(new, sql) }};
    {%- else %}
    {{ get_create_table_as_sql(false, new, sql) }};
        {%- for index in config.get('indexes') or [] %}
    {{ get_create_index_sql(new, index) }};
        {%- endfor %}
    {{ identify_rows(new) }}
    {%- endif %}
    {%- if old_kind %}
    {{ keeping_views(
        relation,
        ['drop ' ~ old_kind ~ ' ' ~ relation, 'alter table ' ~ new ~ ' rename to ' ~ quote_name(relation.identifier)],
        rebuilt=mart_views()
    ) | join }}
    {%- endif %}
{% endmacro %}
