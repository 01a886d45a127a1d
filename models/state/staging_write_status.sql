-- One row a type, empty until its first run.
{% for type in type_defaults() %}
    select {{ text_literal(type.staging_type_id) }} as staging_type_id
    {{ "union all" if not loop.last }}
{% endfor %}
