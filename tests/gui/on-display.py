#!/usr/bin/env python3
"""Runs a test program on an X server of its own. Usage: on-display.py PROGRAM"""
import os
import sys

from cases import run_case


def test_program(desktop):
    assert desktop.start(os.path.abspath(sys.argv[1])).wait() == 0


run_case(test_program)
