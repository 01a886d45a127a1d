{# Text as it is compared: in lower case, and without spaces. #}
{% macro folded(text) -%}
    replace(replace(lower(coalesce(cast({{ text }} as varchar), '')), chr(160), ''), ' ', '')
{%- endmacro %}


{#
    The seed of reasons or of items, with one row for each plant and thing however often it was typed.
    Where its rows disagree, the answer is null. An answer has one spelling throughout.
#}
{% macro map_entries(seed, thing) -%}
    select
        plant_key,
        thing_key,
        case when count(distinct answer) = 1 then min(answer) end as answer
    from (
        select
            {{ folded('plant_id') }} as plant_key,
            {{ folded(thing) }} as thing_key,
            min(fleet_{{ thing }}) over (partition by {{ folded('fleet_' ~ thing) }}) as answer
        from {{ seed }}
        where {{ folded(thing) }} <> '' and {{ folded('fleet_' ~ thing) }} <> ''
    ) as typed
    group by plant_key, thing_key
{%- endmacro %}


{#
    Each row of `things`, with head office's name for it. An entry for the plant comes before one for
    every plant, and then one for the code before one for the name.
#}
{% macro mapped(things, code, name, seed, thing) -%}
    {% set ways = [(true, code), (true, name), (false, code), (false, name)] %}
    select
        things.*,
        case
            {% for _ in ways %}
                when way_{{ loop.index }}.thing_key is not null then way_{{ loop.index }}.answer
            {% endfor %}
        end as fleet_{{ thing }}
    from {{ things }} as things
    {% for is_own, column in ways %}
        left join ({{ map_entries(seed, thing) }}) as way_{{ loop.index }}
            on
                way_{{ loop.index }}.plant_key = {{ folded('things.plant_id') if is_own else "''" }}
                and way_{{ loop.index }}.thing_key = {{ folded('things.' ~ column) }}
    {% endfor %}
{%- endmacro %}


{% test one_answer_for_each(model, thing) %}
    {{ config(severity='warn') }}
    select * from ({{ map_entries(model, thing) }}) as entries
    where answer is null
{% endtest %}
