#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
source=$root/source

# Without Landlock, student code runs as a spare user, who has to be able to read the libraries.
umask 022
chmod o+x "$root"

# An environment of our own: Gradescope's harness needs the system's python3 left as it is.
if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-venv
fi
python3 -m venv "$root/venv"
"$root/venv/bin/pip" install --quiet --no-cache-dir "$source"/gradewell-*.whl \
    --requirement "$source/requirements.txt" --requirement "$source/more-requirements.txt"

GRADE_CACHE=$source/cache "$root/venv/bin/python" -I \
    -m grader.distribution.gradescope.runner rehearse "$root"
