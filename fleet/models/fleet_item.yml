models:
  - name: fleet_item
    description: >-
      One row per plant and item. The same code can mean another item, or another unit, at another
      plant.
    data_tests:
      - one_row_for_each:
          name: fleet_item_has_no_key_twice
          arguments: {key: [plant_id, item_id]}
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: item_id
        description: The material or product, by its plant's own code.
      - name: item_desc
        description: The name of the item.
      - name: unit
        description: The unit in which this plant counts the item. Add only quantities of the same unit.
