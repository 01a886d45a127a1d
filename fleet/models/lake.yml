# Before dbt runs, `curator fleet` makes each table below hold the rows of every plant that can be read,
# with plant_id and the columns that are listed. To read another table or column, list it.
#
# data_type is varchar, bigint, double, boolean, date, timestamp or id. An id is a bigint, unless some
# plant has one that is no whole number: then every column of that name is text.
# A plant that lacks a table or a column cannot be read, unless that is marked as optional.
# A mart has no deleted rows. For a curated table, list is_deleted, and leave those rows out in the model.
sources:
  - name: lake
    description: The tables that the plants publish.
    database: &database "{{ 'curator_lake' if target.type == 'duckdb' else target.database }}"
    schema: &schema "{{ target.schema }}_lake"
    tables:
      - name: fct_oee_day
        columns:
          - {name: ent_id, data_type: id}
          - {name: shift_day, data_type: date}
          - {name: shift_count, data_type: bigint, config: &optional {meta: {optional: true}}}
          - {name: runtime_seconds, data_type: double}
          - {name: downtime_seconds, data_type: double}
          - {name: excluded_seconds, data_type: double, config: *optional}
          - {name: unrated_seconds, data_type: double, config: *optional}
          - {name: expected_qty, data_type: double}
          - {name: good_qty, data_type: double}
          - {name: rejected_qty, data_type: double}
      - name: fct_oee_shift
        columns:
          - {name: ent_id, data_type: id}
          - {name: shift_start_utc, data_type: timestamp}
          - {name: shift_day, data_type: date}
      - name: fct_utilization
        config: *optional
        columns:
          - {name: ent_id, data_type: id}
          - {name: shift_day, data_type: date}
          - {name: reas_cd, data_type: id}
          - {name: is_downtime, data_type: boolean}
          - {name: duration_seconds, data_type: double}
      - name: fct_downtime_reason
        config: *optional
        columns:
          - {name: ent_id, data_type: id}
          - {name: month_start, data_type: date}
          - {name: reas_cd, data_type: id}
          - {name: reas_desc, data_type: varchar, config: *optional}
          - {name: reas_grp_desc, data_type: varchar, config: *optional}
          - {name: is_failure, data_type: bigint, config: *optional}
          - {name: stop_count, data_type: bigint}
          - {name: downtime_seconds, data_type: double}
          - {name: runtime_seconds, data_type: double}
      - name: fct_production
        config: *optional
        columns:
          - {name: ent_id, data_type: id}
          - {name: shift_start_utc, data_type: timestamp}
          - {name: item_id, data_type: varchar, config: *optional}
          - {name: is_byproduct, data_type: boolean, config: *optional}
          - {name: qty_prod, data_type: double}
          - {name: good_qty, data_type: double}
          - {name: rejected_qty, data_type: double}
      - name: fct_inventory_on_hand
        config: *optional
        columns:
          - {name: item_id, data_type: varchar}
          - {name: lot_no, data_type: varchar, config: *optional}
          - {name: qty_left, data_type: double}
          - {name: date_in_utc, data_type: timestamp, config: *optional}
      - name: dim_entity
        config: *optional
        columns:
          - {name: ent_id, data_type: id}
          - {name: ent_name, data_type: varchar, config: *optional}
          - {name: ent_path, data_type: varchar, config: *optional}
          - {name: target_oee, data_type: double, config: *optional}
      - name: dim_item
        config: *optional
        columns:
          - {name: item_id, data_type: varchar}
          - {name: item_desc, data_type: varchar, config: *optional}
          - {name: uom_desc, data_type: varchar, config: *optional}
          - {name: uom_abbreviation, data_type: varchar, config: *optional}

  - name: fleet_run
    description: What `curator fleet` found. The command decides these columns.
    database: *database
    schema: *schema
    tables:
      - name: plants
        identifier: _plants
        description: One row for each plant in the lake, whether it could be read or not.
        columns:
          - {name: plant_id, description: The name of the plant's folder.}
          - {name: read_at_utc, description: When the command read the publisher's row.}
          - {name: read_error, description: Why the plant could not be read.}
          - {name: missing_tables, description: The optional tables that it has not published.}
          - {name: time_zone, description: The plant's var mes_time_zone.}
          - {name: published_at_utc, description: When the publisher last wrote it.}
          - {name: current_through_utc, description: The lake has what MES had at this time.}
          - {name: problem, description: Why that time is standing still.}
