# The macros of the marts that a model may call.
macros:
  - name: measures
    description: |
      A whole query that gives measures at any grain, such as `measures(['oee', 'downtime_hours'], by=['shift_day'])`.
      Entities are weighted as each measure says. `measure_definitions` lists the measures.
    arguments:
      - {name: names, type: "list[str]", description: The measures. Each becomes a column.}
      - {name: by, type: any, description: "The columns to group by, or a mapping from a name to its SQL. Without it there is one row."}
      - {name: where, type: str, description: "A condition on the rows of each mart, whose alias is `facts`."}
      - {name: marts, type: any, description: "The marts that the measures read, if that is not only `fct_oee_shift`. A mapping gives a table or subquery in place of each."}

  - name: measure_columns
    description: Measures for a select list, from a row that holds one entity's sums under the mart's column names.
    arguments:
      - {name: names, type: "list[str]", description: The measures. Each becomes a column.}
      - {name: given, type: "dict[str, str]", description: The column of each measure that the row already holds.}

  - name: measure_totals
    description: Measures for the select list of a query that groups a mart's rows, by entity and whatever else.
    arguments:
      - {name: names, type: "list[str]", description: The measures. Each becomes a column.}

  - name: across_entities
    description: >
      Measures for the select list of a query that groups entities. Each row has to hold one entity's sums.
    arguments:
      - {name: names, type: "list[str]", description: The measures. Each becomes a column.}

  - name: value_in_total
    description: What a row with one entity's sums counts as in `across_entities()`. It is null where the entity is left out.
    arguments:
      - {name: name, type: str, description: The measure.}

  - name: oee_ratios
    description: |
      The measures `availability`, `performance`, `quality` and `oee` of one entity, for a select list. They are computed
      from the sums `runtime_seconds`, `downtime_seconds`, `expected_qty`, `good_qty` and `rejected_qty`.
      For several entities together, use `measures()`.

  - name: units_per_second
    description: A MES production rate in units a second. It is null when the rate cannot be used.
    arguments:
      - {name: rate, type: str, description: The column that has the rate.}
      - {name: unit, type: str, description: The column that has MES's code for the rate's unit.}
      - {name: batch_size, type: str, description: The column that has the units in a batch.}

  - name: shift_start_by
    description: The start of an entity's last shift that began by a time. With no such shift, it is that time.
    arguments:
      - {name: ent_id, type: str, description: The column that has the entity.}
      - {name: time, type: str, description: The column that has the time.}

  - name: is_in_line_shift
    description: For `fct_oee_line_shift`, whether a row is in one of a machine's shifts that can reach into its line's shift.
    arguments:
      - {name: row, type: str, description: The alias of a mart that has `ent_id` and `shift_start_utc`.}
      - {name: machine, type: str, description: "The alias of the machine, with the line's shift and its own `first_shift_utc`."}

  - name: past_middle
    description: The seconds from the middle of a shift to a time. A shift with no end has its middle at its start.
    arguments:
      - {name: shift, type: str, description: The alias of the shift.}
      - {name: time, type: str, description: The column that has the time.}

  - name: shift_day_at
    description: A fact's `shift_day`. It is null for a time that is null, before 1900 or from 9999.
    arguments:
      - {name: ent_id, type: str, description: "The column that has the entity, with its table's alias, or `none`."}
      - {name: time, type: str, description: "The column that has the time in UTC, with its table's alias."}
      - {name: starts_shift, type: bool, description: Whether the time is the start of a shift.}

  - name: date_part
    description: A part of a time as a number, which is the same on every database.
    arguments:
      - {name: part, type: str, description: "`year`, `quarter`, `month`, `day`, `week` by ISO 8601, or `isodow`, which is 1 on Monday."}
      - {name: time, type: str, description: The column that has the time.}

  - name: add_days
    description: A time that many days later.
    arguments:
      - {name: time, type: str, description: The column that has the time.}
      - {name: days, type: str, description: "A whole number, or SQL that gives one."}

  - name: add_minutes
    description: A time that many minutes later. SQL Server refuses a `date`.
    arguments:
      - {name: time, type: str, description: The column that has the time.}
      - {name: minutes, type: str, description: "A whole number, or SQL that gives one."}

  - name: stop_class
    description: |
      For a select list on `util_reas`: 1 if the var `small_stop_reasons` lists the reason, else 2 if MES flags it
      as a failure, else 3 if as set-up time. Null for any other, whose stops go by their length.

  - name: reject_class
    description: For a select list on `item_reas`, 1 if the var `startup_reject_reasons` lists the reason. Else null.

  - name: small_stop_seconds
    description: The var of that name, or its default. A stop with no class is a small stop while it is shorter.

  - name: rate_of_earlier_job
    description: >
      The rate of the job that a run belonged to, where MES has since given that job's key to another. It is 0 if
      that job had no rate, and null if the run belongs to the job that has the key now.
    arguments:
      - {name: run, type: str, description: "The alias of `live('job_history')`."}

  - name: next_run_start
    description: When the next run started in a run's position, which ends a run that MES left open. Null if none has.
    arguments:
      - {name: run, type: str, description: "The alias of `live('job_history')`."}

  - name: previous_run_start
    description: When the run before this one started in its position. Null for the first.
    arguments:
      - {name: run, type: str, description: "The alias of a row of `fct_run`."}
      - {name: runs, type: any, description: "`ref('fct_run')`."}

  - name: is_usable_time
    description: A condition that holds for a time from the year 1900 to 9998.
    arguments:
      - {name: time, type: str, description: The column that has the time.}

  - name: open_end
    description: An end, or null if it is in the year 9999 or later, which stands for "not yet".
    arguments:
      - {name: time, type: str, description: The column that has the end.}

  - name: inlined
    description: The words after a named query's `as` that let a filter reach into it, even if it is read twice. SQL Server needs none.

  - name: name_key
    description: A lot's or an order's name in a form that an index finds whatever its letter case, and the spaces around it.
    arguments:
      - {name: name, type: str, description: The column that has the name.}

  - name: restatements_to_read
    description: The state table that holds the rows of `fct_oee_restatement`. Under `--defer` it is production's.
