-- A type's YAML fills its row the first time. After that the table rules.
{% for type in type_defaults() %}
    select
        {{ text_literal(type.staging_type_id) }} as staging_type_id,
        {{ boolean_literal(type.is_reference_type) }} as is_reference_type,
        {{ type.processing_order }} as processing_order,
        {{ type.curate_frequency }} as curate_frequency,
        {{ boolean_literal(type.is_enabled) }} as is_enabled
    {{ "union all" if not loop.last }}
{% endfor %}
