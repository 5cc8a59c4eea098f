# Prompt marks for sh, dash and ksh. They have no hook before a command, so there is no C mark.

# Where this file took the place of the user's ENV file, load that.
@RESTORE@
if @BORROWED@; then
    eval "__orca_file=\"${ENV-${KSH_VERSION:+\$HOME/.kshrc}}\""
    [ ! -r "$__orca_file" ] || . "$__orca_file"
fi

# Under `set -a`, what follows would be exported.
__orca_flags=$-
set +a

__orca_prompt() {
    case $PWD in
    *[!a-zA-Z0-9/._~-]*)
        set -- "$1" "$(
            printf %s "$PWD" | command -p od -An -v -tx1 |
                command -p awk '{ for (i = 1; i <= NF; i++) printf "%s", $i == "2f" ? "/" : "%" $i }'
        )"
        ;;
    *) set -- "$1" "$PWD" ;;
    esac
    printf '\033]133;D;%s\007\033]7;file://%s\007\033]133;A\007' "$1" "$2"
    return "$1"
}

# Printed beside the prompt, not in it, so that a line editor does not count it.
__orca_before='$(__orca_prompt "$?" >/dev/tty)'
__orca_after=$(printf '\033]133;B\007')
[ -z "${BASH_VERSION-}" ] || __orca_after="\\[$__orca_after\\]"

case ${KSH_VERSION-} in
Version*)
    # ksh93 can wrap PS1 as it is read, whoever sets it later. The eval hides its syntax from the others.
    eval '
        __orca_own=$(typeset -f PS1.get) || __orca_own="function PS1.get { :; }"
        eval "${__orca_own/PS1.get/__orca_get}"
        function __orca_return { return "$1"; }
        function PS1.get {
            typeset code=$?
            .sh.value=${PS1-}
            __orca_return "$code" && :
            __orca_get
            .sh.value=${.sh.value//"$__orca_before"}
            .sh.value=$__orca_before${.sh.value//"$__orca_after"}$__orca_after
        }
        typeset +x PS1
    '
    ;;
*)
    # Unset first, so that an exported PS1 does not carry the marks into other shells.
    __orca_own=${PS1-'$ '}
    unset PS1
    PS1=$__orca_before$__orca_own$__orca_after
    ;;
esac

case $__orca_flags in *a*) set -a ;; esac
unset __orca_file __orca_flags __orca_own
