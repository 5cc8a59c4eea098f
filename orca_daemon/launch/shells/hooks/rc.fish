if status is-interactive; and test -n "$ORCA_TERMINAL" -o (/bin/sh -c 'echo "$(stty speed </dev/tty)"' 2>/dev/null) = @SPEED@
@HOOK@
end
