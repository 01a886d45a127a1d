"""Errors that the command line prints as a message, with no traceback."""


class CuratorError(Exception):
    """Something failed while working. The message names the cause and the fix."""

    exit_code = 1


class SetupError(CuratorError):
    """Wrong usage or configuration."""

    exit_code = 2
