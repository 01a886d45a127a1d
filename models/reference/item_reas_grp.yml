models:
  - name: item_reas_grp
    description: |
      A group of production or consumption reasons.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [reas_grp_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: reas_grp_id
        description: The group's number.
      - name: reas_grp_desc
        description: The group's name.
      - name: reas_grp_type
        description: MES's code for what the group's reasons apply to.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
