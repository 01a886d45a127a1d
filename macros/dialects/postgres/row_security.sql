{# Whether row security can hide a row of the table `id` from this login. A policy `using (true)` hides none. #}
{% macro postgres_is_filtered(id) -%}
    (case when row_security_active({{ id }}) then not coalesce((
        select bool_or(polpermissive and is_true) and bool_and(polpermissive or is_true)
        from (
            select polpermissive, coalesce(pg_get_expr(polqual, polrelid) = 'true', false) as is_true
            from pg_policy
            where polrelid = {{ id }} and polcmd in ('r', '*')
                and exists (select 1 from unnest(polroles) as named (id) where named.id = 0 or pg_has_role(named.id, 'usage'))
        ) as policies
    ), false) else false end)
{%- endmacro %}


{#
    Until the transaction ends, a query of `relations` fails where row security could hide rows from it.
    The setting reaches the tables behind a view too. It also fails a query under a policy that hides
    nothing, so it is left alone where `relations` are under such policies and no other.
#}
{% macro see_all_rows(relations) %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    select set_config('row_security', 'off', true)
    from unnest(array[{% for relation in relations %}to_regclass({{ text_literal(relation | string) }}){{ ', ' if not loop.last }}{% endfor %}]::oid[]) as wanted (id)
    having bool_or({{ postgres_is_filtered('wanted.id') }}) or bool_or(row_security_active(wanted.id)) is not true;
{% endmacro %}
