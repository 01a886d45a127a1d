"""What reads the copy: pages, the lake, head office and the demo."""
