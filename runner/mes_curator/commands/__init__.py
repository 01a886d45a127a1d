"""One module a subcommand. Each parses and prints, and imports its work only when it runs."""
