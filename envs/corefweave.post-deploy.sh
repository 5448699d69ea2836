#!/usr/bin/env bash
pip install --editable .
