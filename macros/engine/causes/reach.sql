{#
    Which of a mart's keys each type's changes have reached, and why those rows changed. It goes by the search for stale keys.
    Where that takes in many keys to be safe, the site narrows it with a macro <mart>__reached_by_<input>(changes).
#}

{# Queries of the mart's key and a curator_cause. They read the old table, which may lack some of the new `columns`. #}
{% macro reached_keys(mart, columns) %}
    {% set searches, key = [], mart.key | join(', ') %}
    {% set words = modules.re.findall('\\w+', modules.re.sub('(?s)/\\* live \\*/.*?/\\* end of live \\*/', '', sql) | lower) + columns | list %}
    {% for input in mart.inputs if input.kind == 'type' and input.has_changes and input.was_read and input.columns and knows_stale_keys(mart, input) %}
        {% set search = context.get(model.name ~ '__reached_by_' ~ input.name) or stale_search(model.name, input.name) %}
        {% for cause, changes in changes_by_cause(input, words, mart).items() %}
            {% set found = search(changes) if search else 'select ' ~ key ~ ' from ' ~ changes ~ ' as changes' %}
            {% if can_read_old_table(found, mart, columns) %}{% do searches.append(with_cause(found, mart, cause)) %}{% endif %}
        {% endfor %}
    {% endfor %}
    {% if mart.meta.get('follows_clock') and mart.key and mart.built_at %}
        {% do searches.append(with_cause(open_shifts(timestamp_literal(mart.built_at)), mart, 'the shift was open at the last build')) %}
    {% endif %}
    {{ return(searches) }}
{% endmacro %}


{# A search need not name its columns. #}
{% macro with_cause(search, mart, cause) -%}
    select distinct found.*, {{ as_cause(text_literal(cause)) }} as curator_cause
    from ({{ search }}) as found ({{ mart.key | join(', ') }})
{%- endmacro %}


{% macro can_read_old_table(search, mart, columns) %}
    {% if this | string not in search %}{{ return(true) }}{% endif %}
    {% for name, column in columns.items() if (name not in mart.columns or mart.columns[name].type != column.type) and mentions(search, name) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(mart.columns | length > 0) }}
{% endmacro %}


{# {cause: a subquery of the type's changed rows}. An edit of a column that is not among the mart's `words` is no cause. #}
{% macro changes_by_cause(input, words, mart) %}
    {% set history = input_history(input.name) if input.since else none %}
    {% set in_mes = ('reference row: ' if input.node.config.meta.get('is_reference_type') else 'correction in MES: ') ~ input.name %}
    {% set rows = '(select * from ' ~ changed_rows(input) ~ ' as changed where ' %}
    {% set read = [] %}
    {% for name, column in (history.columns if history else {}).items() if name in history.versioned and name in words and name != 'curated_at_utc' %}
        {% do read.append(column) %}
    {% endfor %}
    {% if numbers_read(input) %}
        {% set key = numbers_read(input).key %}
        {% set rows = rows ~ key ~ ' in (select ' ~ key ~ ' from ' ~ changed_numbers(mart, input) ~ ' as numbers)' %}
    {% else %}
        {% set rows = rows ~ ('not ' ~ was_read_with(history, input, read) if read else '1 = 1') %}
    {% endif %}
    {% if not (read and input.revised_at and input.revised_at > input.since) %}
        {{ return({in_mes: rows ~ ')'}) }}
    {% endif %}

    {% set revisions, found = revisions_of(history, input), {} %}
    {% set place %}case {% for test in revisions.values() %}when {{ test }} then {{ loop.index }} {% endfor %}else 0 end{% endset %}
    {% for cause in [in_mes] + revisions | list %}
        {% do found.update({cause: rows ~ ' and ' ~ place ~ ' = ' ~ loop.index0 ~ ')'}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Whether the row `changed` had the same values in `columns` when the mart last read it. #}
{% macro was_read_with(history, input, columns) -%}
    {%- set since = timestamp_literal(input.since) -%}
    exists (
        select 1 from {{ history.versions }} as last_read
        where {{ same_key(history, 'last_read', 'changed') }} and last_read.curated_at_utc <= {{ since }} and last_read.replaced_at_utc > {{ since }}
            and not {{ rows_differ('last_read', 'changed', columns) }}
    )
{%- endmacro %}


{# {cause: whether it is that of the row `changed`}, for the causes that lie outside MES. The first that holds counts. #}
{% macro revisions_of(history, input) %}
    {% set overruled -%}
        exists (
            select 1 from {{ history.departures }} as former
            inner join {{ history.departures }} as noted on {{ same_key(history, 'noted', 'former') }} and noted.recorded_at_utc = former.corrected_at_utc
            where {{ same_key(history, 'former', 'changed') }} and former.corrected_at_utc > {{ timestamp_literal(input.since) }} and
    {%- endset %}
    {% set causes = {
        "operator's decision: " ~ input.name: overruled ~ " (noted.decided_by in ('operator', 'precedent') or former.decided_by in ('operator', 'precedent')))",
        'var: purge_context': overruled ~ " noted.decided_by = 'context')",
        'var: purge_age_days': overruled ~ " noted.decided_by = 'age')",
    } %}
    {# A backfill writes other values under the same edit timestamp. #}
    {% set stamp = stamp_column(describe_type(history.node, curator_settings()), history.versioned) %}
    {% if stamp %}
        {% set same = [stamp] + ([history.versioned.is_deleted] if 'is_deleted' in history.versioned else []) %}
        {% do causes.update({
            'edited model: ' ~ input.name: 'changed.curated_at_utc <= ' ~ timestamp_literal(input.revised_at) ~ ' and ' ~ was_read_with(history, input, same),
        }) %}
    {% endif %}
    {{ return(causes) }}
{% endmacro %}
