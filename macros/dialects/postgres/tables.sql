{# What a curated table needs on PostgreSQL alone: no type that MES defines, and a replica identity. #}

{#
    For a row of pg_attribute whose type MES may drop, one row with the type to hold its values in:
    a domain's base type, and text for an enum, a range or a row. A type in the target schema stays,
    and so does an extension's that is not in the MES schema. Built-in types have ids below 16384.
#}
{% macro postgres_converted_type() %}
    with recursive chain (id, modifier, is_array, depth) as (
        select atttypid, atttypmod, false, 0 where atttypid >= 16384
        union all
        select
            case when typtype = 'd' then typbasetype else typelem end,
            case when typtype = 'd' then typtypmod else modifier end,
            is_array or typtype <> 'd',
            depth + 1
        from chain
        join pg_type on pg_type.oid = chain.id
        where chain.id >= 16384 and (typtype = 'd' or typcategory = 'A')
    ),
    judged as (
        select chain.*, chain.id < 16384 or nspname = {{ text_literal(target.schema) }} or (
            nspname <> {{ text_literal(var('mes_schema', none) | default('', true) | string | trim or 'dbo') }}
            and exists (select 1 from pg_depend where classid = 'pg_type'::regclass and objid = chain.id and deptype = 'e')
        ) as is_lasting, typtype <> 'd' and typcategory = 'A' as is_array_type
        from chain
        join pg_type on pg_type.oid = chain.id
        join pg_namespace on pg_namespace.oid = typnamespace
    ),
    storable as (
        select coalesce(
            (select format_type(id, modifier) || case when is_array and not is_array_type then '[]' else '' end
                from judged where is_lasting order by depth limit 1),
            (select case when is_array then 'text[]' else 'text' end from judged order by depth desc limit 1)
        ) as data_type
    )
    select data_type from storable where data_type <> format_type(atttypid, atttypmod)
{% endmacro %}


{% macro postgres_retype_columns(table, columns) %}
    {% set changes = [] %}
    {% for column in columns %}{% do changes.append('alter column ' ~ column.sql ~ ' type ' ~ column.type) %}{% endfor %}
    {{ return(keeping_views(table, ['alter table ' ~ table ~ ' ' ~ changes | join(', ') ~ ';'], columns | map(attribute='name') | list)) }}
{% endmacro %}


{#
    Lets a table be updated while a publication includes it, unless it can be. The key's index serves, or else the whole row.
    The change needs the table to itself, so it gives way at once to a reader, and waits for the next start or sweep.
#}
{% macro identify_rows(table) %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    {%- set body -%}
        declare
            changed regclass := to_regclass({{ text_literal(table | string) }});
            key_index name;
        begin
            if exists (
                select 1 from pg_class
                where oid = changed and relkind in ('r', 'p') and relreplident <> 'f' and pg_has_role(relowner, 'usage') and not exists (
                    select 1 from pg_index where indrelid = changed and (indisreplident or (indisprimary and relreplident = 'd'))
                )
            ) then
                select relname into key_index
                from pg_index
                join pg_class on pg_class.oid = indexrelid
                where indrelid = changed and indisunique and indisvalid and indimmediate and indpred is null and indexprs is null
                    and not exists (select 1 from pg_attribute where attrelid = changed and attnum = any (indkey) and not attnotnull)
                order by indexrelid desc;
                execute 'lock table ' || changed || ' nowait';
                execute 'alter table ' || changed || ' replica identity ' || coalesce('using index ' || quote_ident(key_index), 'full');
            end if;
        exception when lock_not_available then null;
        end
    {%- endset %}
    do {{ text_literal(body) }};
{% endmacro %}


{#
    Makes and fills the table of a first load, and returns its number of `rows`. The SQL `completion` adds the curator's own columns,
    which writes no row. So where the model gives a table's columns as they are, each row is copied without being taken apart.
    It would take over a collation that MES defines, so text is given the default one.
    Returns none, with nothing done, for a table that has a column of any rarer type.
#}
{% macro create_filled_table(build) %}
    {% if target.type != 'postgres' %}{{ return(none) }}{% endif %}
    {% set table, values, changes = build.type.table, [], [] %}
    {% for column in build.output.data %}
        {% set is_text = modules.re.fullmatch('text|character( varying)?(\\(\\d+\\))?', column.type) %}
        {% if column.is_converted or not (is_text or is_time_type(column.type) or column.type in ('boolean', 'uuid')
            or type_capacity(column.type).kind in ('exact', 'float')) %}
            {{ return(none) }}
        {% endif %}
        {% do values.append('cast(' ~ column.sql ~ ' as ' ~ column.type ~ ')' ~ (' collate "default"' if is_text else '') ~ ' as ' ~ column.sql) %}
    {% endfor %}
    {% for column in build.output.key %}{% do changes.append('alter column ' ~ column.sql ~ ' set not null') %}{% endfor %}
    {% for name, definition in own_columns(build.type.deletes).items() %}
        {% do changes.append('add column ' ~ name ~ ' ' ~ definition ~ (' default ' ~ timestamp_literal(build.stamp) if name == 'curated_at_utc' else '')) %}
    {% endfor %}
    {# The planner then leaves out a model's join with its deletes, of which a first load has none. #}
    {% set has_key = '' if may_have_null_key(build) else ' where ' ~ build.output.key[0].sql ~ ' is not null' %}
    {% set ctes, rows = split_at_last_select(build.model_sql) or ('', scratch('model')) %}
    {% set count = adapter.execute(
        'create table ' ~ table ~ ' as ' ~ ctes ~ 'select ' ~ values | join(', ') ~ ' from ' ~ model_rows(build, rows) ~ ' as batch' ~ has_key
    )[0].rows_affected %}
    {% set alter = 'alter table ' ~ table ~ ' ' %}
    {{ return({'rows': count, 'completion': alter ~ changes | join(', ') ~ ';' ~ alter ~ 'alter column curated_at_utc drop default;'}) }}
{% endmacro %}


{#
    Gives curated tables that an earlier release made, or that a backup brought back, what a new one has.
    A table that cannot be changed now must not stop the others. Its type's next build tries again,
    and fails with the cause, and `curator doctor` names its columns.
#}
{% macro upgrade_tables(tables) %}
    {% if target.type != 'postgres' %}{{ return(none) }}{% endif %}
    {% set relations, statements = {}, [] %}
    {% for table in tables %}{% do relations.update({'table' ~ loop.index: table}) %}{% endfor %}
    {% for label, columns in (read_columns(relations) if relations else {}).items() %}
        {% set converted = columns.values() | selectattr('is_converted') | list %}
        {% if converted %}
            {% set body = 'begin execute ' ~ text_literal(postgres_retype_columns(relations[label], converted) | join('\n'))
                ~ '; exception when others then null; end' %}
            {% do statements.append('do ' ~ text_literal(body) ~ ';') %}
        {% endif %}
        {% do statements.append(identify_rows(relations[label])) %}
    {% endfor %}
    {% if statements %}
        {# One transaction a table, so that no lock is held while another is waited for. #}
        {% do begin_with(statements | join('commit; begin;')) %}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}
