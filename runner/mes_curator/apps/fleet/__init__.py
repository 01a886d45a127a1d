"""Head office's marts over every plant in a lake."""
