{# What a site says of its own marts, in macros under macros/marts. The curator finds those by their names. #}

{#
    What the macro <mart>__rules() gives, if there is one:

        is_by_shift   Its rows come from the shifts, so an input's row that has no shift is nothing to it.
        ignores       {an input that is a mart: its columns whose edits change nothing in this mart}
        numbers       {an input that is a type: the one number that this mart takes from each row}. See numbers.sql.
#}
{% macro mart_rules(name) %}
    {{ return(site_rules(name ~ '__rules', {'is_by_shift': false, 'ignores': {}, 'numbers': {}})) }}
{% endmacro %}


{% macro site_rules(macro_name, defaults) %}
    {% set given = context[macro_name]() if macro_name in context else {} %}
    {% for field in given if field not in defaults %}
        {% do refuse('The macro ' ~ macro_name ~ " gives the field '" ~ field ~ "', and can give only " ~ defaults | join(', ') ~ '.') %}
    {% endfor %}
    {{ return(dict(defaults, **given)) }}
{% endmacro %}


{# The macro that gives a mart's stale keys after a change in one input, or none. #}
{% macro stale_search(mart_name, input_name) %}
    {{ return(context.get(mart_name ~ '__stale_after_' ~ input_name)) }}
{% endmacro %}
