# Runs a command in the interactive shell, then ends it with that status and without a word.

# With job control, Ctrl-Z would look like the command's end.
set +em
@FIRST@
# Ctrl-C must not abandon this script for a prompt.
trap : INT
# The subshell contains `exit` and syntax errors, and the shell's report of its death goes nowhere.
{
    (
        # ksh only pretends to fork a subshell, until it sets a limit.
        [ -z "${KSH_VERSION-}" ] || ulimit -t "$(ulimit -t)"
        exec 2>&9 9>&-
        # Like bash, outlive a Ctrl-C that the program chose to survive.
        [ -n "${BASH_VERSION-}" ] || trap '[ $? -le 128 ] || exec /bin/sh -c "exit 130"' INT
        eval @COMMAND@
    )
} 9>&2 2>/dev/null
# `exit` would say "logout" and run the logout files. ksh counts signals from 256, and with a terminal as
# its input would refuse while a job runs.
exec /bin/sh -c 'exit $(($1 > 255 ? $1 % 128 + 128 : $1))' sh "$?" </dev/null
