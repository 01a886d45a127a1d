{# A null adds nothing to the hash, and the order of the columns does not count. So a row keeps its key when MES gains a column. #}
{% macro row_identity(alias=none) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('row_identity', alias)) }}{% endif %}
    {% set build = this_build() %}
    {% set columns = build.type.source_columns if build else {} %}
    {% if not columns %}
        {{ return('null') }}
    {% endif %}
    {% set texts = {} %}
    {% for name, column in columns | dictsort %}
        {% do texts.update({local_md5(name)[:8]: value_as_text(storable_values([column], alias ~ '.' if alias else '')[0], column)}) %}
    {% endfor %}
    {{ return(numbered_hash(texts)) }}
{% endmacro %}
