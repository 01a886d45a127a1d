{% set days_before = whole_number('period_days', 14, 3660) - 1 %}

with newest as (

    select
        coalesce(
            {{ optional_day('last_day') }}, max(last_active_day), cast(max(read_at_utc) as date)
        ) as last_day
    from {{ ref('fleet_freshness') }}

)

select
    cast(last_day - interval '{{ days_before }}' day as date) as first_day,
    last_day
from newest
