models:
  - name: staging_operator_log
    description: Who gave which command, such as `curator pause`, and when. Its rows are kept for good.
    columns:
      - name: done_at_utc
        data_type: timestamp
        description: When, by the database's clock.
      - name: done_by
        data_type: varchar(255)
        description: The user who ran the command, and the machine, as in `ann@plant-01`.
      - name: command
        data_type: varchar(40)
        description: The command's name, such as `pause`.
      - name: subject
        data_type: varchar(400)
        description: The type, step, lake or redo request that it was given for.
      - name: details
        data_type: text
        description: What it changed, as a JSON object.
