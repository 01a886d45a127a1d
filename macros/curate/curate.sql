{#
    One build of one type, in one transaction: lock the type, run its model, write what differs,
    and raise the mark. Rows and mark commit together, so nothing here depends on the lease.
#}
{% macro curate() %}
    {% if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
        {% do refuse('--empty and --sample would raise the mark of ' ~ model.name ~ ' without its rows. Run without them.') %}
    {% endif %}
    {% set verify = runner_request().get('verify') %}
    {% set is_writing = verify != 'report' %}

    {% if pre_hooks and is_writing %}{% do run_hooks(pre_hooks, inside_transaction=false) %}{% endif %}
    {% set type = describe_type(model, settings()) %}
    {% do begin_with(lock_type(type) if is_writing else session_settings(type.settings)) %}
    {% do type.update({'window': read_window(type)}) %}
    {% if pre_hooks and is_writing %}{% do run_hooks(pre_hooks) %}{% endif %}

    {# The model was compiled before the lock was held. If the mark has moved since, compile it again. #}
    {% set model_sql = sql if timestamp_literal(type.window.since_local) in sql else render(model.raw_code) %}
    {% do write(model_sql) %}
    {% set found = read_columns(
        {'model': scratch('model'), 'table': type.table, 'source': type.source},
        before=create_scratch_view(scratch('model'), model_sql)
    ) %}
    {% do type.update({'columns': found.table, 'source_columns': found.source}) %}
    {% do type.update({'output': model_output(type, found.model)}) %}

    {% if type.window.polled and not type.columns %}
        {% do refuse(lost_table_message(type)) %}
    {% endif %}

    {% if not is_writing %}
        {% set outcome, writes = report_drift(type), [] %}
    {% elif type.columns %}
        {% set outcome, writes = merge_changes(type) %}
    {% else %}
        {% set outcome, writes = first_load(type), [] %}
    {% endif %}

    {% do writes.append(drop_scratch()) %}
    {% if is_writing and invocation_args_dict.get('full_refresh') %}
        {% do log('--full-refresh does not apply to ' ~ type.name ~ ': its history is kept and its mark stays.', info=true) %}
    {% elif is_writing %}
        {% do writes.append(raise_mark(type)) %}
    {% endif %}
    {% do adapter.execute(writes | join('\n')) %}

    {% if is_writing %}
        {% if post_hooks %}{% do run_hooks(post_hooks) %}{% endif %}
        {% if config.get('grants') %}{% do apply_grants(type.table, config.get('grants'), should_revoke=true) %}{% endif %}
        {% if config.get('persist_docs') %}{% do persist_docs(type.table, model) %}{% endif %}
    {% endif %}
    {% do adapter.commit() %}
    {% if post_hooks and is_writing %}{% do run_hooks(post_hooks, inside_transaction=false) %}{% endif %}

    {# The runner reads `code`. #}
    {% do store_raw_result(
        'main',
        message=outcome.upserted ~ ' upserted, ' ~ outcome.deleted ~ ' deleted',
        code=tojson(outcome),
        rows_affected=outcome.upserted + outcome.deleted
    ) %}
    {# In a cache that was never filled, one relation would pass for the whole schema. #}
    {{ return({'relations': [type.table] if invocation_args_dict.get('populate_cache') else []}) }}
{% endmacro %}


{% macro lost_table_message(type) %}
    {{ return(
        'The table ' ~ type.table ~ ' is gone, though it has been curated. Restore it from a backup, since MES may have purged its history. '
        ~ 'To load what MES still has instead, run: update ' ~ state_table('staging_write_status')
        ~ ' set last_mes_polled_at_utc = null where staging_type_id = ' ~ text_literal(type.name)
    ) }}
{% endmacro %}


{# The update changes nothing: it holds the row's lock until the commit. #}
{% macro lock_type(type) %}
    {%- set status, name = state_table('staging_write_status'), text_literal(type.name) %}
    {{ session_settings(type.settings) }}
    insert into {{ status }} (staging_type_id)
    select {{ name }} where not exists (select 1 from {{ status }} where staging_type_id = {{ name }});
    update {{ status }} set last_mes_polled_at_utc = last_mes_polled_at_utc where staging_type_id = {{ name }};
{% endmacro %}


{# The mark is the time of the poll, never the newest stamp: one row dated 2050 would stall the type. #}
{% macro raise_mark(type) %}
    {%- set now = timestamp_literal(type.window.now) %}
    update {{ state_table('staging_write_status') }}
    set last_mes_polled_at_utc = {{ now }}, curated_through_utc = {{ now }},
        model_checksum = {{ text_literal(model.checksum.checksum) }}
        {%- if type.window.is_sweep %}, last_swept_at_utc = {{ now }}{% endif %}
        {%- if is_comparing(type) %}, last_compared_at_utc = {{ now }}{% endif %}
    where staging_type_id = {{ text_literal(type.name) }};
{% endmacro %}


{#
    Sorts a model's columns. A row of the model is a row to upsert or, when it has only the
    deleted_<key> columns and the flags, a verdict on a curated row.
#}
{% macro model_output(type, columns) %}
    {% set key, deleted_key, not_data = [], [], curator_columns() %}
    {% for name in type.key | map('lower') %}
        {% if name not in columns %}
            {% do refuse('The model ' ~ type.name ~ ' does not select its key column ' ~ name ~ '. Correct unique_key in its YAML.') %}
        {% endif %}
        {% do key.append(columns[name]) %}
        {% if type.deletes %}
            {% for needed in ('deleted_' ~ name, 'is_deleted', 'deleted_at_utc', 'delete_context') if needed not in columns %}
                {% do refuse('The model ' ~ type.name ~ ' calls mes_deletes() but does not select ' ~ needed ~ '. See item_prod.sql for the pattern.') %}
            {% endfor %}
            {% do deleted_key.append(columns['deleted_' ~ name]) %}
            {% do not_data.append('deleted_' ~ name) %}
        {% endif %}
    {% endfor %}
    {% set data = [] %}
    {% for name, column in columns.items() %}
        {% if name not in not_data %}
            {% do data.append(column) %}
        {% elif not type.deletes or name == 'curated_at_utc' %}
            {% do refuse('The model ' ~ type.name ~ ' selects ' ~ name ~ ", which is the curator's own column. Give it another name.") %}
        {% endif %}
    {% endfor %}
    {{ return({
        'data': data,
        'key': key,
        'deleted_key': deleted_key,
        'is_upsert': '(batch.' ~ deleted_key[0].sql ~ ' is null or batch.' ~ key[0].sql ~ ' is not null)' if deleted_key else '1 = 1',
    }) }}
{% endmacro %}
