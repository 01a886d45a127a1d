seeds:
  - name: reason_map
    description: Head office's name for each of the plants' downtime reasons.
    config:
      column_types: {plant_id: varchar, reason: varchar, fleet_reason: varchar}
      full_refresh: true
      meta: {typed_by_hand: true}
    data_tests:
      - one_answer_for_each:
          name: reason_map_has_one_answer_for_each_reason
          arguments: {thing: reason}
    columns:
      - {name: plant_id, description: The plant. Leave it empty for every plant.}
      - {name: reason, description: The plant's name or code for the reason.}
      - {name: fleet_reason, description: Head office's name for it.}

  - name: item_map
    description: Head office's name for each of the plants' items.
    config:
      column_types: {plant_id: varchar, item: varchar, fleet_item: varchar}
      full_refresh: true
      meta: {typed_by_hand: true}
    data_tests:
      - one_answer_for_each:
          name: item_map_has_one_answer_for_each_item
          arguments: {thing: item}
    columns:
      - {name: plant_id, description: The plant. Leave it empty for every plant.}
      - {name: item, description: The plant's code or name for the item.}
      - {name: fleet_item, description: Head office's code or name for it.}
