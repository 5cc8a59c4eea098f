# Runs a command in the interactive shell, then ends it with that status and without a word.
@FIRST@

# With job control, Ctrl-Z would look like the command's end.
status job-control none
# Outlive a Ctrl-C that the program chose to survive.
function __orca_interrupted --on-signal INT
end
# Ctrl-C and `exit` abandon this script, which the event makes up for.
function __orca_exit --on-event fish_postexec
    exec /bin/sh -c "exit $status"
end
eval @COMMAND@
__orca_exit
