{#
    The views are dropped and made again, and a materialized one is refreshed. That takes the rights
    of their owners. When one cannot be made again, the error names it and nothing is changed.
#}
{% macro postgres__keeping_views(table, statements, columns, rebuilt) %}
    {%- set body -%}
        declare
            changed oid := to_regclass({{ text_literal(table | string) }});
            views oid[] := array({{ postgres_dependent_views('changed', columns) }});
            privileges text[] := array({{ postgres_privilege_statements('changed') }});
            step record;
            steps jsonb;
            command text;
        begin
            select jsonb_agg(planned) into steps from (
                select -place as place, 0 as part, id::regclass::text as name,
                    array[format('drop %s %s', {{ postgres_view_kind() }}, id::regclass)] as commands,
                    null as stand_in
                from unnest(views) with ordinality as listed (id, place) join pg_class on pg_class.oid = id
                union all
                select place, 1, id::regclass::text, array({{ postgres_view_statements('id') }}),
                    case when id in (null{% for view in rebuilt %}, to_regclass({{ text_literal(view | string) }}){% endfor %})
                        then ({{ postgres_stand_in_statement('id') }}) end
                from unnest(views) with ordinality as listed (id, place)
                union all
                select place, 2, id::regclass::text, array({{ postgres_privilege_statements('id') }}), null
                from unnest(views) with ordinality as listed (id, place)
                union all
                select place, 3, id::regclass::text, array[format('refresh materialized view %s', id::regclass)], null
                from unnest(views) with ordinality as listed (id, place) join pg_class on pg_class.oid = id
                where relkind = 'm' and relispopulated
            ) as planned;

            {{ postgres_run_view_steps(table, 'place < 0') }}
            {%- for statement in statements %}
            execute {{ text_literal(statement) }};
            {%- endfor %}
            if to_regclass({{ text_literal(table | string) }}) <> changed then
                foreach command in array privileges loop
                    begin
                        execute command;
                    exception when undefined_column then
                        null; -- A grant on a column goes with the column.
                    end;
                end loop;
            end if;
            {{ postgres_run_view_steps(table, 'place > 0') }}
        end
    {%- endset %}
    {{ return(['do ' ~ text_literal(body) ~ ';'] if statements else []) }}
{% endmacro %}


{% macro postgres_run_view_steps(table, condition) %}
    for step in
        select * from jsonb_to_recordset(steps) as listed (place int, part int, name text, commands text[], stand_in text)
        where {{ condition }} order by place, part
    loop
        begin
            foreach command in array step.commands loop execute command; end loop;
        exception when syntax_error_or_access_rule_violation or data_exception or dependent_objects_still_exist or feature_not_supported then
            if step.stand_in is not null then
                execute step.stand_in;
                continue;
            end if;
            raise exception 'The columns of % have to change, and the view % that reads it cannot be made again: %. Nothing was changed. %',
                {{ text_literal(table.schema ~ '.' ~ table.identifier) }}, step.name, sqlerrm,
                'Have its owner drop the view, and create it again after the next build.';
        end;
    end loop;
{% endmacro %}


{# The views that read a relation, directly or not, each after those that it reads. #}
{% macro postgres_dependent_views(id, columns) %}
    {%- set names = [] %}
    {%- for column in columns or [] %}{% do names.append(text_literal(column)) %}{% endfor %}
    with recursive readers (id, depth) as (
        select {{ id }}, 0
        union
        select ev_class, depth + 1
        from readers
        join pg_depend on refclassid = 'pg_class'::regclass and refobjid = readers.id and classid = 'pg_rewrite'::regclass
        join pg_rewrite on pg_rewrite.oid = objid and rulename = '_RETURN' and ev_class <> readers.id
        where depth < 100
        {%- if names %}
            and (depth > 0 or refobjsubid in (select attnum from pg_attribute where attrelid = {{ id }} and attname in ({{ names | join(', ') }})))
        {%- endif %}
    )
    select id from readers where depth > 0 group by id order by max(depth), id
{% endmacro %}


{% macro postgres_view_kind() -%}
    case relkind when 'm' then 'materialized view' else 'view' end
{%- endmacro %}


{# The statements that make a view as it is now, apart from its grants and rows. #}
{% macro postgres_view_statements(id) %}
    select made.command
    from pg_class as class
    cross join lateral (select {{ postgres_view_kind() }} as kind, class.oid::regclass as name) as it
    cross join lateral (
        select 1, format(
            'create %s %s.%I %s %s as %s %s', kind, relnamespace::regnamespace, relname,
            'with (' || array_to_string(reloptions, ', ') || ')',
            (select 'tablespace ' || quote_ident(spcname) from pg_tablespace where oid = reltablespace),
            rtrim(pg_get_viewdef(class.oid), ';'), case when relkind = 'm' then 'with no data' end
        )
        union all
        select 2, pg_get_indexdef(indexrelid) from pg_index where indrelid = class.oid
        union all
        select 2, pg_get_triggerdef(oid) from pg_trigger where tgrelid = class.oid
        union all
        select 2, pg_get_ruledef(oid) from pg_rewrite where ev_class = class.oid and rulename <> '_RETURN'
        union all
        select 2, format('alter view %s alter column %I set default %s', it.name, attname, pg_get_expr(adbin, adrelid))
        from pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum where adrelid = class.oid
        union all
        select 2, format('comment on %s is %L', coalesce('column ' || it.name || '.' || quote_ident(attname), kind || ' ' || it.name), description)
        from pg_description left join pg_attribute on attrelid = objoid and attnum = objsubid
        where classoid = 'pg_class'::regclass and objoid = class.oid
        union all
        select 3, format('alter %s %s owner to %s', kind, it.name, relowner::regrole)
    ) as made (turn, command)
    where class.oid = {{ id }}
    order by turn
{% endmacro %}


{# The statement that makes a view with this one's columns. Its cast fails, and shows the text, when it is read. #}
{% macro postgres_stand_in_statement(id) %}
    select format(
        'create view %s as select %s where cast(%L::text as boolean)', attrelid::regclass,
        string_agg(format('null::%s as %I', format_type(atttypid, atttypmod), attname), ', ' order by attnum),
        format('The view %s no longer fits what it reads. Build the marts.', attrelid::regclass)
    )
    from pg_attribute where attrelid = {{ id }} and attnum > 0 group by attrelid
{% endmacro %}


{# The statements that give a new relation of this name the grants that this one has, and no default ones. #}
{% macro postgres_privilege_statements(id) %}
    {%- set grantee = "case grantee when 0 then 'public' else grantee::regrole::text end" %}
    select made.command
    from pg_class as class
    cross join lateral (
        select 1, format('revoke all on %s from %s', class.oid::regclass, {{ grantee }})
        from pg_default_acl, aclexplode(defaclacl) where defaclobjtype = 'r' and grantee <> relowner
        union
        select 2, format(
            'grant %s %s on %s to %s %s', privilege_type, on_column, class.oid::regclass, {{ grantee }},
            case when is_grantable then 'with grant option' end
        )
        from (
            select null, relacl
            union all
            select '(' || quote_ident(attname) || ')', attacl from pg_attribute where attrelid = class.oid and not attisdropped
        ) as lists (on_column, acl), aclexplode(acl)
    ) as made (turn, command)
    where class.oid = {{ id }}
    order by turn
{% endmacro %}
