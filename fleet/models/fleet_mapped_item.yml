models:
  - name: fleet_mapped_item
    description: One row per plant and item, with head office's name for it.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: item_id
        description: The material or product, by its plant's own code.
      - name: item_desc
        description: The plant's name for the item.
      - name: fleet_item
        description: Head office's name. It is null if item_map has none, or has two.
