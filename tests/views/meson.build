# Tests of views.
