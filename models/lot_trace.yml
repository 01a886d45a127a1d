exposures:
  - name: lot_trace
    label: Trace of a lot
    type: application
    description: What `curator trace` lists for a recall. It too selects columns of these models by name.
    owner:
      name: MES Curator
    depends_on:
      - ref('fct_consumption')
      - ref('fct_production')
      - ref('fct_inventory_on_hand')
      - ref('dim_entity')
      - ref('dim_item')
