"""`curator trace`: what a lot went into, and what went into it."""
