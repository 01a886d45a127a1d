{# Fills the tables that types.sql has made, in the plan's snapshot. #}

{# Returns the gaps that the backfill will leave, as staging_write_status will have them. #}
{% macro plan_fill_type(found) %}
    {% set build, tables = found.build, plan_type_tables() %}
    {% set type, stamp = build.type, timestamp_literal(database_now()) %}
    {% if type.columns and found.over_copy %}
        {% do adapter.execute(
            'insert into ' ~ tables.kept ~ ' ' ~ copy_as_mes(build) ~ ';' ~ analyze_plan_table(tables.kept)
            ~ with_model(found.over_copy, 'insert into ' ~ tables.derived ~ ' select * from curator_model') ~ ';' ~ analyze_plan_table(tables.derived)
        ) %}
    {% endif %}
    {% set given = tables.given if found.reads_mes else tables.derived %}
    {% set bad_keys = bad_keys_query(build, given, build.output.is_upsert) %}
    {% do refuse_bad_keys(type, query_rows(analyze_plan_table(given) ~ bad_keys)[0][0] | int) %}

    {% set new = [] %}
    {% for column in build.output.data if column.name | lower not in type.columns or column.name | lower in build.status.retired %}
        {% do new.append(column.name | lower) %}
    {% endfor %}
    {% set statements %}
        {{ backfilled_rows(found, given, new, stamp) if type.columns }}
        {{ gained_rows(found, given, stamp) if found.reads_mes }}
        {{ found.indexes }}
        {%- for table in [this] + history_tables(this).values() | list %}
        {{ analyze_plan_table(table) }}
        {%- endfor %}
    {% endset %}
    {% do adapter.execute(statements) %}

    {% set unfilled, retired = dict(build.status.unfilled), retired_columns(build) %}
    {% for name in new if type.columns and count_rows(
        this ~ ' as curated where curated.' ~ found.columns[name].sql ~ ' is null and not ' ~ has_no_record(type)
        ~ (' and curated.is_deleted = ' ~ boolean_literal(false) if 'is_deleted' in found.columns else '')
    ) %}
        {% do unfilled.update({name: name in build.status.retired}) %}
    {% endfor %}
    {{ return({'retired_columns': tojson(retired), 'unfilled_columns': tojson(unfilled)}) }}
{% endmacro %}


{# Copies the table and its history. A row whose stamp differs in MES has an edit that is not the plan's, and is taken as it is. #}
{% macro backfilled_rows(found, given, new, stamp) %}
    {%- set build, derived, history = found.build, plan_type_tables().derived, history_tables(this) %}
    {%- set type, compared, values, old = build.type, [], [], [] %}
    {%- set edited_at = output_column(build, type.change_column) if stamp_column(type, type.columns) and found.reads_mes else none %}
    {%- set fills = fillable_columns(found, given, new) %}
    {%- set is_given = 'batch.' ~ build.output.key[0].sql ~ ' is not null' %}
    {%- for column in build.output.data if column.name | lower not in new %}{% do compared.append(column) %}{% endfor %}
    {%- set is_changed = is_given ~ ' and ' ~ rows_differ('batch', 'curated', compared) %}
    {%- for name, column in found.columns.items() %}
        {%- set own = 'curated.' ~ column.sql if name in type.columns else boolean_literal(false) if name == 'is_deleted' else 'null' %}
        {%- set kept = 'coalesce(' ~ own ~ ', derived.' ~ column.sql ~ ')' if name in fills else own %}
        {%- set output = output_column(build, name) %}
        {%- do old.append(own) %}
        {%- do values.append(
            'case when ' ~ is_changed ~ ' then ' ~ stamp ~ ' else ' ~ own ~ ' end' if name == 'curated_at_utc'
            else 'case when ' ~ is_given ~ ' then ' ~ converted_value(output, 'batch.') ~ ' else ' ~ kept ~ ' end' if output else own
        ) %}
    {%- endfor %}
    {%- set pairs %}
        {{ type.table }} as curated
        left join {{ given }} as batch on {{ is_row_of_model(build, 'batch') }} and {{ has_no_record(type) }}
            {%- if edited_at %} and not {{ rows_differ('batch', 'curated', [edited_at]) }}{% endif %}
    {%- endset %}
    insert into {{ this }} select {{ values | join(', ') }}
    from {{ pairs }}{% if fills %} left join {{ derived }} as derived on {{ is_row_of_model(build, 'derived') }}{% endif %};

    insert into {{ history.versions }} ({{ version_columns(found.columns).values() | join(', ', attribute='sql') }}, replaced_at_utc)
    select {{ old | join(', ') }}, {{ stamp }} from {{ pairs }} where {{ is_changed }};
    {%- set wanted = {'versions': version_columns(found.columns) | list, 'departures': type.key | map('lower') | list} %}
    {%- for kind, columns in (('versions', type.version_columns), ('departures', type.departure_columns)) if columns %}
        {%- set names = [] %}
        {%- for name, column in columns.items() if name in wanted[kind] or name in history_fields(kind) %}{% do names.append(column.sql) %}{% endfor %}
    insert into {{ history[kind] }} ({{ names | join(', ') }}) select {{ names | join(', ') }} from {{ type[kind] }};
    {%- endfor %}
{% endmacro %}


{# Those of the `new` columns that come out right from the curated values, in each row that MES still has. #}
{% macro fillable_columns(found, given, new) %}
    {% set build, fills = found.build, [] %}
    {% set edited_at = output_column(build, build.type.change_column) %}
    {% set pairs %}
        {{ plan_type_tables().derived }} as derived
        inner join {{ build.type.table }} as curated on {{ is_row_of_model(build, 'derived') }}
        inner join {{ given }} as batch on {{ is_row_of_model(build, 'batch') }}
        where {{ has_no_record(build.type) }}{% if edited_at %} and not {{ rows_differ('batch', 'derived', [edited_at]) }}{% endif %}
    {% endset %}
    {% if new and found.over_copy and has_plain_key(build.type) and count_rows(pairs) %}
        {% for name in new if not count_rows(pairs ~ ' and ' ~ rows_differ('derived', 'batch', [output_column(build, name)])) %}
            {% do fills.append(name) %}
        {% endfor %}
    {% endif %}
    {{ return(fills) }}
{% endmacro %}


{# The rows that the model gives and the copy lacks, apart from those that MES has written since the last poll. #}
{% macro gained_rows(found, given, stamp) %}
    {%- set build, values = found.build, [] %}
    {%- set type, edited_at = build.type, output_column(build, build.type.change_column) %}
    {%- for name, column in found.columns.items() %}
        {%- set output = output_column(build, name) %}
        {%- do values.append(converted_value(output, 'batch.') if output
            else {'curated_at_utc': stamp, 'is_deleted': boolean_literal(false)}.get(name, 'null')) %}
    {%- endfor %}
    insert into {{ this }} select {{ values | join(', ') }} from {{ given }} as batch
    where {{ build.output.is_upsert }}
    {%- if type.columns %} and not exists (select 1 from {{ type.table }} as curated where {{ is_row_of_model(build, 'batch') }})
        {%- if edited_at and build.status.through %}
        and batch.{{ edited_at.sql }} < {{ timestamp_literal(earliest_stamp(type, build.status.through)) }}
        {%- endif %}
    {%- endif %};
{% endmacro %}
