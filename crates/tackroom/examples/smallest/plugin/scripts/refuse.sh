#!/bin/sh
echo "Publishing is left to a person." >&2
exit 2
