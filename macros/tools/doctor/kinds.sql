{# The types that are not curated by a watermark, and those that are still loading. #}
{% macro kind_findings(types) %}
    {% set findings, bags, ageless = [], types | selectattr('is_bag') | list, [] %}
    {% for type in bags if type.purge_by_age and not type.change_column and not event_column(type, type.source_columns) %}
        {% do ageless.append(type) %}
    {% endfor %}
    {% for level, listed, message in (
        ('ok', types | selectattr('is_whole') | rejectattr('is_bag') | list, 'With no change column, these are compared whole when they are due: %s.'),
        ('ok', bags, 'With no key, these are compared whole, as bags of rows: %s.'),
        ('warning', ageless, 'These have no key and nothing that dates a row, so three rows that leave at once are held, and fewer are marked deleted: %s. '
            ~ 'Name a date column as meta.event_column. If MES never purges the table, set meta.purge_by_age to false.'),
    ) if listed %}
        {% do findings.append(finding(level, 'kinds', message | format(listed | join(', ', attribute='name')))) %}
    {% endfor %}
    {% for type in types if type.status.load %}
        {% do findings.append(finding('warning', type.name, 'It is ' ~ load_in_words(type.status.load) ~ '. `curator run` goes on with it.')) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
