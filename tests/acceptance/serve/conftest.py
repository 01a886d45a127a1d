"""`plant` has a line that is down now, and one that has no shift now. Both have a past shift."""

from datetime import timedelta

from support.browser import HOSTILE, LINK
from support.plant import BREAK, FAULT, JAM, RUN, Plant, at, build, just_now, use_only
from support.shared_site import shared_site

TYPES = (
    *("ent", "oee_exec", "item", "util_reas", "item_reas", "shift", "shift_history"),
    *("job", "job_history", "util_history", "item_prod", "item_cons", "item_inv"),
)


@shared_site
def plant(site):
    use_only(site, *TYPES)
    plant, start = Plant(site), just_now(hours=2)
    plant.add("ent", ent_id=9, ent_name="Hall")
    plant.add("shift", shift_id=1, shift_desc=HOSTILE)
    plant.add("item", item_id=HOSTILE, item_desc=LINK)
    plant.add("item_reas", reas_cd=FAULT, reas_desc="Dented")
    for line in (1, 2):
        plant.line(line)
        plant.shift(line, at(0), shift_id=1, shift_start_local=at(1))
    plant.shift(9, start)
    site.update("ent", "ent_id = 1", ent_name=HOSTILE, parent_ent_id=9)
    site.update("oee_exec", "ent_id = 1", target_oee=80)
    site.update("util_reas", f"reas_cd = {FAULT}", reas_desc=LINK)

    plant.event(2, at(0), RUN)
    for minute, reason in {0: RUN, 60: JAM, 62: RUN, 120: FAULT, 210: RUN, 420: BREAK}.items():
        plant.event(1, at(minutes=minute), reason)
    plant.made(1, 12600)
    plant.made(1, 600, good_prod=False, reas_cd=FAULT)

    plant.shift(1, start, shift_id=1)
    plant.job(1, "Done", start, start + timedelta(hours=1))
    plant.job(1, HOSTILE, start + timedelta(hours=1), None)
    site.update("job_history", "job_end_utc is null", item_id=HOSTILE)
    plant.event(1, start, RUN)
    plant.event(1, start + timedelta(hours=1), FAULT)
    plant.made(1, 3000, start, HOSTILE, item_id=HOSTILE, lot_no=LINK[:35])
    plant.used(HOSTILE, "Flour", "F&1", 1, into=None)
    plant.add("item_inv", row_id=1, ent_id=1, item_id=HOSTILE, lot_no=LINK[:35], qty_left=7)
    build(site)
