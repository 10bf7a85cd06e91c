"""Gives users' code the 64-bit integers of a desktop, on a numpy whose default integer is compiled in as 32 bits.

Compiled libraries must go on getting 32 bits, which they expect of an index. So the width depends on who asks
(`owners`). For a Python int that becomes an array, that is settled in the one place where numpy picks its type
(`compiled`). For the rest, which are `dtype=int`, totals and positions, an attribute such as `array.sum` has two values
(`callers`), and the users' one is numpy's own under a rule (`rules`). The modules that end in `_names` say which name
takes which rule.
"""
