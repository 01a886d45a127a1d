"""`curator demo`: a simulated plant, and a tour of what the curator does with its changes."""
