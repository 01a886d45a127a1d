exposures:
  - name: board
    label: Live board
    type: dashboard
    description: |
      The pages of `curator serve`: each line's state, job, OEE and losses, and any past shift with its
      stops. It selects columns of these models by name, so a model may gain columns but has to keep its own.
    owner:
      name: MES Curator
    depends_on:
      - ref('fct_oee_shift')
      - ref('fct_oee_loss')
      - ref('fct_job_run')
      - ref('fct_utilization')
      - ref('dim_entity')
      - ref('dim_item')
      - ref('dim_item_reason')
      - ref('dim_utilization_reason')
