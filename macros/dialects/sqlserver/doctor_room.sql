{# Whether the log of the curated database, and the tempdb that MES shares, have room for the largest build. Sizes are in MB. #}

{# Under the full or the bulk-logged model, only a backup of the log frees it. #}
{% macro recovery_findings() %}
    {% set name = target.database %}
    {% set recovery = recovery_model() %}
    {% if recovery == 'SIMPLE' %}
        {{ return([finding('ok', 'recovery', name ~ ' has the simple recovery model, so its log frees itself.')]) }}
    {% endif %}
    {% set found = query_rows(
        'select case when log_backup_time > dateadd(hour, -25, getdate()) then 1 else 0 end as is_backed_up from sys.dm_db_log_stats(db_id())'
    ) %}
    {% if found and found[0][0] == 1 %}
        {{ return([finding('ok', 'recovery', name ~ ' has the recovery model ' ~ recovery ~ ', and its log was backed up in the last day.')]) }}
    {% endif %}
    {{ return([finding('problem', 'recovery',
        name ~ ' has the recovery model ' ~ recovery ~ ' and no backup of its log in the last day, so the log grows until the disk is full. '
        ~ 'Have a DBA schedule BACKUP LOG, or run: alter database ' ~ bracketed(name) ~ ' set recovery simple;'
    )]) }}
{% endmacro %}


{% macro recovery_model() %}
    {{ return(query_rows('select max(recovery_model_desc) as recovery_model from sys.databases where database_id = db_id()')[0][0]) }}
{% endmacro %}


{# A build is one transaction. The full model logs a first load's rows, and again as they are indexed. #}
{% macro log_room_findings(types) %}
    {% set room = file_room(target.database, 'LOG') %}
    {% set size = 'The log of ' ~ target.database ~ ' is ' ~ megabytes(room.size) ~ ', and can reach ' ~ megabytes(room.most) ~ '.' %}
    {% set largest = largest_type(types | rejectattr('columns') | list) if recovery_model() == 'FULL' else none %}
    {% if largest and 2 * largest.size > room.most %}
        {{ return([finding('problem', 'log',
            size ~ ' The first load of ' ~ largest.name ~ ' can need ' ~ megabytes(2 * largest.size) ~ '. Have a DBA give it that room, '
            ~ 'or until that load is done: alter database ' ~ bracketed(target.database) ~ ' set recovery bulk_logged;'
        )]) }}
    {% endif %}
    {{ return([finding('ok', 'log', size)]) }}
{% endmacro %}


{# A build keeps the rows that it will write in tempdb. After a new column or a restore, those are all the rows. #}
{% macro tempdb_findings(types) %}
    {% set largest = largest_type(types) %}
    {% if not largest %}
        {{ return([finding('warning', 'tempdb', 'The room in tempdb was not checked, since no type has a MES table whose size can be read.')]) }}
    {% endif %}
    {% set room = file_room('tempdb', 'ROWS') %}
    {% set free = room.most - room.size + query_rows(
        'select sum(unallocated_extent_page_count) / 128 as free_size from tempdb.sys.dm_db_file_space_usage'
    )[0][0] | int %}
    {% set facts = 'tempdb has room for ' ~ megabytes(free) ~ ', and the largest type, ' ~ largest.name ~ ', is ' ~ megabytes(largest.size) ~ '.' %}
    {% if largest.size <= free %}
        {{ return([finding('ok', 'tempdb', facts)]) }}
    {% endif %}
    {{ return([finding('problem', 'tempdb',
        facts ~ ' A repair that rewrites all its rows would fill tempdb, which MES needs too. Have a DBA make room on the disk, and run: '
        ~ 'alter database tempdb modify file (name = ' ~ text_literal(room.file) ~ ', size = ' ~ (room.file_size + room.most - room.size + largest.size - free) ~ 'MB);'
    )]) }}
{% endmacro %}


{# The `name` and `size` of the type with the largest MES table, or none. A view has no size. #}
{% macro largest_type(types) %}
    {% set sizes = [] %}
    {% for database, group in types | groupby('source.database') %}
        {% set catalog = quote_name(database) ~ '.sys' %}
        {% set sql %}
            select listed.staging_type_id, sum(units.used_pages) / 128 as table_size
            from (values
                {%- for type in group %}
                ({{ text_literal(type.name) }}, object_id({{ text_literal(type.source | string) }})){{ ',' if not loop.last }}
                {%- endfor %}
            ) as listed (staging_type_id, table_id)
            inner join {{ catalog }}.partitions as parts on parts.object_id = listed.table_id and parts.index_id in (0, 1)
            inner join {{ catalog }}.allocation_units as units
                on units.container_id = case when units.type = 2 then parts.partition_id else parts.hobt_id end
            group by listed.staging_type_id
        {% endset %}
        {% for name, size in query_rows(sql) %}{% do sizes.append({'name': name, 'size': size | int}) %}{% endfor %}
    {% endfor %}
    {{ return(sizes | max(attribute='size') if sizes else none) }}
{% endmacro %}


{#
    The `size` of a database's files of one kind, the `most` that they can grow to, and the first `file`
    with its `file_size`. Files on one disk share its free space. A max_size of -1 is no limit.
#}
{% macro file_room(database, kind) %}
    {% set sql %}
        select
            files.name, cast(files.size as bigint) / 128 as file_size,
            case when files.growth = 0 then 0 when files.max_size > 0 then (cast(files.max_size as bigint) - files.size) / 128 end as may_grow,
            concat(disks.volume_mount_point, disks.total_bytes) as disk_name, disks.available_bytes / 1048576 as free_size
        from {{ quote_name(database) }}.sys.database_files as files
        cross apply sys.dm_os_volume_stats(db_id({{ text_literal(database) }}), files.file_id) as disks
        where files.type_desc = '{{ kind }}'
        order by files.file_id
    {% endset %}
    {% set files, grown = query_rows(sql), {} %}
    {% if not files %}{% do refuse('The server gave no sizes of its disks.') %}{% endif %}
    {% for _, _, may_grow, disk, free in files %}
        {% do grown.update({disk: [grown.get(disk, 0) + (free if may_grow is none else [may_grow, 0] | max), free] | min}) %}
    {% endfor %}
    {% set size = files | sum(attribute=1) | int %}
    {{ return({'size': size, 'most': size + grown.values() | sum | int, 'file': files[0][0], 'file_size': files[0][1] | int}) }}
{% endmacro %}


{% macro megabytes(size) %}
    {{ return(size ~ ' MB' if size < 10240 else (size // 1024) ~ ' GB') }}
{% endmacro %}
