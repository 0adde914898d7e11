"""Private names of Protego."""

import re

from protego import Protego

_ESCAPED_DELIMITER = re.compile(r"%(?:2[16789BC]|3[ABF]|40|5[BD])")


def count_octets_as_written(parser: Protego) -> None:
    """Protego escapes `?`, `&` and their like before it measures a rule, so each would count as three octets."""
    for group in parser._user_agents.values():
        for rule in group._rules:
            rule.value.priority = len(_ESCAPED_DELIMITER.sub("_", rule.value._pattern))
        group.finalize_rules()
