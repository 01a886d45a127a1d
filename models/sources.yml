sources:
  - name: mes
    description: The AVEVA MES database, or a replica of it. The curator only reads it.
    database: "{{ var('mes_database', none) | default(target.database, true) | string | trim }}"
    schema: "{{ var('mes_schema', 'dbo') | string | trim }}"
    config:
      loaded_at_field: last_edit_at
    # Freshness only warns: a quiet table can mean a stopped replica, but also a stopped plant.
    tables:
      # Reference types
      - name: uom
        description: A unit of measure.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: item_class
        description: A class of items, such as raw materials or finished goods.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: item_grade
        description: A quality grade that output or stock can have.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: item_state
        description: A state that a quantity of an item can be in, such as released or on hold.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: item_reas_grp
        description: A group of production or consumption reasons.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: item_reas
        description: >
          A reason given when an item is produced or consumed, such as a cause of scrap.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: item
        description: A material, an intermediate or a product.
        config:
          freshness: {warn_after: {count: 90, period: day}}
      - name: util_state
        description: A utilization state, such as running, idle or down.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: util_reas_grp
        description: A group of utilization reasons.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: util_reas
        description: A reason for an entity's utilization state.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: shift
        description: A kind of shift, such as the night shift.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: job_state
        description: A state that a job or a work order can be in.
        config:
          freshness: {warn_after: {count: 365, period: day}}
      - name: ent
        description: "An entity: a site, an area, a line, a machine or a store."
        config:
          freshness: {warn_after: {count: 3, period: day}}
      - name: oee_exec
        description: An entity's OEE target and default production rate.
        config:
          freshness: {warn_after: {count: 365, period: day}}

      # Event types
      - name: wo
        description: "A work order: a quantity of one item to be made."
        config:
          freshness: {warn_after: {count: 7, period: day}}
      - name: job
        description: "A job: one operation of a work order, as run on one entity."
        config:
          freshness: {warn_after: {count: 3, period: day}}
      - name: shift_history
        description: One shift of one entity.
        config:
          freshness: {warn_after: {count: 1, period: day}}
      - name: job_history
        description: One stretch of time for which a job ran on an entity.
        config:
          freshness: {warn_after: {count: 3, period: day}}
      - name: job_hour_history
        description: The totals of one job on one entity for one hour.
        config:
          freshness: {warn_after: {count: 12, period: hour}}
      - name: job_event
        description: Something that happened to a job, such as a change of state.
        config:
          freshness: {warn_after: {count: 3, period: day}}
      - name: item_transfer
        description: A movement of stock from one entity to another.
        config:
          freshness: {warn_after: {count: 1, period: day}}
      - name: util_history
        description: >
          A utilization event: the moment at which an entity entered a state, with the reason.
        config:
          freshness: {warn_after: {count: 8, period: hour}}
      - name: item_prod
        description: A quantity of an item that a job produced, good or rejected.
        config:
          freshness: {warn_after: {count: 8, period: hour}}
      - name: item_cons
        description: A quantity of an item that a job consumed.
        config:
          freshness: {warn_after: {count: 8, period: hour}}
      - name: item_inv
        description: The stock of one lot of an item at one entity.
        config:
          freshness: {warn_after: {count: 1, period: day}}

      - name: staging_db_deleted_log
        description: >
          One row for each row deleted from a MES table, written by triggers. `curator setup-sql`
          prints the script that creates the log and the triggers.
        config:
          freshness: null
        columns:
          - name: row_id
            description: The entry's number. A later entry has a higher one.
          - name: deleted_time_utc
            description: When the row was deleted, in UTC.
          - name: table_name
            description: The MES table that the row was in.
          - name: key_value
            description: The row's key, as text.
          - name: context
            description: Who or what deleted the row. It tells a purge from a real delete.
