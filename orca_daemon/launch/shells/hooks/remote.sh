# What /bin/sh runs on an SSH host: enter the folder, set the variables, and become the login shell.
cd -- @FOLDER@ || exit
export @ENV@
set -- @WORDS@
__orca_shell=${SHELL:-/bin/sh}
# By itself, PowerShell turns every failing status into 1.
__orca_status='
    if (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }'

case @KIND@ in
shell) exec "$__orca_shell" -l ;;
argv) printf '\033[H\033[2J@SCROLLBACK@' ;;
esac

# The program starts from an interactive login shell, so that it has the user's PATH, aliases and functions.
case ${__orca_shell##*/}:@KIND@:@AFTER@ in
fish:command:stay) exec "$__orca_shell" -l -C "$1" ;;
fish:command:exit) exec "$__orca_shell" -l -i -c "$1" ;;
fish:argv:stay) exec "$__orca_shell" -l -i -c '$argv[2..]; exec $argv[1] -l' -- "$__orca_shell" "$@" ;;
fish:argv:exit) exec "$__orca_shell" -l -i -c 'exec $argv' -- "$@" ;;
nu:command:stay) exec "$__orca_shell" -l -e "$1" ;;
nu:command:exit) exec "$__orca_shell" -l -c "$1" ;;
pwsh:command:stay) exec "$__orca_shell" -Login -NoLogo -NoExit -Command "$1" ;;
pwsh:command:exit) exec "$__orca_shell" -Login -Command "$1$__orca_status" ;;
bash:* | zsh:* | ksh*:* | mksh:* | dash:* | ash:* | sh:*)
    case @KIND@:${__orca_shell##*/} in
    argv:*) __orca_run='"$@"' ;;
    *:bash | *:zsh) __orca_run='eval "shift; $1"' ;;
    *) __orca_run='command eval "shift; $1"' ;;
    esac
    # While its input is a terminal, ksh refuses to exec if a startup file has left a job running.
    case ${__orca_shell##*/} in
    ksh*) __orca_exec='exec /bin/sh -c "exec \"\$@\" <&9 9<&-" sh 9<&0 </dev/null' ;;
    *) __orca_exec=exec ;;
    esac
    case @KIND@:@AFTER@ in
    *:stay) __orca_run='trap : INT; '$__orca_run'; '$__orca_exec' "$0" -l' ;;
    argv:exit) __orca_run=$__orca_exec' "$@"' ;;
    *) __orca_run='set +m; trap : INT; ('$__orca_run'); '$__orca_exec' /bin/sh -c "exit $?"' ;;
    esac
    exec "$__orca_shell" -l -i -c "$__orca_run" "$__orca_shell" "$@"
    ;;
esac

[ @KIND@ = argv ] || set -- "$__orca_shell" -c "$1"
[ @AFTER@ = stay ] || exec "$@"
trap : INT
"$@"
exec "$__orca_shell" -l
