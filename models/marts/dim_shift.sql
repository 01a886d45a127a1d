with shifts as (

    select
        history.ent_id,
        history.shift_start_utc,
        history.shift_end_utc,
        history.shift_start_local,
        history.shift_end_local,
        history.shift_id,
        (
            select min(followers.shift_start_utc)
            from {{ live('shift_history') }} as followers
            where
                followers.ent_id = history.ent_id
                and followers.shift_start_utc > history.shift_start_utc
                and followers.shift_start_utc < {{ or_never('history.shift_end_utc') }}
        ) as cut_short_utc
    from {{ live('shift_history') }} as history
    where {{ is_stale('history') }}

)

-- A shift ends no later than the next one starts, so that no second counts twice.
select
    shifts.ent_id,
    shifts.shift_start_utc,
    {{ earlier('shifts.shift_end_utc', 'shifts.cut_short_utc') }} as shift_end_utc,
    shifts.shift_start_local,
    cast(coalesce(shifts.shift_start_local, shifts.shift_start_utc) as date) as shift_day,
    shifts.shift_id,
    kinds.shift_desc,
    case
        when
            shifts.shift_start_utc < shifts.shift_end_utc
            and shifts.shift_end_utc <= {{ or_never('shifts.cut_short_utc') }}
            then shifts.shift_end_local
    end as shift_end_local
from shifts
left join {{ live('shift') }} as kinds on shifts.shift_id = kinds.shift_id
