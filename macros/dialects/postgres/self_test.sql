{# A block for each `listed` table, which is `mes_table` and has the key `column_name`. Its own error rolls it back. #}
{% macro postgres_self_test(plan, log) -%}
{%- set scratch = quote_name(plan.log_schema) ~ '.mes_curator_self_test' -%}
declare
            stranger name := 'mes_curator_self_test_' || pg_backend_pid();
            own_role text := current_setting('role');
            example text;
        begin
            perform set_config('mes_curator.context', 'self-test', true);
            execute format(
                'create unlogged table %s as select (select %I from %s limit 1) as %2$I from generate_series(1, {{ self_test_rows() }})',
                {{ text_literal(scratch) }}, column_name, mes_table
            );
            execute format('select %I::text from %s limit 1', column_name, {{ text_literal(scratch) }}) into example;
            member := {{ text_literal(scratch) }};
            {{ postgres_trigger(plan) }}
            execute format('create role %I', stranger);
            execute format('grant %I to current_user', stranger);
            execute format('grant usage on schema %I to %I', {{ text_literal(plan.log_schema) }}, stranger);
            execute format('grant select, update, delete on %s to %I', member, stranger);
            perform set_config('role', stranger, true);
            execute format('update %s set %I = %2$I', member, column_name);
            execute format('delete from %s', member);
            perform set_config('role', own_role, true);
            -- A check that waits for the commit would fail the plant's.
            set constraints all immediate;
            if {{ self_test_rows() }} <> (
                select count(*) from {{ log }}
                where deleted_time_utc >= now() at time zone 'UTC' and context like '%session=self-test'
                    and table_name = listed.table_name and key_value is not distinct from example
            ) then
                raise 'The log did not get one entry for each deleted row.';
            end if;
            raise sqlstate 'MC000';
        exception
            when sqlstate 'MC000' then null;
            when others then
                raise 'Nothing was installed, since the delete trigger for % failed its test on a scratch table: %', mes_table, sqlerrm;
        end;
{%- endmacro %}
