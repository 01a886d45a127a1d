{#
    A deleted row can come back to MES with an old stamp and other values, as from an archive. The
    window then has only the verdict on its key, so the model is run again for such keys alone.
#}

{# Whether the row `batch` is only a verdict, on a key that MES has. #}
{% macro has_returned(build) -%}
    batch.{{ build.output.key[0].sql }} is null and cast(batch.is_deleted as int) = 0 and exists (
        select 1 from {{ build.type.source }} as mes where {{ mes_has_key(build.type, 'batch.', build.output.deleted_key) }}
    )
{%- endmacro %}


{# Puts those verdicts of `rows`, and their rows of MES, in the scratch table `returned`. #}
{% macro fetch_returned_rows(build, rows) %}
    {% set returned = scratch('returned') %}
    {% do adapter.execute(create_scratch_table(returned, 'select * from ' ~ rows ~ ' as batch where ' ~ has_returned(build))) %}
    {% do adapter.execute(insert_query(returned, with_model(
        model_over_all_of_mes(build),
        'select * from curator_model as again where exists (select 1 from ' ~ returned ~ ' as batch where ' ~ is_verdict_on_again(build) ~ ')'
    ))) %}
{% endmacro %}


{# A subquery: `rows`, with each returned row in the place of its verdict. #}
{% macro with_returned_rows(build, rows) -%}
    (
        select * from {{ rows }} as batch
        where not exists (select 1 from {{ scratch('returned') }} as again where {{ is_verdict_on_again(build) }})
        union all
        select * from {{ scratch('returned') }} where {{ build.output.key[0].sql }} is not null
    )
{%- endmacro %}


{% macro is_verdict_on_again(build) -%}
    batch.{{ build.output.key[0].sql }} is null
    {%- for column in build.output.key %}
    and batch.{{ build.output.deleted_key[loop.index0].sql }} = {{ converted_value(column, 'again.') }}
    {%- endfor %}
{%- endmacro %}
