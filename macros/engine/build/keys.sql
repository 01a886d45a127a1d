{# A key that is null or repeated would let one row overwrite another, so the build writes nothing. #}
{% macro invalid_keys(relation, key, condition='1 = 1') %}
    select {{ key | join(', ') }}
    from {{ relation }} as batch
    where {{ condition }}
    group by {{ key | join(', ') }}
    having count(*) > 1{% for column in key %} or {{ column }} is null{% endfor %}
{% endmacro %}


{% macro bad_keys_query(build, relation, condition='1 = 1') %}
    select count(*) as row_count from ({{ invalid_keys(relation, build.output.key | map(attribute='sql') | list, condition) }}) as bad
{% endmacro %}


{% macro refuse_bad_keys(type, count) %}
    {% if count %}
        {% do refuse(
            'The model ' ~ type.name ~ ' gives ' ~ counted(count, 'key', 'keys') ~ ' (' ~ type.key | join(', ')
            ~ ') that ' ~ ('is' if count == 1 else 'are') ~ ' null or repeated, so nothing was written. '
            ~ ('MES was read twice. READ_COMMITTED_SNAPSHOT is off in it, so a row that the plant edits during a read can come twice. '
                ~ 'Have a DBA turn that on. If the same keys fail at a quiet hour, correct' if is_read_under_locks(type.source.database) else 'Correct')
            ~ ' unique_key in its YAML, or the join that repeats rows.'
        ) %}
    {% endif %}
{% endmacro %}


{# Not where the model takes all the columns of one table as they are, and MES allows no null in the key. #}
{% macro may_have_null_key(build) %}
    {% set code = model.raw_code | lower %}
    {% set is_plain = 'mes_columns()' in code and code.count('source(') == 1 and 'ref(' not in code and 'union' not in code %}
    {% for column in build.output.key if not build.type.is_bag %}
        {% if not is_plain or build.type.source_columns.get(column.name | lower, {}).get('is_nullable', true) %}{{ return(true) }}{% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
