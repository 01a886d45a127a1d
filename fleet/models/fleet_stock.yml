models:
  - name: fleet_stock
    description: The stock that each plant last published, with one row per plant and item.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: item_id
        description: The material or product, by its plant's own code.
      - name: qty_left
        description: The quantity on hand, of every grade and status.
      - name: lot_count
        description: How many lots that is.
      - name: oldest_in_utc
        description: When the oldest of it came in.
      - name: item_desc
        description: The name of the item.
      - name: unit
        description: The unit in which this plant counts the item. Add only quantities of the same unit.
