-- Each entity with itself and everything above it. The limit ends a loop of parents.
with {{ recursive() }} climbs (ent_id, ancestor_id, parent_ent_id, steps) as (

    select
        entities.ent_id,
        entities.ent_id as ancestor_id,
        entities.parent_ent_id,
        0 as steps
    from {{ live('ent') }} as entities

    union all

    select
        climbs.ent_id,
        parents.ent_id as ancestor_id,
        parents.parent_ent_id,
        climbs.steps + 1 as steps
    from climbs
    inner join {{ live('ent') }} as parents on climbs.parent_ent_id = parents.ent_id
    where climbs.steps < 32

),

ancestors as (

    select
        ent_id,
        ancestor_id,
        min(steps) as steps,
        max(min(steps)) over (partition by ent_id) as depth
    from climbs
    group by ent_id, ancestor_id

),

places as (

    select
        ancestors.ent_id,
        max(ancestors.depth) as depth,
        max(case when ancestors.steps = ancestors.depth then ancestors.ancestor_id end)
            as root_ent_id,
        {{ dbt.listagg(
            own_text("coalesce(named.ent_name, '?')"), "' / '", 'order by ancestors.steps desc'
        ) }} as ent_path
    from ancestors
    inner join {{ live('ent') }} as named on ancestors.ancestor_id = named.ent_id
    group by ancestors.ent_id

)

select
    entities.ent_id,
    entities.ent_name,
    entities.description,
    entities.parent_ent_id,
    parents.ent_name as parent_ent_name,
    places.root_ent_id,
    places.depth,
    places.ent_path,
    entities.can_track_oee,
    defaults.target_oee
from {{ live('ent') }} as entities
inner join places on entities.ent_id = places.ent_id
left join {{ live('ent') }} as parents on entities.parent_ent_id = parents.ent_id
left join {{ live('oee_exec') }} as defaults on entities.ent_id = defaults.ent_id
