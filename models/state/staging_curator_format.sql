select {{ state_format_version() }} as format_version
