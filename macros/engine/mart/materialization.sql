{#
    A table that follows its inputs. One transaction locks it, replaces the rows that are stale, and
    records how far it has read, so a build that fails or is killed leaves all to the next one.

    meta.replace_by      the columns by which rows are replaced; without them, any change rebuilds it
    meta.follows_clock   the keys that the site's macro open_shifts() gives are stale too
    meta.indexes         further indexes of the table
    meta.input_indexes   {type: indexes} that its query needs on curated tables
#}
{% materialization mart, default %}
    {{ return(mes_curator.with_curator_macros('build_mart') if curator_settings is undefined else build_mart()) }}
{% endmaterialization %}


{% macro build_mart() %}
    {% if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
        {% do refuse('--empty and --sample would empty the mart ' ~ model.name ~ '. Run without them.') %}
    {% endif %}
    {% set table, meta = this.incorporate(type='table'), model.config.meta %}
    {% if meta.get('replace_by') and '/* is_stale(' not in sql %}
        {% do refuse('The mart ' ~ model.name ~ ' has meta.replace_by, and has to narrow its rows with is_stale(). docs/reference/marts.md has an example.') %}
    {% endif %}
    {% if pre_hooks %}{% do run_hooks(pre_hooks, inside_transaction=false) %}{% endif %}

    {% set mart = open_mart(table, meta, sql) %}
    {% set is_staged = mart.must_rebuild and can_stage_scratch() %}
    {% set preparations = prepare_inputs(mart) if mart.must_rebuild else '' %}
    {% if is_staged or preparations %}
        {# In a transaction of their own, since making an index blocks the type's writes until the commit. #}
        {% if preparations %}{% do adapter.execute(preparations) %}{% endif %}
        {% do adapter.commit() %}
        {% set load_table = stage_mart(mart) if is_staged else none %}
        {% set mart = dict(open_mart(table, meta, sql), load_table=load_table) %}
        {% if is_staged and not mart.must_rebuild %}{% do adapter.execute(drop_scratch()) %}{% endif %}
    {% endif %}
    {% if pre_hooks %}{% do run_hooks(pre_hooks) %}{% endif %}

    {% set outcome = rebuild_mart(mart) if mart.must_rebuild else replace_stale_rows(mart) %}
    {% do outcome.update({'is_open': mart.is_open, 'is_intact_sql': is_intact(mart)}) %}

    {% if post_hooks %}{% do run_hooks(post_hooks) %}{% endif %}
    {% do adapter.execute(record_progress(mart)) %}
    {% if config.get('grants') %}{% do apply_grants(table, config.get('grants'), should_revoke=true) %}{% endif %}
    {% if config.get('persist_docs') %}{% do persist_docs(table, model) %}{% endif %}
    {% do adapter.commit() %}
    {% if post_hooks %}{% do run_hooks(post_hooks, inside_transaction=false) %}{% endif %}

    {{ return(report_outcome(table, outcome, ('rebuilt, ' if mart.must_rebuild else '') ~ outcome.rows ~ ' rows written', outcome.rows)) }}
{% endmacro %}


{% macro among_stale(alias, key) -%}
    exists (
        select 1 from {{ scratch('batch') }} as stale
        where {% for column in key %}{{ ' and ' if not loop.first }}stale.{{ column }} = {{ alias }}.{{ column }}{% endfor %}
    )
{%- endmacro %}


{# Makes the model's view before the transaction, as dialects/sqlserver/staging.sql says. Returns the empty table for new columns, or none. #}
{% macro stage_mart(mart) %}
    {% set wanted = read_columns({'model': scratch('model')}, before=sqlserver_claim_scratch() ~ create_scratch_view(scratch('model'), mart.sql)).model %}
    {% if not needs_reshaping(mart.columns, wanted) %}
        {{ return(none) }}
    {% endif %}
    {% do adapter.execute(create_mart_table(sqlserver_load_table(), wanted)) %}
    {{ return(sqlserver_load_table()) }}
{% endmacro %}


{% macro rebuild_mart(mart) %}
    {% set table = mart.table %}
    {% set wanted = read_columns(
        {'model': scratch('model')}, before='' if can_stage_scratch() else create_scratch_view(scratch('model'), mart.sql)
    ).model %}
    {% set is_reshaped = needs_reshaping(mart.columns, wanted) %}
    {% set filled = mart.load_table if is_reshaped and mart.get('load_table') else table %}
    {% set fill = fill_mart(mart, filled) %}
    {% set indexes = index_mart(filled, ([mart.key] if mart.key else []) + mart.meta.get('indexes', [])) if is_reshaped else add_indexes(mart) %}
    {% if filled != table %}
        {% do adapter.execute(fill ~ indexes ~ sqlserver_replace_table(table, filled, mart.columns)) %}
    {% endif %}
    {% set sql %}
        {{ refill_table(table, mart.columns, wanted, fill) ~ indexes if filled == table }}
        {{ analyze_mart(table) }}
        {{ sign_mart(table) }}
        {{ drop_scratch() }}
        {{ ask_readers_to_rebuild(mart) }}
        {{ restart_change_log(mart) }}
        select count(*) as row_count from {{ table }}
    {% endset %}
    {% do write_rebuild_script(mart) %}
    {{ return({'rows': query_rows(sql)[0][0] | int, 'is_rebuilt': true, 'is_reshaped': is_reshaped}) }}
{% endmacro %}


{% macro fill_mart(mart, table) %}
    {{ join_by_index() if mart.key }}
    insert into {{ table }}{{ bulk_load_hint() }} select * from {{ scratch('model') }};
    {{ join_freely() if mart.key }}
{% endmacro %}


{% macro replace_stale_rows(mart) %}
    {% set searches = stale_searches(mart) if mart.key else [] %}
    {% if not searches %}
        {{ return({'rows': 0}) }}
    {% endif %}
    {% set table, stale, fresh = mart.table, scratch('batch'), scratch('changes') %}
    {% set narrowed = modules.re.sub('1 = 1 /\\* is_stale\\((\\w+)\\) \\*/', among_stale('\\1', mart.key), mart.sql) %}
    {% set make_scratch = create_scratch_table(stale, 'select ' ~ mart.key | join(', ') ~ ' from ' ~ table ~ ' where 1 = 0')
        ~ create_scratch_table(fresh, 'select * from ' ~ table ~ ' where 1 = 0') %}
    {% set find %}
        {{ join_by_index() }}
        insert into {{ stale }} select distinct * from ({{ searches | join('\n union all \n') }}) as found;
        {{ insert_query(fresh, narrowed) }}
        {{ announce_changes(mart, fresh) if mart.has_readers }}
    {% endset %}
    {% set replace %}
        {{ identify_rows(table) }}
        delete from {{ table }} where {{ among_stale(quote_name(table.identifier), mart.key) }};
        insert into {{ table }} select * from {{ fresh }};
    {% endset %}
    {% set clean_up = 'drop table ' ~ stale ~ '; drop table ' ~ fresh ~ ';' %}
    {% do write_mart_script(mart, 'It replaces the rows that are stale.', [make_scratch, find, replace, clean_up]) %}
    {% do adapter.execute(make_scratch) %}
    {% set rows = query_rows(find ~ log_changes(mart, fresh) ~ replace ~ 'select count(*) as row_count from ' ~ fresh)[0][0] | int %}
    {% do adapter.execute(clean_up) %}
    {{ return({'rows': rows}) }}
{% endmacro %}
