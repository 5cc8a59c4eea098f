#!/bin/sh
# The container cannot know the address that it is published on, so ORCA_PAIRING_ADDRESS gives it.
# Further arguments go to `orca serve`.
set -eu
export IMAGE_PATH="$PATH"  # for profile.sh
if [ -n "${ORCA_PAIRING_ADDRESS:-}" ]; then
    set -- --pairing-address "$ORCA_PAIRING_ADDRESS" "$@"
fi
exec orca serve --listen "${ORCA_LISTEN:-0.0.0.0:6769}" "$@"
