models:
  - name: line
    description: |
      A production line, which is a chain of machines.

      By default it is curated every cycle, before the event types, once MES has the table.
      A delete in MES sets `is_deleted`. Deletes are found by comparing keys, which needs no trigger.
    config:
      unique_key: [line_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
        may_be_absent: true
        delete_source: compare
        purge_by_age: false
    data_tests:
      - valid_key
    columns:
      - name: line_id
        description: The line.
      - name: line_name
        description: The name of the line.
      - name: prod_ent_id
        description: The entity whose counts are the line's. Refers to `ent`.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
      - name: is_deleted
        description: '{{ doc("is_deleted") }}'
      - name: deleted_at_utc
        description: '{{ doc("deleted_at_utc") }}'
      - name: delete_context
        description: '{{ doc("delete_context") }}'

# Here, as `curator add` writes it, so that a site which has added this table can keep its files.
sources:
  - name: mes
    database: "{{ var('mes_database', none) | default(target.database, true) | string | trim }}"
    schema: "{{ var('mes_schema', 'dbo') | string | trim }}"
    tables:
      - name: line
        description: A production line, which is a chain of machines.
        config:
          freshness: null
