# What /bin/sh runs on an SSH host or in WSL: enter the folder, set the variables, and become the login shell.
# From $2 on come the hooks, as formats for printf. Those that did not fit on the command line are missing.
@SETUP@
__orca_shell=${SHELL:-/bin/sh}
__orca_login=@LOGIN@
__orca_why=size
case ${__orca_shell##*/} in
bash) __orca_hook=${2-} ;;
zsh) __orca_hook=${3-} ;;
fish) __orca_hook=${4-} ;;
nu) __orca_hook=${5-} ;;
pwsh) __orca_hook=${6-} ;;
*) __orca_hook= __orca_why=shell ;;
esac
# No hook is loaded yet while the program runs, so its start and its end are marked by hand.
__orca_begins=true __orca_ends=true
if [ -n "$__orca_hook" ]; then
    __orca_hook=$(printf "$__orca_hook")
    __orca_begins='printf "\033]133;C;launch=1\007"' __orca_ends='printf "\033]133;D;%s;launch=1\007"'
elif @MARKS@; then
    printf '\033]133;?;unhooked;%s;%s\007' "$__orca_why" "${__orca_shell##*/}"
fi
set -- @WORDS@
# By itself, PowerShell turns every failing status into 1.
__orca_status='
    if (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }'

case @KIND@ in
shell) set -- "$__orca_shell" "$__orca_hook" && eval "$__orca_login" ;;
argv) printf '\033[H\033[2J@SCROLLBACK@' ;;
esac

# The program starts from an interactive login shell, so that it has the user's PATH, aliases and functions.
case ${__orca_shell##*/}:@KIND@:@AFTER@ in
fish:command:stay)
    exec "$__orca_shell" -l -C "$__orca_hook" -C "$__orca_begins" -C "$1" -C "$__orca_ends \$status"
    ;;
fish:command:exit) exec "$__orca_shell" -l -i -c "$__orca_begins" -c "$1" ;;
fish:argv:stay)
    __orca_run=$__orca_begins'; $argv[3..]; '$__orca_ends' $status; exec $argv[1] -l -C $argv[2]'
    exec "$__orca_shell" -l -i -c "$__orca_run" -- "$__orca_shell" "$__orca_hook" "$@"
    ;;
fish:argv:exit) exec "$__orca_shell" -l -i -c "$__orca_begins"'; exec $argv' -- "$@" ;;
nu:* | pwsh:*) eval "$__orca_begins" ;;
esac

case ${__orca_shell##*/}:@KIND@:@AFTER@ in
nu:command:stay) exec "$__orca_shell" -l -e "$__orca_hook
$1" ;;
nu:command:exit) exec "$__orca_shell" -l -c "$1" ;;
pwsh:command:stay) exec "$__orca_shell" -Login -NoLogo -NoExit -Command "$__orca_hook
$1" ;;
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
    *:stay)
        # These go as arguments, since the environment would reach the program.
        set -- "$__orca_login" "$__orca_hook" "$@"
        __orca_run='__orca_1=$1 __orca_2=$2; shift 2; trap : INT; '$__orca_run'; '$__orca_ends' "$?"; '
        __orca_run=$__orca_run$__orca_exec' /bin/sh -c "$__orca_1" sh "$0" "$__orca_2"'
        ;;
    argv:exit) __orca_run=$__orca_exec' "$@"' ;;
    *) __orca_run='set +m; trap : INT; ('$__orca_run'); '$__orca_exec' /bin/sh -c "exit $?"' ;;
    esac
    exec "$__orca_shell" -l -i -c "$__orca_begins; $__orca_run" "$__orca_shell" "$@"
    ;;
esac

[ @KIND@ = argv ] || set -- "$__orca_shell" -c "$1"
[ @AFTER@ = stay ] || exec "$@"
trap : INT
"$@"
eval "$__orca_ends $?"
set -- "$__orca_shell" "$__orca_hook"
eval "$__orca_login"
