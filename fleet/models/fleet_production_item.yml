models:
  - name: fleet_production_item
    description: Output with one row per plant, item and day.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: item_id
        description: The material or product, by its plant's own code.
      - name: shift_day
        description: >-
          The plant's own date on which the shift starts, or the date in UTC of a shift that it does
          not have.
      - name: good_qty
        description: Good output, without by-products.
      - name: rejected_qty
        description: Rejected output, without by-products.
      - name: byproduct_qty
        description: What was made of the item as a by-product.
      - name: item_desc
        description: The name of the item.
      - name: unit
        description: The unit in which this plant counts the item. Add only quantities of the same unit.
