# The macros that a model may call. In another team's project, write mes_curator.watermark() and so on.
macros:
  # For a type
  - name: watermark
    description: |
      The time from which this build reads MES, as a literal on the clock of the type's change column.
      It is usually the type's last poll less the lookback. For a first load it is before every time.

      ```sql
      {% raw %}where {{ change_column() }} >= {{ watermark() }}{% endraw %}
      ```

  - name: mes_columns
    description: |
      Every column of the type's MES table, as a select list. The columns are read from the database,
      so a site's own are included. One that has a name of the curator's, such as `is_deleted`, gets
      `mes_` in front.
    arguments:
      - name: alias
        type: optional[str]
        description: The MES table's name in a join.
      - name: except
        type: optional[list[str]]
        description: Columns to leave out.

  - name: change_column
    description: |
      The column that MES stamps on each edit. It is `last_edit_at`, unless the var `change_columns` or
      the type's `meta.change_column` names another. A row that has no stamp counts as changed.
    arguments:
      - name: alias
        type: optional[str]
        description: The MES table's name in a join.

  - name: mes_deletes
    description: |
      A subquery with one row for each curated row that may have left MES since the watermark. Calling
      it is how a type opts in to deletes. `item_prod` shows the pattern, and
      `macros/engine/departures/verdict.sql` has the rule. The build still holds back deletes that together
      look like a purge or an accident.

      | Column | Holds |
      | --- | --- |
      | `deleted_<key column>` | The row's key, with one such column for each column of the key. |
      | `deleted_at_utc`, `delete_context` | When it left, and who or what deleted it. |
      | `is_in_mes` | 1 if the MES table has the key now. |
      | `is_purge` | 1 if the context or the row's age says that the purge took it. |
      | `is_real_delete` | 1 if both of those are 0. Select it as `is_deleted`. |

  - name: row_identity
    description: |
      A key for a table that has none: a hash of the row's values in MES, and its number among the rows that
      are equal to it. Select it as `curator_row_key`, and make that the type's `unique_key`. The type is then
      a bag of rows: it is compared whole, and an edit is a deleted row and a new one.
    arguments:
      - name: alias
        type: optional[str]
        description: The MES table's name in a join.

  - name: test_valid_key
    description: |
      The data test `valid_key`: every row of a type has its key, and no two share one. It reads the whole
      table, so it runs with `dbt test` and not in each cycle.
    arguments:
      - name: model
        type: relation
        description: The type. dbt fills this in.

  # For a mart
  - name: live
    description: |
      A subquery of a type's rows that count, with every column of the curated table. It leaves out those
      that MES has deleted, or now has under another key. Rows that MES has purged are included. In a
      table of events they are even when MES has used their key again, so a key can come twice.

      ```sql
      {% raw %}select row_id, qty_prod from {{ live('item_prod') }} as made{% endraw %}
      ```

      The columns that are listed in `macros/marts/inputs` are made safe to compute with. There, a flag
      reads as 0 or 1, a number that is NaN or infinite as null, and a missing optional column as null.
    arguments:
      - name: name
        type: str
        description: The type, as you would give it to `ref()`.

  - name: as_of
    description: |
      What `live()` gave at an earlier time: each row with the values that the copy held then. It fails for a
      time from which versions are not kept, or have been trimmed.

      ```sql
      {% raw %}select sum(qty_prod) from {{ as_of('item_prod', '2026-03-01 06:00:00') }} as made{% endraw %}
      ```
    arguments:
      - name: name
        type: str
        description: The type, as you would give it to `ref()`.
      - name: time
        type: str
        description: A time in UTC, or with its offset. It is text or a datetime, and not SQL.

  - name: lives
    description: |
      `live()`, with each earlier row whose key MES has used again. It adds `valid_from_utc` and
      `valid_until_utc`, which say when the row had the key, and are null where there is no bound.

      ```sql
      {% raw %}left join {{ lives('util_reas') }} as reasons
          on events.reas_cd = reasons.reas_cd and {{ is_valid_at('reasons', 'events.event_time_utc') }}{% endraw %}
      ```
    arguments:
      - name: name
        type: str
        description: The type, as you would give it to `ref()`.

  - name: over_time
    description: |
      Each version of each row of a small type, such as `oee_exec`, with the same two columns as `lives()`.
      A version holds from its stamp. A key's first version also holds for all the time before.
    arguments:
      - name: name
        type: str
        description: The type, as you would give it to `ref()`.

  - name: is_valid_at
    description: Whether a row of `lives()` or `over_time()` held at a time.
    arguments:
      - {name: alias, type: str, description: The alias of that subquery.}
      - {name: time, type: str, description: The SQL of a time in UTC.}

  - name: is_stale
    description: |
      A condition that narrows a `mart` with `meta.replace_by` to the rows that a cycle has to compute
      again. In compiled SQL and in a rebuild it is always true.

      ```sql
      {% raw %}from {{ live('item_prod') }} as made where {{ is_stale('made') }}{% endraw %}
      ```
    arguments:
      - name: alias
        type: str
        description: The alias of a table that has the columns of `replace_by`.

  # SQL that is the same on every database. Each argument is SQL, given as text.
  - name: utc_now
    description: The database's clock, in UTC.

  - name: earlier
    description: The earlier of two ends. Null is an end that has not come, so the other one is given.
    arguments:
      - {name: one, type: str, description: A time.}
      - {name: other, type: str, description: Another time.}

  - name: later
    description: The later of two times. It is `other` if either is null.
    arguments:
      - {name: one, type: str, description: A time.}
      - {name: other, type: str, description: Another time.}

  - name: or_never
    description: An end that can be compared even when it has not come. Null becomes 31 December 9999.
    arguments:
      - {name: time, type: str, description: A time that may be null.}

  - name: duration
    description: The seconds from one time to another, with their fraction.
    arguments:
      - {name: start, type: str, description: The first time.}
      - {name: end, type: str, description: The second time.}

  - name: own_text
    description: A value as text of any length, in the collation of the curated database.
    arguments:
      - {name: value, type: str, description: Any expression.}

  - name: recursive
    description: The word after `with` that lets a named query read itself. SQL Server needs none.

  - name: text_literal
    description: Any text as a SQL literal, with its quotes and backslashes escaped.
    arguments:
      - {name: value, type: str, description: "The text itself, which is not SQL."}

  - name: boolean_literal
    description: True or false as a SQL literal. Use it to compare with `is_deleted`, which is a bit on SQL Server.
    arguments:
      - {name: value, type: bool, description: Jinja's true or false.}
