# Tests of symbols.
