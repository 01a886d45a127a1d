-- A small copy as format 2 (commit bf55613) wrote it, and its MES. The folder format_2_lake has four tables of its lake.
-- test_formats.py says what had happened to each line. Never edit these files: a later format gets its own.

create schema curated;

create table curated.item_prod (
    row_id integer not null, ent_id integer, wo_id varchar(40), oper_id varchar(40), seq_no integer, shift_id
    integer, shift_start_utc timestamp, hour_start_utc timestamp, item_id varchar(40), lot_no varchar(40), reas_cd
    integer, good_prod boolean, byproduct boolean, qty_prod double precision, created_at_utc timestamp, last_edit_by
    varchar(40), last_edit_at timestamp, curated_at_utc timestamp, is_deleted boolean default false, deleted_at_utc
    timestamp, delete_context text
);
create unique index item_prod__key on curated.item_prod (row_id);
insert into curated.item_prod (
    row_id, ent_id, wo_id, oper_id, seq_no, shift_start_utc, good_prod, byproduct, qty_prod, last_edit_at,
    curated_at_utc, is_deleted, deleted_at_utc, delete_context
) values
    (1, 1, 'closed', '10', 0, '2024-04-27 06:00:00', true, false, 400.0, '2024-04-27 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (2, 2, null, null, null, '2025-05-17 06:00:00', true, false, 400.0, '2025-05-17 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (3, 3, null, null, null, '2025-04-12 06:00:00', true, false, 400.0, '2025-04-12 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (4, 4, 'seen', '10', 0, '2025-05-31 06:00:00', true, false, 400.0, '2025-06-01 18:00:09.224015', '2025-06-01 18:00:09.662513', false, null, null),
    (5, 5, 'unseen', '10', 0, '2025-05-31 06:00:00', true, false, 200.0, '2025-06-01 18:00:09.224015', '2025-06-01 18:00:09.662513', false, null, null),
    (6, 5, 'unseen', '10', 0, '2025-05-31 06:00:00', true, false, 200.0, '2025-06-01 18:00:09.224015', '2025-06-01 18:00:09.662513', false, null, null),
    (7, 6, null, null, null, '2024-08-05 06:00:00', true, false, 200.0, '2024-08-05 06:00:00', '2025-06-01 18:00:11.658580', true, '2025-06-01 18:00:10.546642', 'nightly purge'),
    (8, 6, null, null, null, '2024-08-05 06:00:00', true, false, 200.0, '2024-08-05 06:00:00', '2025-06-01 18:00:11.658580', true, '2025-06-01 18:00:10.547510', 'nightly purge'),
    (9, 8, 'young', '10', 0, '2025-05-29 06:00:00', true, false, 400.0, '2025-05-29 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (10, 9, 'old', '10', 0, '2025-04-17 06:00:00', true, false, 400.0, '2025-04-17 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (11, 11, null, null, null, '2025-02-21 06:00:00', true, false, 400.0, '2025-02-21 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (13, 12, null, null, null, '2025-03-03 06:00:00', true, false, 200.0, '2025-03-03 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (14, 12, null, null, null, '2025-03-03 06:00:00', true, false, 200.0, '2025-03-03 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (15, 12, null, null, null, '2025-03-03 06:00:00', true, false, 50.0, '2025-03-03 06:00:00', '2025-06-01 18:00:08.144545', true, '2025-06-01 18:00:07.663195', 'MES Client'),
    (16, 12, null, null, null, '2025-05-30 06:00:00', true, false, 400.0, '2025-05-30 06:00:00', '2025-06-01 18:00:06.242691', false, null, null),
    (17, 12, null, null, null, '2025-05-30 06:00:00', true, false, 50.0, '2025-05-30 06:00:00', '2025-06-01 18:00:08.144545', true, '2025-06-01 18:00:07.664274', 'MES Client'),
    (18, 12, null, null, null, '2025-05-30 06:00:00', true, false, 80.0, '2025-06-01 18:00:09.224585', '2025-06-01 18:00:09.662513', false, null, null),
    (100, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:12.445806', true, '2025-06-01 18:00:11.849961', 'cleanup'),
    (101, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:12.445806', true, '2025-06-01 18:00:11.849961', 'cleanup'),
    (102, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:12.445806', true, '2025-06-01 18:00:11.849961', 'cleanup'),
    (103, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:12.445806', true, '2025-06-01 18:00:11.849961', 'cleanup'),
    (140, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:14.077157', true, '2025-06-01 18:00:13.693686', 'cleanup'),
    (141, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:14.077157', true, '2025-06-01 18:00:13.693686', 'cleanup'),
    (142, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:14.077157', true, '2025-06-01 18:00:13.693686', 'cleanup'),
    (143, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:14.077157', true, '2025-06-01 18:00:13.693686', 'cleanup');

create table curated.item_prod_departures (
    row_id integer, departed_at_utc timestamp, departure varchar(10), delete_context text, decided_by varchar(10),
    recorded_at_utc timestamp, ended_at_utc timestamp
);
insert into curated.item_prod_departures (
    row_id, departed_at_utc, departure, delete_context, decided_by, recorded_at_utc, ended_at_utc
) values
    (4, '2025-06-01 18:00:07.667980', 'purged', 'nightly purge', 'context', '2025-06-01 18:00:08.144545', '2025-06-01 18:00:09.662513'),
    (7, '2025-06-01 18:00:10.546642', 'deleted', 'nightly purge', null, '2025-06-01 18:00:11.658580', null),
    (7, '2025-06-01 18:00:10.546642', 'purged', 'nightly purge', 'context', '2025-06-01 18:00:11.020669', '2025-06-01 18:00:11.658580'),
    (8, '2025-06-01 18:00:10.547510', 'deleted', 'nightly purge', null, '2025-06-01 18:00:11.658580', null),
    (8, '2025-06-01 18:00:10.547510', 'purged', 'nightly purge', 'context', '2025-06-01 18:00:11.020669', '2025-06-01 18:00:11.658580'),
    (15, '2025-06-01 18:00:07.663195', 'deleted', 'MES Client', null, '2025-06-01 18:00:08.144545', null),
    (17, '2025-06-01 18:00:07.664274', 'deleted', 'MES Client', null, '2025-06-01 18:00:08.144545', null),
    (18, '2025-06-01 18:00:07.664964', 'deleted', 'MES Client', null, '2025-06-01 18:00:08.144545', '2025-06-01 18:00:09.662513'),
    (100, '2025-06-01 18:00:11.849961', 'deleted', 'cleanup', null, '2025-06-01 18:00:12.445806', null),
    (101, '2025-06-01 18:00:11.849961', 'deleted', 'cleanup', null, '2025-06-01 18:00:12.445806', null),
    (102, '2025-06-01 18:00:11.849961', 'deleted', 'cleanup', null, '2025-06-01 18:00:12.445806', null),
    (103, '2025-06-01 18:00:11.849961', 'deleted', 'cleanup', null, '2025-06-01 18:00:12.445806', null),
    (140, '2025-06-01 18:00:13.693686', 'deleted', 'cleanup', null, '2025-06-01 18:00:14.077157', null),
    (141, '2025-06-01 18:00:13.693686', 'deleted', 'cleanup', null, '2025-06-01 18:00:14.077157', null),
    (142, '2025-06-01 18:00:13.693686', 'deleted', 'cleanup', null, '2025-06-01 18:00:14.077157', null),
    (143, '2025-06-01 18:00:13.693686', 'deleted', 'cleanup', null, '2025-06-01 18:00:14.077157', null);

create table curated.item_prod_versions (
    row_id integer, ent_id integer, wo_id varchar(40), oper_id varchar(40), seq_no integer, shift_id integer,
    shift_start_utc timestamp, hour_start_utc timestamp, item_id varchar(40), lot_no varchar(40), reas_cd integer,
    good_prod boolean, byproduct boolean, qty_prod double precision, created_at_utc timestamp, last_edit_by
    varchar(40), last_edit_at timestamp, curated_at_utc timestamp, is_deleted boolean, deleted_at_utc timestamp,
    delete_context text, replaced_at_utc timestamp, curator_departure varchar(10)
);
insert into curated.item_prod_versions (
    row_id, ent_id, wo_id, oper_id, seq_no, shift_start_utc, good_prod, byproduct, qty_prod, last_edit_at,
    curated_at_utc, is_deleted, deleted_at_utc, delete_context, replaced_at_utc, curator_departure
) values
    (4, 4, 'seen', '10', 0, '2024-07-16 06:00:00', true, false, 400.0, '2024-07-16 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:09.662513', 'purged'),
    (5, 5, 'unseen', '10', 0, '2024-07-26 06:00:00', true, false, 200.0, '2024-07-26 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:09.662513', 'purged'),
    (6, 5, 'unseen', '10', 0, '2024-07-26 06:00:00', true, false, 200.0, '2024-07-26 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:09.662513', 'possible'),
    (7, 6, null, null, null, '2024-08-05 06:00:00', true, false, 200.0, '2024-08-05 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:11.658580', 'deleted'),
    (8, 6, null, null, null, '2024-08-05 06:00:00', true, false, 200.0, '2024-08-05 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:11.658580', 'deleted'),
    (15, 12, null, null, null, '2025-03-03 06:00:00', true, false, 50.0, '2025-03-03 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:08.144545', 'deleted'),
    (17, 12, null, null, null, '2025-05-30 06:00:00', true, false, 50.0, '2025-05-30 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:08.144545', 'deleted'),
    (18, 12, null, null, null, '2025-05-30 06:00:00', true, false, 50.0, '2025-05-30 06:00:00', '2025-06-01 18:00:08.144545', true, '2025-06-01 18:00:07.664964', 'MES Client', '2025-06-01 18:00:09.662513', 'deleted'),
    (18, 12, null, null, null, '2025-05-30 06:00:00', true, false, 50.0, '2025-05-30 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:08.144545', 'deleted'),
    (100, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:12.445806', 'deleted'),
    (101, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:12.445806', 'deleted'),
    (102, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:12.445806', 'deleted'),
    (103, 7, null, null, null, '2024-09-23 06:00:00', true, false, 100.0, '2024-09-23 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:12.445806', 'deleted'),
    (140, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:14.077157', 'deleted'),
    (141, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:14.077157', 'deleted'),
    (142, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:14.077157', 'deleted'),
    (143, 7, null, null, null, '2024-09-24 06:00:00', true, false, 100.0, '2024-09-24 06:00:00', '2025-06-01 18:00:06.242691', false, null, null, '2025-06-01 18:00:14.077157', 'deleted');

create table curated.job (
    wo_id varchar(40) not null, oper_id varchar(40) not null, seq_no integer not null, item_id varchar(40), state_cd
    integer, run_ent_id integer, qty_reqd double precision, est_prod_rate double precision, prod_uom integer,
    batch_size double precision, last_edit_by varchar(40), last_edit_at timestamp, curated_at_utc timestamp
);
create unique index job__key on curated.job (wo_id, oper_id, seq_no);
insert into curated.job (
    wo_id, oper_id, seq_no, state_cd, est_prod_rate, prod_uom, batch_size, last_edit_at, curated_at_utc
) values
    ('closed', '10', 0, 5, 100.0, 3, 1.0, '2025-06-01 18:00:14.694416', '2025-06-01 18:00:15.324844'),
    ('old', '10', 0, null, 100.0, 3, 1.0, '2025-04-17 06:00:00', '2025-06-01 18:00:06.270360'),
    ('seen', '10', 0, null, 400.0, 3, 1.0, '2025-06-01 18:00:09.223181', '2025-06-01 18:00:09.631771'),
    ('unseen', '10', 0, null, 400.0, 3, 1.0, '2025-06-01 18:00:09.223181', '2025-06-01 18:00:09.631771'),
    ('young', '10', 0, null, 100.0, 3, 1.0, '2025-05-29 06:00:00', '2025-06-01 18:00:06.270360');

create table curated.job_departures (
    wo_id varchar(40), oper_id varchar(40), seq_no integer, departed_at_utc timestamp, departure varchar(10),
    delete_context text, decided_by varchar(10), recorded_at_utc timestamp, ended_at_utc timestamp
);
insert into curated.job_departures (
    wo_id, oper_id, seq_no, departed_at_utc, departure, delete_context, decided_by, recorded_at_utc, ended_at_utc
) values
    ('closed', '10', 0, '2025-06-01 18:00:16.782030', 'missing', 'curator: missing from MES', null, '2025-06-01 18:00:16.731671', null),
    ('seen', '10', 0, '2025-06-01 18:00:08.365934', 'purged', 'curator: missing from MES', 'age', '2025-06-01 18:00:08.153561', '2025-06-01 18:00:09.631771');

create table curated.job_history (
    ent_id integer not null, wo_id varchar(40) not null, oper_id varchar(40) not null, seq_no integer not null,
    job_start_utc timestamp not null, job_end_utc timestamp, item_id varchar(40), job_pos integer, last_edit_by
    varchar(40), last_edit_at timestamp, curated_at_utc timestamp
);
create unique index job_history__key on curated.job_history (ent_id, wo_id, oper_id, seq_no, job_start_utc);
insert into curated.job_history (
    ent_id, wo_id, oper_id, seq_no, job_start_utc, job_end_utc, job_pos, last_edit_at, curated_at_utc
) values
    (1, 'closed', '10', 0, '2024-04-27 06:00:00', '2024-04-27 14:00:00', 0, '2024-04-27 06:00:00', '2025-06-01 18:00:06.307778'),
    (4, 'seen', '10', 0, '2025-05-31 06:00:00', '2025-05-31 14:00:00', 0, '2025-06-01 18:00:09.223594', '2025-06-01 18:00:09.712502'),
    (4, 'seen', '10', 0, '2024-07-16 06:00:00', '2024-07-16 14:00:00', 0, '2024-07-16 06:00:00', '2025-06-01 18:00:06.307778'),
    (5, 'unseen', '10', 0, '2025-05-31 06:00:00', '2025-05-31 14:00:00', 0, '2025-06-01 18:00:09.223594', '2025-06-01 18:00:09.712502'),
    (5, 'unseen', '10', 0, '2024-07-26 06:00:00', '2024-07-26 14:00:00', 0, '2024-07-26 06:00:00', '2025-06-01 18:00:06.307778'),
    (8, 'young', '10', 0, '2025-05-29 07:00:00', '2025-05-29 14:00:00', 0, '2025-06-01 18:00:07.665325', '2025-06-01 18:00:08.323807'),
    (8, 'young', '10', 0, '2025-05-29 06:00:00', '2025-05-29 14:00:00', 0, '2025-05-29 06:00:00', '2025-06-01 18:00:06.307778'),
    (9, 'old', '10', 0, '2025-04-17 07:00:00', '2025-04-17 14:00:00', 0, '2025-06-01 18:00:07.665923', '2025-06-01 18:00:08.323807'),
    (9, 'old', '10', 0, '2025-04-17 06:00:00', '2025-04-17 14:00:00', 0, '2025-04-17 06:00:00', '2025-06-01 18:00:06.307778');

create table curated.job_history_departures (
    ent_id integer, wo_id varchar(40), oper_id varchar(40), seq_no integer, job_start_utc timestamp, departed_at_utc
    timestamp, departure varchar(10), delete_context text, decided_by varchar(10), recorded_at_utc timestamp,
    ended_at_utc timestamp
);
insert into curated.job_history_departures (
    ent_id, wo_id, oper_id, seq_no, job_start_utc, departed_at_utc, departure, delete_context, decided_by,
    recorded_at_utc
) values
    (8, 'young', '10', 0, '2025-05-29 06:00:00', '2025-06-01 18:00:08.373704', 'missing', 'curator: missing from MES', null, '2025-06-01 18:00:08.323807'),
    (9, 'old', '10', 0, '2025-04-17 06:00:00', '2025-06-01 18:00:08.373810', 'purged', 'curator: missing from MES', 'age', '2025-06-01 18:00:08.323807');

create table curated.job_history_versions (
    ent_id integer, wo_id varchar(40), oper_id varchar(40), seq_no integer, job_start_utc timestamp, job_end_utc
    timestamp, item_id varchar(40), job_pos integer, last_edit_by varchar(40), last_edit_at timestamp,
    curated_at_utc timestamp, replaced_at_utc timestamp, curator_departure varchar(10)
);

create table curated.job_versions (
    wo_id varchar(40), oper_id varchar(40), seq_no integer, item_id varchar(40), state_cd integer, run_ent_id
    integer, qty_reqd double precision, est_prod_rate double precision, prod_uom integer, batch_size double
    precision, last_edit_by varchar(40), last_edit_at timestamp, curated_at_utc timestamp, replaced_at_utc
    timestamp, curator_departure varchar(10)
);
insert into curated.job_versions (
    wo_id, oper_id, seq_no, est_prod_rate, prod_uom, batch_size, last_edit_at, curated_at_utc, replaced_at_utc,
    curator_departure
) values
    ('closed', '10', 0, 100.0, 3, 1.0, '2024-04-27 06:00:00', '2025-06-01 18:00:06.270360', '2025-06-01 18:00:15.324844', null),
    ('seen', '10', 0, 100.0, 3, 1.0, '2024-07-16 06:00:00', '2025-06-01 18:00:06.270360', '2025-06-01 18:00:09.631771', 'purged'),
    ('unseen', '10', 0, 100.0, 3, 1.0, '2024-07-26 06:00:00', '2025-06-01 18:00:06.270360', '2025-06-01 18:00:09.631771', null);

create table curated.oee_exec (
    ent_id integer not null, target_oee double precision, def_prod_rate double precision, prod_uom integer,
    batch_size double precision, last_edit_by varchar(40), last_edit_at timestamp, curated_at_utc timestamp
);
create unique index oee_exec__key on curated.oee_exec (ent_id);
insert into curated.oee_exec (
    ent_id, def_prod_rate, prod_uom, batch_size, last_edit_at, curated_at_utc
) values
    (1, 800.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (2, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (3, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (4, 800.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (5, 800.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (6, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (7, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (8, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (9, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383'),
    (11, 200.0, 3, 1.0, '2025-06-01 18:00:07.667227', '2025-06-01 18:00:07.822466'),
    (12, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383');

create table curated.oee_exec_departures (
    ent_id integer, departed_at_utc timestamp, departure varchar(10), delete_context text, decided_by varchar(10),
    recorded_at_utc timestamp, ended_at_utc timestamp
);

create table curated.oee_exec_versions (
    ent_id integer, target_oee double precision, def_prod_rate double precision, prod_uom integer, batch_size double
    precision, last_edit_by varchar(40), last_edit_at timestamp, curated_at_utc timestamp, replaced_at_utc
    timestamp, curator_departure varchar(10)
);
insert into curated.oee_exec_versions (
    ent_id, def_prod_rate, prod_uom, batch_size, last_edit_at, curated_at_utc, replaced_at_utc
) values
    (11, 100.0, 3, 1.0, '2024-01-18 06:00:00', '2025-06-01 18:00:06.040383', '2025-06-01 18:00:07.822466');

create table curated.shift_history (
    ent_id integer not null, shift_start_utc timestamp not null, shift_start_local timestamp, shift_end_utc
    timestamp, shift_end_local timestamp, shift_id integer, last_edit_by varchar(40), last_edit_at timestamp,
    curated_at_utc timestamp
);
create unique index shift_history__key on curated.shift_history (ent_id, shift_start_utc);
insert into curated.shift_history (
    ent_id, shift_start_utc, shift_end_utc, last_edit_at, curated_at_utc
) values
    (1, '2024-04-27 06:00:00', '2024-04-27 14:00:00', '2024-04-27 06:00:00', '2025-06-01 18:00:06.354328'),
    (2, '2025-05-17 06:00:00', '2025-05-17 14:00:00', '2025-05-17 06:00:00', '2025-06-01 18:00:06.354328'),
    (3, '2025-04-12 06:00:00', '2025-04-12 14:00:00', '2025-04-12 06:00:00', '2025-06-01 18:00:06.354328'),
    (4, '2025-05-31 06:00:00', '2025-05-31 14:00:00', '2025-06-01 18:00:09.221797', '2025-06-01 18:00:09.776641'),
    (4, '2024-07-16 06:00:00', '2024-07-16 14:00:00', '2024-07-16 06:00:00', '2025-06-01 18:00:06.354328'),
    (5, '2025-05-31 06:00:00', '2025-05-31 14:00:00', '2025-06-01 18:00:09.221797', '2025-06-01 18:00:09.776641'),
    (5, '2024-07-26 06:00:00', '2024-07-26 14:00:00', '2024-07-26 06:00:00', '2025-06-01 18:00:06.354328'),
    (6, '2024-08-05 06:00:00', '2024-08-05 14:00:00', '2024-08-05 06:00:00', '2025-06-01 18:00:06.354328'),
    (7, '2024-09-24 06:00:00', '2024-09-24 14:00:00', '2024-09-24 06:00:00', '2025-06-01 18:00:06.354328'),
    (7, '2024-09-23 06:00:00', '2024-09-23 14:00:00', '2024-09-23 06:00:00', '2025-06-01 18:00:06.354328'),
    (8, '2025-05-29 06:00:00', '2025-05-29 14:00:00', '2025-05-29 06:00:00', '2025-06-01 18:00:06.354328'),
    (9, '2025-04-17 06:00:00', '2025-04-17 14:00:00', '2025-04-17 06:00:00', '2025-06-01 18:00:06.354328'),
    (11, '2025-02-21 06:00:00', '2025-02-21 14:00:00', '2025-02-21 06:00:00', '2025-06-01 18:00:06.354328'),
    (12, '2025-03-03 06:00:00', '2025-03-03 14:00:00', '2025-03-03 06:00:00', '2025-06-01 18:00:06.354328'),
    (12, '2025-05-30 06:00:00', '2025-05-30 14:00:00', '2025-05-30 06:00:00', '2025-06-01 18:00:06.354328');

create table curated.shift_history_departures (
    ent_id integer, shift_start_utc timestamp, departed_at_utc timestamp, departure varchar(10), delete_context
    text, decided_by varchar(10), recorded_at_utc timestamp, ended_at_utc timestamp
);
insert into curated.shift_history_departures (
    ent_id, shift_start_utc, departed_at_utc, departure, delete_context, recorded_at_utc
) values
    (2, '2025-05-17 06:00:00', '2025-06-01 18:00:08.474492', 'missing', 'curator: missing from MES', '2025-06-01 18:00:08.406402');

create table curated.shift_history_versions (
    ent_id integer, shift_start_utc timestamp, shift_start_local timestamp, shift_end_utc timestamp, shift_end_local
    timestamp, shift_id integer, last_edit_by varchar(40), last_edit_at timestamp, curated_at_utc timestamp,
    replaced_at_utc timestamp, curator_departure varchar(10)
);

create table curated.staging_curated_table (
    table_database varchar(128) not null, table_schema varchar(128) not null, table_name varchar(128) not null,
    staging_type_id varchar(128), mes text, source_table text, key_columns text, primary key (table_database,
    table_schema, table_name)
);
insert into curated.staging_curated_table (
    table_database, table_schema, table_name, staging_type_id, mes, source_table, key_columns
) values
    ('', 'curated', 'oee_exec', 'oee_exec', 'dbo', 'dbo.oee_exec', 'ent_id'),
    ('', 'curated', 'util_reas', 'util_reas', 'dbo', 'dbo.util_reas', 'reas_cd'),
    ('', 'curated', 'item_prod', 'item_prod', 'dbo', 'dbo.item_prod', 'row_id'),
    ('', 'curated', 'job', 'job', 'dbo', 'dbo.job', 'oper_id, seq_no, wo_id'),
    ('', 'curated', 'job_history', 'job_history', 'dbo', 'dbo.job_history', 'ent_id, job_start_utc, oper_id, seq_no, wo_id'),
    ('', 'curated', 'util_history', 'util_history', 'dbo', 'dbo.util_history', 'log_id'),
    ('', 'curated', 'shift_history', 'shift_history', 'dbo', 'dbo.shift_history', 'ent_id, shift_start_utc');

create table curated.staging_curator_format (
    format_version integer not null, primary key (format_version)
);
insert into curated.staging_curator_format (
    format_version
) values
    (2);

create table curated.staging_curator_status (
    status_id integer default 1 not null, mes_curator_service_host varchar(255), service_last_ran_utc timestamp,
    holder_id varchar(64), primary key (status_id)
);
insert into curated.staging_curator_status (
    status_id, service_last_ran_utc
) values
    (1, '2025-06-01 18:00:16.969984');

create table curated.staging_lake_copy (
    place integer not null, copy_id varchar(36), plant_id varchar(64), primary key (place)
);
insert into curated.staging_lake_copy (
    place, copy_id, plant_id
) values
    (1, 'd1c456af-e30b-4314-9849-2bbfc253d3bd', 'leeds');

create table curated.staging_lake_status (
    lake_uri varchar(400) not null, tried_at_utc timestamp, current_through_utc timestamp, error text, primary key
    (lake_uri)
);
insert into curated.staging_lake_status (
    lake_uri, tried_at_utc, current_through_utc
) values
    ('/lake', '2025-06-01 18:00:20.590083', '2025-06-01 18:00:16.722523');

create table curated.staging_mart_backlog (
    mart_id varchar(128) not null, input_id varchar(128) not null, ent_id bigint not null, shift_start_utc timestamp
    not null, primary key (mart_id, input_id, ent_id, shift_start_utc)
);

create table curated.staging_mart_change (
    mart_id varchar(128) not null, changed_at_utc timestamp not null, table_id varchar(128) not null, place bigint
    not null, key_1 text, key_2 text, key_3 text, primary key (mart_id, changed_at_utc, table_id, place)
);
insert into curated.staging_mart_change (
    mart_id, changed_at_utc, table_id, place
) values
    ('dim_entity', '2025-06-01 18:00:08.683860', 'dim_entity', 0),
    ('dim_item', '2025-06-01 18:00:06.734533', 'dim_item', 0),
    ('dim_item_reason', '2025-06-01 18:00:06.839955', 'dim_item_reason', 0),
    ('dim_shift', '2025-06-01 18:00:10.089718', 'dim_shift', 0),
    ('dim_utilization_reason', '2025-06-01 18:00:10.116119', 'dim_utilization_reason', 0),
    ('fct_consumption', '2025-06-01 18:00:06.979042', 'fct_consumption', 0),
    ('fct_inventory_on_hand', '2025-06-01 18:00:07.032054', 'fct_inventory_on_hand', 0),
    ('fct_job_run', '2025-06-01 18:00:17.057860', 'fct_job_run', 0),
    ('fct_oee_job', '2025-06-01 18:00:17.142671', 'fct_oee_job', 0),
    ('fct_oee_loss', '2025-06-01 18:00:17.336329', 'fct_oee_loss', 0),
    ('fct_oee_shift', '2025-06-01 18:00:17.225403', 'fct_oee_shift', 0),
    ('fct_production', '2025-06-01 18:00:14.411106', 'fct_production', 0),
    ('fct_utilization', '2025-06-01 18:00:16.046663', 'fct_utilization', 0);

create table curated.staging_mart_number (
    mart_id varchar(128) not null, input_id varchar(128) not null, row_id bigint not null, number_read double
    precision not null, primary key (mart_id, input_id, row_id, number_read)
);
insert into curated.staging_mart_number (
    mart_id, input_id, row_id, number_read
) values
    ('fct_oee_job', 'oee_exec', 1, 0.2222222222222222),
    ('fct_oee_job', 'oee_exec', 8, 0.027777777777777776),
    ('fct_oee_job', 'oee_exec', 4, 0.2222222222222222),
    ('fct_oee_job', 'oee_exec', 5, 0.2222222222222222),
    ('fct_oee_job', 'oee_exec', 7, 0.027777777777777776),
    ('fct_oee_job', 'oee_exec', 11, 0.05555555555555555),
    ('fct_oee_job', 'oee_exec', 9, 0.027777777777777776),
    ('fct_oee_job', 'oee_exec', 3, 0.027777777777777776),
    ('fct_oee_job', 'oee_exec', 6, 0.027777777777777776),
    ('fct_oee_job', 'oee_exec', 12, 0.027777777777777776),
    ('fct_oee_job', 'oee_exec', 2, 0.027777777777777776),
    ('fct_utilization', 'util_reas', 1, 1.0);

create table curated.staging_mart_stale_key (
    mart_id varchar(128) not null, input_id varchar(128) not null, key_value bigint not null, primary key (mart_id,
    input_id, key_value)
);

create table curated.staging_mart_status (
    mart_id varchar(128) not null, input_id varchar(128) not null, read_through_utc timestamp, built_at_utc
    timestamp, signature varchar(32), fingerprint text, primary key (mart_id, input_id)
);
insert into curated.staging_mart_status (
    mart_id, input_id, read_through_utc, built_at_utc, signature, fingerprint
) values
    ('dim_entity', 'ent', null, '2025-06-01 18:00:15.714285', 'f6434bea4bd57817ff7dee15d78bce6d', '16773'),
    ('dim_entity', 'oee_exec', '2025-06-01 18:00:07.822466', '2025-06-01 18:00:15.714285', 'f6434bea4bd57817ff7dee15d78bce6d', '16773'),
    ('dim_item', 'item', null, '2025-06-01 18:00:15.686016', 'b06bff930325f3b4fdbc62e6954b260c', '16767'),
    ('dim_item', 'uom', null, '2025-06-01 18:00:15.686016', 'b06bff930325f3b4fdbc62e6954b260c', '16767'),
    ('dim_item', 'item_class', null, '2025-06-01 18:00:15.686016', 'b06bff930325f3b4fdbc62e6954b260c', '16767'),
    ('dim_item_reason', 'item_reas_grp', null, '2025-06-01 18:00:15.836174', '99986a540df9dce2c9ec69528465e939', '16783'),
    ('dim_item_reason', 'item_grade', null, '2025-06-01 18:00:15.836174', '99986a540df9dce2c9ec69528465e939', '16783'),
    ('dim_item_reason', 'item_reas', null, '2025-06-01 18:00:15.836174', '99986a540df9dce2c9ec69528465e939', '16783'),
    ('dim_shift', 'shift_history', '2025-06-01 18:00:09.776641', '2025-06-01 18:00:15.847136', 'e9b248ecefc276feba10960d9c6b5625', '16793/12/2025-05-30 06:00:00'),
    ('dim_shift', 'shift', null, '2025-06-01 18:00:15.847136', 'e9b248ecefc276feba10960d9c6b5625', '16793/12/2025-05-30 06:00:00'),
    ('dim_utilization_reason', 'util_state', null, '2025-06-01 18:00:15.911382', 'a9836321e4710d027f8bf67be8341a3f', '16803'),
    ('dim_utilization_reason', 'util_reas_grp', null, '2025-06-01 18:00:15.911382', 'a9836321e4710d027f8bf67be8341a3f', '16803'),
    ('dim_utilization_reason', 'util_reas', '2025-06-01 18:00:09.427244', '2025-06-01 18:00:15.911382', 'a9836321e4710d027f8bf67be8341a3f', '16803'),
    ('fct_consumption', 'item_cons', null, '2025-06-01 18:00:15.900619', 'ad954e55a6ce4174921f8403f660f573', '16813'),
    ('fct_inventory_on_hand', 'item_inv', null, '2025-06-01 18:00:15.941099', 'e51da350ddfe58397dc54b442dd92620', '16826'),
    ('fct_job_run', 'job_history', '2025-06-01 18:00:09.712502', '2025-06-01 18:00:17.057860', 'c6f97ef49b2f81786c5d38ec13f47ec9', '16863/9/2025-04-17 07:00:00'),
    ('fct_job_run', 'job', '2025-06-01 18:00:16.731671', '2025-06-01 18:00:17.057860', 'c6f97ef49b2f81786c5d38ec13f47ec9', '16863/9/2025-04-17 07:00:00'),
    ('fct_job_run', 'dim_shift', null, '2025-06-01 18:00:17.057860', 'c6f97ef49b2f81786c5d38ec13f47ec9', '16863/9/2025-04-17 07:00:00'),
    ('fct_oee_job', 'dim_shift', null, '2025-06-01 18:00:17.142671', '7919b075c3224bdf38647b049c7bcfca', '16884/12/2025-05-30 06:00:00'),
    ('fct_oee_job', 'oee_exec', '2025-06-01 18:00:07.822466', '2025-06-01 18:00:17.142671', '7919b075c3224bdf38647b049c7bcfca', '16884/12/2025-05-30 06:00:00'),
    ('fct_oee_job', 'fct_utilization', null, '2025-06-01 18:00:17.142671', '7919b075c3224bdf38647b049c7bcfca', '16884/12/2025-05-30 06:00:00'),
    ('fct_oee_job', 'fct_production', null, '2025-06-01 18:00:17.142671', '7919b075c3224bdf38647b049c7bcfca', '16884/12/2025-05-30 06:00:00'),
    ('fct_oee_job', 'fct_job_run', null, '2025-06-01 18:00:17.142671', '7919b075c3224bdf38647b049c7bcfca', '16884/12/2025-05-30 06:00:00'),
    ('fct_oee_loss', 'item_reas', null, '2025-06-01 18:00:17.336329', '96ddc27b69c821bcf002c2258d58b396', '16913/12/2025-05-30 06:00:00'),
    ('fct_oee_loss', 'fct_production', null, '2025-06-01 18:00:17.336329', '96ddc27b69c821bcf002c2258d58b396', '16913/12/2025-05-30 06:00:00'),
    ('fct_oee_loss', 'fct_oee_shift', null, '2025-06-01 18:00:17.336329', '96ddc27b69c821bcf002c2258d58b396', '16913/12/2025-05-30 06:00:00'),
    ('fct_oee_loss', 'fct_utilization', null, '2025-06-01 18:00:17.336329', '96ddc27b69c821bcf002c2258d58b396', '16913/12/2025-05-30 06:00:00'),
    ('fct_oee_loss', 'util_reas', '2025-06-01 18:00:09.427244', '2025-06-01 18:00:17.336329', '96ddc27b69c821bcf002c2258d58b396', '16913/12/2025-05-30 06:00:00'),
    ('fct_oee_shift', 'fct_utilization', null, '2025-06-01 18:00:17.225403', '2854347337f47d1e7b5a147ad99caee4', '16899/12/2025-05-30 06:00:00'),
    ('fct_oee_shift', 'dim_shift', null, '2025-06-01 18:00:17.225403', '2854347337f47d1e7b5a147ad99caee4', '16899/12/2025-05-30 06:00:00'),
    ('fct_oee_shift', 'fct_oee_job', null, '2025-06-01 18:00:17.225403', '2854347337f47d1e7b5a147ad99caee4', '16899/12/2025-05-30 06:00:00'),
    ('fct_production', 'item_prod', '2025-06-01 18:00:14.077157', '2025-06-01 18:00:15.962721', '25be82d239030a53982ff589dcc850ef', '16838/18'),
    ('fct_utilization', 'util_reas', '2025-06-01 18:00:09.427244', '2025-06-01 18:00:16.046663', '4c760bd017ce42486d49e6ae76988c86', '16857/12/2025-05-30 06:00:00'),
    ('fct_utilization', 'dim_shift', null, '2025-06-01 18:00:16.046663', '4c760bd017ce42486d49e6ae76988c86', '16857/12/2025-05-30 06:00:00'),
    ('fct_utilization', 'util_history', '2025-06-01 18:00:09.794778', '2025-06-01 18:00:16.046663', '4c760bd017ce42486d49e6ae76988c86', '16857/12/2025-05-30 06:00:00');

create table curated.staging_redo_failure (
    redo_id varchar(16) not null, lens_code varchar(500), etype_code varchar(500), dsrc_code varchar(500),
    ent_src_key varchar(500), error_code integer, error_text varchar(2000), attempts integer, is_set_aside boolean,
    first_failed_at_utc timestamp, last_failed_at_utc timestamp, next_attempt_at_utc timestamp, primary key
    (redo_id)
);

create table curated.staging_redo_message (
    redo_id varchar(16) not null, copy_id varchar(32) not null, dsrc_code text, ent_src_key text, msg text,
    taken_at_utc timestamp, primary key (redo_id, copy_id)
);

create table curated.staging_run_log (
    finished_at_utc timestamp, host varchar(255), step varchar(128), status varchar(20), upserted bigint, deleted
    bigint, swept bigint, seconds double precision, error text, window_kind varchar(20)
);
insert into curated.staging_run_log (
    finished_at_utc, host, step, status, upserted, deleted, swept, seconds, window_kind
) values
    ('2025-06-01 18:00:06.119259', 'runner-a', 'oee_exec', 'curated', 11, 0, null, 0.0624539852142334, 'first_load'),
    ('2025-06-01 18:00:06.119325', 'runner-a', 'util_reas', 'curated', 2, 0, null, 0.09551382064819336, 'first_load'),
    ('2025-06-01 18:00:06.432779', 'runner-a', 'item_prod', 'curated', 25, 0, null, 0.07177066802978516, 'first_load'),
    ('2025-06-01 18:00:06.432789', 'runner-a', 'job', 'curated', 5, 0, null, 0.10489273071289062, 'first_load'),
    ('2025-06-01 18:00:06.432791', 'runner-a', 'job_history', 'curated', 5, 0, null, 0.05446505546569824, 'first_load'),
    ('2025-06-01 18:00:06.432793', 'runner-a', 'shift_history', 'curated', 13, 0, null, 0.08401203155517578, 'first_load'),
    ('2025-06-01 18:00:06.432797', 'runner-a', 'util_history', 'curated', 13, 0, null, 0.056685447692871094, 'first_load'),
    ('2025-06-01 18:00:07.959335', 'runner-a', 'oee_exec', 'curated', 1, 0, 0, 0.15309858322143555, 'sweep'),
    ('2025-06-01 18:00:07.959347', 'runner-a', 'util_reas', 'curated', 1, 0, 0, 0.1458430290222168, 'sweep'),
    ('2025-06-01 18:00:08.527770', 'runner-a', 'item_prod', 'curated', 0, 3, 0, 0.18463349342346191, 'sweep'),
    ('2025-06-01 18:00:08.527781', 'runner-a', 'job_history', 'curated', 2, 0, 0, 0.1175539493560791, 'sweep'),
    ('2025-06-01 18:00:09.974749', 'runner-a', 'item_prod', 'curated', 4, 0, 0, 0.16703271865844727, 'sweep'),
    ('2025-06-01 18:00:09.974764', 'runner-a', 'job', 'curated', 2, 0, 0, 0.09706473350524902, 'sweep'),
    ('2025-06-01 18:00:09.974767', 'runner-a', 'job_history', 'curated', 2, 0, 0, 0.06773948669433594, 'sweep'),
    ('2025-06-01 18:00:09.974769', 'runner-a', 'shift_history', 'curated', 2, 0, 0, 0.10495305061340332, 'sweep'),
    ('2025-06-01 18:00:09.974771', 'runner-a', 'util_history', 'curated', 2, 0, 0, 0.08862447738647461, 'sweep'),
    ('2025-06-01 18:00:11.838438', 'runner-a', 'item_prod', 'repaired', 0, 2, null, null, 'verify'),
    ('2025-06-01 18:00:12.691355', 'runner-a', 'item_prod', 'curated', 0, 4, 0, 0.11936283111572266, 'sweep'),
    ('2025-06-01 18:00:14.313446', 'runner-a', 'item_prod', 'curated', 0, 4, 0, 0.2554454803466797, 'sweep'),
    ('2025-06-01 18:00:15.542820', 'runner-a', 'job', 'curated', 1, 0, 0, 0.15594935417175293, 'sweep');

create table curated.staging_step_result (
    step varchar(128) not null, status varchar(20), finished_at_utc timestamp, error text, primary key (step)
);
insert into curated.staging_step_result (
    step, status, finished_at_utc
) values
    ('marts', 'ok', '2025-06-01 18:00:07.660586');

create table curated.staging_type_config (
    staging_type_id varchar(128) not null, is_reference_type boolean, processing_order integer, curate_frequency
    integer, is_enabled boolean, primary key (staging_type_id)
);
insert into curated.staging_type_config (
    staging_type_id, is_reference_type, processing_order, curate_frequency, is_enabled
) values
    ('ent', true, 100, 5, false),
    ('item', true, 100, 5, false),
    ('item_class', true, 100, 5, false),
    ('item_cons', false, 100, 0, false),
    ('item_grade', true, 100, 5, false),
    ('item_inv', false, 100, 0, false),
    ('item_prod', false, 100, 0, true),
    ('item_reas', true, 100, 5, false),
    ('item_reas_grp', true, 100, 5, false),
    ('item_state', true, 100, 5, false),
    ('item_transfer', false, 100, 0, false),
    ('job', false, 100, 0, true),
    ('job_event', false, 100, 0, false),
    ('job_history', false, 100, 0, true),
    ('job_hour_history', false, 100, 0, false),
    ('job_state', true, 100, 5, false),
    ('oee_exec', true, 100, 5, true),
    ('shift', true, 100, 5, false),
    ('shift_history', false, 100, 0, true),
    ('uom', true, 100, 5, false),
    ('util_history', false, 100, 0, true),
    ('util_reas', true, 100, 5, true),
    ('util_reas_grp', true, 100, 5, false),
    ('util_state', true, 100, 5, false),
    ('wo', false, 100, 0, false);

create table curated.staging_type_result (
    staging_type_id varchar(128) not null, status varchar(20), finished_at_utc timestamp, upserted bigint, deleted
    bigint, error text, failures integer, primary key (staging_type_id)
);
insert into curated.staging_type_result (
    staging_type_id, status, finished_at_utc, upserted, deleted, failures
) values
    ('ent', null, null, null, null, null),
    ('item', null, null, null, null, null),
    ('item_class', null, null, null, null, null),
    ('item_cons', null, null, null, null, null),
    ('item_grade', null, null, null, null, null),
    ('item_inv', null, null, null, null, null),
    ('item_prod', 'unchanged', '2025-06-01 18:00:15.537615', 0, 0, 0),
    ('item_reas', null, null, null, null, null),
    ('item_reas_grp', null, null, null, null, null),
    ('item_state', null, null, null, null, null),
    ('item_transfer', null, null, null, null, null),
    ('job', 'unchanged', '2025-06-01 18:00:16.969338', 0, 0, 0),
    ('job_event', null, null, null, null, null),
    ('job_history', 'unchanged', '2025-06-01 18:00:11.281755', 0, 0, 0),
    ('job_hour_history', null, null, null, null, null),
    ('job_state', null, null, null, null, null),
    ('oee_exec', 'unchanged', '2025-06-01 18:00:09.510693', 0, 0, 0),
    ('shift', null, null, null, null, null),
    ('shift_history', 'unchanged', '2025-06-01 18:00:11.282439', 0, 0, 0),
    ('uom', null, null, null, null, null),
    ('util_history', 'unchanged', '2025-06-01 18:00:11.282589', 0, 0, 0),
    ('util_reas', 'unchanged', '2025-06-01 18:00:09.520695', 0, 0, 0),
    ('util_reas_grp', null, null, null, null, null),
    ('util_state', null, null, null, null, null),
    ('wo', null, null, null, null, null);

create table curated.staging_write_status (
    staging_type_id varchar(128) not null, last_mes_polled_at_utc timestamp, curated_through_utc timestamp,
    last_swept_at_utc timestamp, last_compared_at_utc timestamp, model_checksum varchar(64), last_written_at_utc
    timestamp, retired_columns text, unfilled_columns text, source_checksum varchar(64), versions_from_utc
    timestamp, last_noted_at_utc timestamp, last_reused_at_utc timestamp, held_deletes text, held_under varchar(64),
    load_progress text, build_began_at_utc timestamp, last_judged_entry bigint, last_snapshot varchar(64), primary
    key (staging_type_id)
);
insert into curated.staging_write_status (
    staging_type_id, last_mes_polled_at_utc, curated_through_utc, last_swept_at_utc, model_checksum,
    last_written_at_utc, source_checksum, versions_from_utc, last_noted_at_utc, last_reused_at_utc,
    build_began_at_utc, last_snapshot
) values
    ('ent', null, null, null, null, null, null, null, null, null, null, null),
    ('item', null, null, null, null, null, null, null, null, null, null, null),
    ('item_class', null, null, null, null, null, null, null, null, null, null, null),
    ('item_cons', null, null, null, null, null, null, null, null, null, null, null),
    ('item_grade', null, null, null, null, null, null, null, null, null, null, null),
    ('item_inv', null, null, null, null, null, null, null, null, null, null, null),
    ('item_prod', '2025-06-01 18:00:16.722523', '2025-06-01 18:00:16.722523', '2025-06-01 18:00:16.722523', '9e5210432f15a1b80b0364d489833b36cdd57607d366cf518346ffa92f45bc47', '2025-06-01 18:00:14.077157', '39bf1603d176aff6acf7ae36fb3126e7', '1900-01-01 00:00:00', null, '2025-06-01 18:00:09.662513', '2025-06-01 18:00:16.722523', '16495:1091'),
    ('item_reas', null, null, null, null, null, null, null, null, null, null, null),
    ('item_reas_grp', null, null, null, null, null, null, null, null, null, null, null),
    ('item_state', null, null, null, null, null, null, null, null, null, null, null),
    ('item_transfer', null, null, null, null, null, null, null, null, null, null, null),
    ('job', '2025-06-01 18:00:16.731671', '2025-06-01 18:00:16.731671', '2025-06-01 18:00:16.731671', '9ab2333461e9b085bc647f8e5cbc337de6aa3871cf48ba6370289f2f44ae80df', '2025-06-01 18:00:15.324844', 'd515ca8234f346beb638902536cd2133', '1900-01-01 00:00:00', '2025-06-01 18:00:16.731671', '2025-06-01 18:00:09.631771', '2025-06-01 18:00:16.731671', '16460:1091'),
    ('job_event', null, null, null, null, null, null, null, null, null, null, null),
    ('job_history', '2025-06-01 18:00:16.791018', '2025-06-01 18:00:16.791018', '2025-06-01 18:00:16.791018', '6b2feba31a8e94d803d681a3d750828ad792550c00eec07805019917fe9bbe3b', '2025-06-01 18:00:09.712502', '630f61f5000708e90d79d813cd7c78c0', '1900-01-01 00:00:00', '2025-06-01 18:00:08.323807', null, '2025-06-01 18:00:16.791018', '16470:1092'),
    ('job_hour_history', null, null, null, null, null, null, null, null, null, null, null),
    ('job_state', null, null, null, null, null, null, null, null, null, null, null),
    ('oee_exec', '2025-06-01 18:00:16.537235', '2025-06-01 18:00:16.537235', '2025-06-01 18:00:16.537235', '3c4dc79f75ac6fd9a4afc00d663d0672ed5274bc733029c71faffaec891e0fa3', '2025-06-01 18:00:07.822466', 'ca0dfb1583c10a8158c9d5605a745930', '1900-01-01 00:00:00', null, null, '2025-06-01 18:00:16.537235', '16450:1088'),
    ('shift', null, null, null, null, null, null, null, null, null, null, null),
    ('shift_history', '2025-06-01 18:00:16.879458', '2025-06-01 18:00:16.879458', '2025-06-01 18:00:16.879458', '1da6d24fdcee4089245704f810d379466deb2a87b7b3f524f362a880e1171e81', '2025-06-01 18:00:09.776641', '101e60d6420d34be7477ce995d3c7e00', '1900-01-01 00:00:00', '2025-06-01 18:00:08.406402', null, '2025-06-01 18:00:16.879458', '16465:1094'),
    ('uom', null, null, null, null, null, null, null, null, null, null, null),
    ('util_history', '2025-06-01 18:00:16.909122', '2025-06-01 18:00:16.909122', '2025-06-01 18:00:16.909122', 'd96cec6bd399c7952b098962b2908532d607cce4f277ef6072dc28f5eb566335', '2025-06-01 18:00:09.794778', 'df5efd0905612767576ef40fec4e2bf8', '1900-01-01 00:00:00', null, null, '2025-06-01 18:00:16.909122', '16490:1094'),
    ('util_reas', '2025-06-01 18:00:16.537646', '2025-06-01 18:00:16.537646', '2025-06-01 18:00:16.537646', '53deaf2c8ee42ce26260fa926ceaa09e3d7deee6d246564fca7c083d7151f30a', '2025-06-01 18:00:07.788853', '6a52847b375a50a610142de1703c0a8a', '1900-01-01 00:00:00', '2025-06-01 18:00:09.427244', null, '2025-06-01 18:00:16.537646', '16430:1088'),
    ('util_reas_grp', null, null, null, null, null, null, null, null, null, null, null),
    ('util_state', null, null, null, null, null, null, null, null, null, null, null),
    ('wo', null, null, null, null, null, null, null, null, null, null, null);

create table curated.util_history (
    log_id integer not null, ent_id integer, event_time_utc timestamp, event_time_local timestamp, state_cd integer,
    reas_cd integer, reas_pending boolean, comments varchar(254), last_edit_by varchar(40), last_edit_at timestamp,
    curated_at_utc timestamp, is_deleted boolean default false, deleted_at_utc timestamp, delete_context text
);
create unique index util_history__key on curated.util_history (log_id);
insert into curated.util_history (
    log_id, ent_id, event_time_utc, reas_cd, last_edit_at, curated_at_utc, is_deleted
) values
    (1, 1, '2024-04-27 06:00:00', 1, '2024-04-27 06:00:00', '2025-06-01 18:00:06.359486', false),
    (2, 2, '2025-05-17 06:00:00', 1, '2025-05-17 06:00:00', '2025-06-01 18:00:06.359486', false),
    (3, 3, '2025-04-12 06:00:00', 2, '2025-04-12 06:00:00', '2025-06-01 18:00:06.359486', false),
    (4, 4, '2024-07-16 06:00:00', 1, '2024-07-16 06:00:00', '2025-06-01 18:00:06.359486', false),
    (5, 5, '2024-07-26 06:00:00', 1, '2024-07-26 06:00:00', '2025-06-01 18:00:06.359486', false),
    (6, 6, '2024-08-05 06:00:00', 1, '2024-08-05 06:00:00', '2025-06-01 18:00:06.359486', false),
    (7, 7, '2024-09-23 06:00:00', 1, '2024-09-23 06:00:00', '2025-06-01 18:00:06.359486', false),
    (8, 7, '2024-09-24 06:00:00', 1, '2024-09-24 06:00:00', '2025-06-01 18:00:06.359486', false),
    (9, 8, '2025-05-29 06:00:00', 1, '2025-05-29 06:00:00', '2025-06-01 18:00:06.359486', false),
    (10, 9, '2025-04-17 06:00:00', 1, '2025-04-17 06:00:00', '2025-06-01 18:00:06.359486', false),
    (11, 11, '2025-02-21 06:00:00', 1, '2025-02-21 06:00:00', '2025-06-01 18:00:06.359486', false),
    (12, 12, '2025-03-03 06:00:00', 1, '2025-03-03 06:00:00', '2025-06-01 18:00:06.359486', false),
    (13, 12, '2025-05-30 06:00:00', 1, '2025-05-30 06:00:00', '2025-06-01 18:00:06.359486', false),
    (14, 4, '2025-05-31 06:00:00', 1, '2025-06-01 18:00:09.222384', '2025-06-01 18:00:09.794778', false),
    (15, 5, '2025-05-31 06:00:00', 1, '2025-06-01 18:00:09.222384', '2025-06-01 18:00:09.794778', false);

create table curated.util_history_departures (
    log_id integer, departed_at_utc timestamp, departure varchar(10), delete_context text, decided_by varchar(10),
    recorded_at_utc timestamp, ended_at_utc timestamp
);

create table curated.util_history_versions (
    log_id integer, ent_id integer, event_time_utc timestamp, event_time_local timestamp, state_cd integer, reas_cd
    integer, reas_pending boolean, comments varchar(254), last_edit_by varchar(40), last_edit_at timestamp,
    curated_at_utc timestamp, is_deleted boolean, deleted_at_utc timestamp, delete_context text, replaced_at_utc
    timestamp, curator_departure varchar(10)
);

create table curated.util_reas (
    reas_cd integer not null, reas_desc varchar(80), reas_grp_id integer, state_cd integer, runtime boolean,
    downtime boolean, setuptime boolean, failure boolean, last_edit_by varchar(40), last_edit_at timestamp,
    curated_at_utc timestamp
);
create unique index util_reas__key on curated.util_reas (reas_cd);
insert into curated.util_reas (
    reas_cd, reas_desc, runtime, downtime, last_edit_at, curated_at_utc
) values
    (1, 'Running', true, false, '2024-01-18 06:00:00', '2025-06-01 18:00:06.070624'),
    (2, 'Retired', true, false, '2025-06-01 18:00:07.666764', '2025-06-01 18:00:07.788853');

create table curated.util_reas_departures (
    reas_cd integer, departed_at_utc timestamp, departure varchar(10), delete_context text, decided_by varchar(10),
    recorded_at_utc timestamp, ended_at_utc timestamp
);
insert into curated.util_reas_departures (
    reas_cd, departed_at_utc, departure, delete_context, recorded_at_utc
) values
    (2, '2025-06-01 18:00:09.491275', 'missing', 'curator: missing from MES', '2025-06-01 18:00:09.427244');

create table curated.util_reas_versions (
    reas_cd integer, reas_desc varchar(80), reas_grp_id integer, state_cd integer, runtime boolean, downtime
    boolean, setuptime boolean, failure boolean, last_edit_by varchar(40), last_edit_at timestamp, curated_at_utc
    timestamp, replaced_at_utc timestamp, curator_departure varchar(10)
);
insert into curated.util_reas_versions (
    reas_cd, reas_desc, runtime, downtime, last_edit_at, curated_at_utc, replaced_at_utc
) values
    (2, 'Running', true, false, '2024-01-18 06:00:00', '2025-06-01 18:00:06.070624', '2025-06-01 18:00:07.788853');

insert into mes.item_prod (
    row_id, ent_id, wo_id, oper_id, seq_no, shift_start_utc, good_prod, byproduct, qty_prod, last_edit_at
) values
    (1, 1, 'closed', '10', 0, '2024-04-27 06:00:00', true, false, 400.0, '2024-04-27 06:00:00'),
    (2, 2, null, null, null, '2025-05-17 06:00:00', true, false, 400.0, '2025-05-17 06:00:00'),
    (3, 3, null, null, null, '2025-04-12 06:00:00', true, false, 400.0, '2025-04-12 06:00:00'),
    (4, 4, 'seen', '10', 0, '2025-05-31 06:00:00', true, false, 400.0, '2025-06-01 18:00:09.224015'),
    (5, 5, 'unseen', '10', 0, '2025-05-31 06:00:00', true, false, 200.0, '2025-06-01 18:00:09.224015'),
    (6, 5, 'unseen', '10', 0, '2025-05-31 06:00:00', true, false, 200.0, '2025-06-01 18:00:09.224015'),
    (9, 8, 'young', '10', 0, '2025-05-29 06:00:00', true, false, 400.0, '2025-05-29 06:00:00'),
    (10, 9, 'old', '10', 0, '2025-04-17 06:00:00', true, false, 400.0, '2025-04-17 06:00:00'),
    (11, 11, null, null, null, '2025-02-21 06:00:00', true, false, 400.0, '2025-02-21 06:00:00'),
    (13, 12, null, null, null, '2025-03-03 06:00:00', true, false, 200.0, '2025-03-03 06:00:00'),
    (14, 12, null, null, null, '2025-03-03 06:00:00', true, false, 200.0, '2025-03-03 06:00:00'),
    (16, 12, null, null, null, '2025-05-30 06:00:00', true, false, 400.0, '2025-05-30 06:00:00'),
    (18, 12, null, null, null, '2025-05-30 06:00:00', true, false, 80.0, '2025-06-01 18:00:09.224585');

insert into mes.job (
    wo_id, oper_id, seq_no, est_prod_rate, prod_uom, batch_size, last_edit_at
) values
    ('old', '10', 0, 100.0, 3, 1.0, '2025-04-17 06:00:00'),
    ('seen', '10', 0, 400.0, 3, 1.0, '2025-06-01 18:00:09.223181'),
    ('unseen', '10', 0, 400.0, 3, 1.0, '2025-06-01 18:00:09.223181'),
    ('young', '10', 0, 100.0, 3, 1.0, '2025-05-29 06:00:00');

insert into mes.job_history (
    ent_id, wo_id, oper_id, seq_no, job_start_utc, job_end_utc, job_pos, last_edit_at
) values
    (1, 'closed', '10', 0, '2024-04-27 06:00:00', '2024-04-27 14:00:00', 0, '2024-04-27 06:00:00'),
    (4, 'seen', '10', 0, '2025-05-31 06:00:00', '2025-05-31 14:00:00', 0, '2025-06-01 18:00:09.223594'),
    (4, 'seen', '10', 0, '2024-07-16 06:00:00', '2024-07-16 14:00:00', 0, '2024-07-16 06:00:00'),
    (5, 'unseen', '10', 0, '2024-07-26 06:00:00', '2024-07-26 14:00:00', 0, '2024-07-26 06:00:00'),
    (5, 'unseen', '10', 0, '2025-05-31 06:00:00', '2025-05-31 14:00:00', 0, '2025-06-01 18:00:09.223594'),
    (8, 'young', '10', 0, '2025-05-29 07:00:00', '2025-05-29 14:00:00', 0, '2025-06-01 18:00:07.665325'),
    (9, 'old', '10', 0, '2025-04-17 07:00:00', '2025-04-17 14:00:00', 0, '2025-06-01 18:00:07.665923');

insert into mes.oee_exec (
    ent_id, def_prod_rate, prod_uom, batch_size, last_edit_at
) values
    (1, 800.0, 3, 1.0, '2024-01-18 06:00:00'),
    (2, 100.0, 3, 1.0, '2024-01-18 06:00:00'),
    (3, 100.0, 3, 1.0, '2024-01-18 06:00:00'),
    (4, 800.0, 3, 1.0, '2024-01-18 06:00:00'),
    (5, 800.0, 3, 1.0, '2024-01-18 06:00:00'),
    (6, 100.0, 3, 1.0, '2024-01-18 06:00:00'),
    (7, 100.0, 3, 1.0, '2024-01-18 06:00:00'),
    (8, 100.0, 3, 1.0, '2024-01-18 06:00:00'),
    (9, 100.0, 3, 1.0, '2024-01-18 06:00:00'),
    (11, 200.0, 3, 1.0, '2025-06-01 18:00:07.667227'),
    (12, 100.0, 3, 1.0, '2024-01-18 06:00:00');

insert into mes.shift_history (
    ent_id, shift_start_utc, shift_end_utc, last_edit_at
) values
    (1, '2024-04-27 06:00:00', '2024-04-27 14:00:00', '2024-04-27 06:00:00'),
    (3, '2025-04-12 06:00:00', '2025-04-12 14:00:00', '2025-04-12 06:00:00'),
    (4, '2025-05-31 06:00:00', '2025-05-31 14:00:00', '2025-06-01 18:00:09.221797'),
    (4, '2024-07-16 06:00:00', '2024-07-16 14:00:00', '2024-07-16 06:00:00'),
    (5, '2025-05-31 06:00:00', '2025-05-31 14:00:00', '2025-06-01 18:00:09.221797'),
    (5, '2024-07-26 06:00:00', '2024-07-26 14:00:00', '2024-07-26 06:00:00'),
    (6, '2024-08-05 06:00:00', '2024-08-05 14:00:00', '2024-08-05 06:00:00'),
    (7, '2024-09-24 06:00:00', '2024-09-24 14:00:00', '2024-09-24 06:00:00'),
    (7, '2024-09-23 06:00:00', '2024-09-23 14:00:00', '2024-09-23 06:00:00'),
    (8, '2025-05-29 06:00:00', '2025-05-29 14:00:00', '2025-05-29 06:00:00'),
    (9, '2025-04-17 06:00:00', '2025-04-17 14:00:00', '2025-04-17 06:00:00'),
    (11, '2025-02-21 06:00:00', '2025-02-21 14:00:00', '2025-02-21 06:00:00'),
    (12, '2025-03-03 06:00:00', '2025-03-03 14:00:00', '2025-03-03 06:00:00'),
    (12, '2025-05-30 06:00:00', '2025-05-30 14:00:00', '2025-05-30 06:00:00');

insert into mes.staging_db_deleted_log (
    row_id, deleted_time_utc, table_name, key_value, context
) values
    (1, '2025-06-01 18:00:07.663195', 'item_prod', '15', 'MES Client'),
    (2, '2025-06-01 18:00:07.664274', 'item_prod', '17', 'MES Client'),
    (3, '2025-06-01 18:00:07.664964', 'item_prod', '18', 'MES Client'),
    (4, '2025-06-01 18:00:07.667980', 'item_prod', '4', 'nightly purge'),
    (5, '2025-06-01 18:00:09.215573', 'item_prod', '5', 'nightly purge'),
    (6, '2025-06-01 18:00:09.216316', 'item_prod', '6', 'cleanup'),
    (7, '2025-06-01 18:00:10.546642', 'item_prod', '7', 'nightly purge'),
    (8, '2025-06-01 18:00:10.547510', 'item_prod', '8', 'nightly purge'),
    (1000108, '2025-06-01 18:00:11.849961', 'item_prod', '100', 'cleanup'),
    (1000109, '2025-06-01 18:00:11.849961', 'item_prod', '101', 'cleanup'),
    (1000110, '2025-06-01 18:00:11.849961', 'item_prod', '102', 'cleanup'),
    (1000111, '2025-06-01 18:00:11.849961', 'item_prod', '103', 'cleanup'),
    (2000251, '2025-06-01 18:00:13.693686', 'item_prod', '140', 'cleanup'),
    (2000252, '2025-06-01 18:00:13.693686', 'item_prod', '141', 'cleanup'),
    (2000253, '2025-06-01 18:00:13.693686', 'item_prod', '142', 'cleanup'),
    (2000254, '2025-06-01 18:00:13.693686', 'item_prod', '143', 'cleanup');

insert into mes.util_history (
    log_id, ent_id, event_time_utc, reas_cd, last_edit_at
) values
    (1, 1, '2024-04-27 06:00:00', 1, '2024-04-27 06:00:00'),
    (2, 2, '2025-05-17 06:00:00', 1, '2025-05-17 06:00:00'),
    (3, 3, '2025-04-12 06:00:00', 2, '2025-04-12 06:00:00'),
    (4, 4, '2024-07-16 06:00:00', 1, '2024-07-16 06:00:00'),
    (5, 5, '2024-07-26 06:00:00', 1, '2024-07-26 06:00:00'),
    (6, 6, '2024-08-05 06:00:00', 1, '2024-08-05 06:00:00'),
    (7, 7, '2024-09-23 06:00:00', 1, '2024-09-23 06:00:00'),
    (8, 7, '2024-09-24 06:00:00', 1, '2024-09-24 06:00:00'),
    (9, 8, '2025-05-29 06:00:00', 1, '2025-05-29 06:00:00'),
    (10, 9, '2025-04-17 06:00:00', 1, '2025-04-17 06:00:00'),
    (11, 11, '2025-02-21 06:00:00', 1, '2025-02-21 06:00:00'),
    (12, 12, '2025-03-03 06:00:00', 1, '2025-03-03 06:00:00'),
    (13, 12, '2025-05-30 06:00:00', 1, '2025-05-30 06:00:00'),
    (14, 4, '2025-05-31 06:00:00', 1, '2025-06-01 18:00:09.222384'),
    (15, 5, '2025-05-31 06:00:00', 1, '2025-06-01 18:00:09.222384');

insert into mes.util_reas (
    reas_cd, reas_desc, runtime, downtime, last_edit_at
) values
    (1, 'Running', true, false, '2024-01-18 06:00:00');
