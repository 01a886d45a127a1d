{#
    Writes what find_changes() has found, and what follows from it. Returns the `outcome`, and the `statements` that
    are left for finish_build(): a usual build sends them all in that one round trip.
#}
{% macro write_changes(build, counts) %}
    {% set type, stamp, has_records = build.type, timestamp_literal(build.stamp), total_of(counts, ['recorded']) %}
    {% if total_of(counts, ['update', 'revive']) and type.can_reuse_keys and (has_records or has_counted_key(build) or type.event_column) %}
        {% set counts = find_reused_keys(build) %}
    {% endif %}
    {% set statements = merge_statements(build, counts) %}
    {% set outcome = {'upserted': total_of(counts, ['insert', 'update', 'fill', 'reuse', 'revive']), 'deleted': 0, 'is_reshaped': build.is_reshaped} %}
    {% if total_of(counts, ['fill']) %}{% do outcome.update({'filled': total_of(counts, ['fill'])}) %}{% endif %}
    {% if build.window.kind == 'sweep' %}
        {% do outcome.update({'swept': total_of(counts, differing_actions() | reject('eq', 'fill') | list, is_late=[1])}) %}
    {% endif %}

    {% if total_of(counts, ['delete', 'purge', 'unlogged', 'restore', 'reuse']) %}
        {% set writes = [open_left(type), gather_changes(build, stamp)] + statements %}
    {% elif has_records or build.window.is_sweep or must_judge_again(build) or has_missing_rows(build) %}
        {% set writes = [open_left(type)] + statements %}
    {% elif type.is_bag or not total_of(counts, ['insert']) or not may_have_successors(type) %}
        {{ return({'statements': statements, 'outcome': outcome}) }}
    {% elif has_followed_rows(build, statements) %}
        {% set writes = [open_left(type)] %}
    {% else %}
        {{ return({'statements': [], 'outcome': outcome}) }}
    {% endif %}

    {% set found = judge_departures(build, writes) %}
    {% if build.window.is_sweep and type.settings.versions_days %}{% do trim_versions(build) %}{% endif %}
    {% set advice = doubt_advice(type) if found.in_doubt or build.status.advice or must_judge_again(build) else none %}
    {{ return({
        'statements': [record_departure_status(build, found, advice)],
        'outcome': dict(
            outcome, upserted=outcome.upserted + found.restored + found.moved, deleted=found.deleted,
            warnings=departure_warnings(build, found, advice), brake=advice if found.braked and type.deletes else none
        ),
    }) }}
{% endmacro %}


{# Runs the `writes`, and says whether a row that they insert follows one that has left MES. #}
{% macro has_followed_rows(build, writes) %}
    {% set type = build.type %}
    {% set index = create_index_if_missing(type.table, type.table.identifier ~ '__happened_at', type_indexes(build).happened_at) %}
    {% set followed = followed_rows(type, timestamp_literal(build.stamp), false) %}
    {{ return(count_rows('(' ~ followed ~ ') as followed', before=index ~ writes | join('\n')) > 0) }}
{% endmacro %}


{# What `status`, the scan and the marts read of the type's departures. #}
{% macro record_departure_status(build, found, advice) %}
    {%- set stamp = timestamp_literal(build.stamp) %}
    update {{ state_table('staging_write_status') }}
    set held_deletes = {{ text_literal(advice) if advice else 'null' }}
        {%- if must_judge_again(build) %}, judged_under = '{{ rule_settings(build.type) }}'{% endif %}
        {%- if found.reused %}, last_reused_at_utc = {{ stamp }}{% endif %}
        {%- if found.young %}, last_young_purge_at_utc = {{ stamp }}{% endif %}
        {%- if found.noted %}, last_noted_at_utc = {{ stamp }}{% endif %}
    where staging_type_id = {{ text_literal(build.type.name) }};
{% endmacro %}
