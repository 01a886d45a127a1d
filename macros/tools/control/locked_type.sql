{#
    Begins a transaction, and returns the `type` and its `status` as they stand under the type's lock. So an
    operator's change waits for a build that is under way, and that build cannot undo it.
#}
{% macro locked_type(type_name) %}
    {% set type = describe_type(type_nodes() | selectattr('name', 'eq', type_name) | first, curator_settings()) %}
    {% set found = read_columns(
        {'table': type.table, 'versions': type.versions, 'status': state_table('staging_write_status')}, lock_type(type), begins=true
    ) %}
    {% set type = dict(type, columns=found.table, version_columns=found.versions) %}
    {{ return((type, read_status(type, found.status | list))) }}
{% endmacro %}
