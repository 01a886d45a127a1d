"""`curator plan`: what a deploy of an edited project would change."""
