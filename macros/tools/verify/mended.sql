{# A repair reads back what it has written, since a trigger or a data type can keep a value from arriving. #}

{# What write_changes() has returned, with its statements run. The outcome gains the keys that are still `unmended`. #}
{% macro read_back(build, counts, written) %}
    {% set actions = ['insert', 'update', 'reuse', 'revive'] %}
    {% if not total_of(counts, actions) %}{{ return(written) }}{% endif %}
    {% set unequal -%}
        (
            select changes.*, 1 as curator_read_back
            from {{ scratch('changes') }} as changes
            left join {{ build.type.table }} as curated on {{ is_row_of_change(build) }}
            where changes.curator_action in ('{{ actions | join("', '") }}') and {{ rows_differ('changes', 'curated', build.output.data) }}
        )
    {%- endset %}
    {% set samples = query_rows(written.statements | join('\n') ~ samples_query(build, unequal)) %}
    {{ return({'statements': [], 'outcome': dict(written.outcome, unmended=sampled_keys(samples, actions, [0, 1]))}) }}
{% endmacro %}


{# After the commit, so that these rows keep no other from being mended. #}
{% macro refuse_unmended(outcomes) %}
    {% set left = summed_keys(outcomes | selectattr('unmended', 'defined') | map(attribute='unmended') | list) %}
    {% if left.rows %}
        {% do refuse(
            'After the repair, ' ~ counted(left.rows, 'row still differs', 'rows still differ') ~ ' from MES. Keys: ' ~ left.sample | join(', ')
            ~ '. Look in ' ~ this ~ ' for a trigger, or a column whose data type changes a value. The other rows were written.'
        ) %}
    {% endif %}
{% endmacro %}
