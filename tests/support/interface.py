"""Prints as JSON the commands and flags of whichever release Python imports.

It imports no other test module, since those need the current release.
"""

import json

from mes_curator.cli import main


def flags():
    """{command: {flag: [its default, whether it takes a value, whether it repeats]}}"""
    return {
        name: {
            flag: [str(each.default), not getattr(each, "is_flag", False), each.multiple]
            for each in command.params
            for flag in each.opts + each.secondary_opts
        }
        for name, command in main.commands.items()
    }


if __name__ == "__main__":
    print(json.dumps(flags()))
