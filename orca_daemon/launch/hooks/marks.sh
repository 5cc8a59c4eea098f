# Prompt marks for sh, dash and ksh. They have no hook before a command, so there is no C mark.

# Where this file took the place of the user's ENV file, load that.
if [ -n @BORROWED@ ]; then
    :
    @RESTORE@
    eval "__orca_file=\"${ENV-${KSH_VERSION:+\$HOME/.kshrc}}\""
    [ ! -r "$__orca_file" ] || . "$__orca_file"
    unset __orca_file
fi

__orca_prompt() {
    printf '\033]133;D;%s\007' "$1"
    case $PWD in
    *[!a-zA-Z0-9/._~-]*) set -- "$(printf %s "$PWD" | command -p od -An -v -tx1 | command -p tr -d '\n' | command -p tr -s ' ' % | command -p sed 's,%2f,/,g; s,%$,,')" ;;
    *) set -- "$PWD" ;;
    esac
    printf '\033]7;file://%s\007\033]133;A\007' "$1"
}

# Printed beside the prompt, not in it, so that a line editor does not count it. The subshell hands $? on.
__orca_before='$(__orca_status=$?; __orca_prompt "$__orca_status" >/dev/tty; exit "$__orca_status")'
__orca_after=$(printf '\033]133;B\007')
[ -z "${BASH_VERSION-}" ] || __orca_after="\\[$__orca_after\\]"

# Unset first, so that an exported PS1 does not carry the marks into other shells.
__orca_own=${PS1-'$ '}
unset PS1
PS1=$__orca_before$__orca_own$__orca_after
unset __orca_own
