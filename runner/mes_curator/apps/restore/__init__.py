"""`curator restore`: brings a plant back from a lake."""
