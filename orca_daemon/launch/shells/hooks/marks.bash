# Prompt marks for bash 3.2 and later. The functions' stderr goes nowhere, to keep them out of `set -x`.

# Sets the caller's `url` to the argument, percent-encoded.
__orca_encode() {
    url=$1
    # The letters are spelled out because in some locales a-z takes in accented ones.
    [[ $url == *[!abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._~-]* ]] || return 0
    local LC_ALL=C rest=$1 plain code
    url=
    while [[ $rest ]]; do
        plain=${rest%%[!a-zA-Z0-9/._~-]*}
        url+=$plain
        rest=${rest:${#plain}}
        [[ $rest ]] || break
        builtin printf -v code %d "'${rest:0:1}"
        builtin printf -v code %%%02X $((code & 255))
        url+=$code
        rest=${rest:1}
    done
}

# `F "$_" && __orca_pass "$_"` calls F and leaves $? as F returns it and $_ as it was, and a failure of F is
# nothing to `set -e` or an ERR trap.
__orca_pass() { :; }

# Last of the prompt commands, so that it sees the PS1 that the others built. Descriptor 3 is the real stderr.
__orca_prompt() {
    local status=${__orca_status:-$?} ended= input= url route=line
    __bp_inside_preexec=0
    ((status < 256)) || status=2 # bash 3.2 has 258 for a syntax error
    [[ ${__orca_ended-} ]] || ended=$'\e]133;D;'$status${__orca_tag-}$'\a'
    [[ ! ${__orca_tag-} ]] || __orca_tidy
    unset __orca_ended __orca_status
    __orca_history=${HISTCMD-}
    export -n __orca_history __bp_inside_preexec
    __orca_encode "$PWD"
    # bash prints its prompts to stderr. If they do not reach the terminal, neither would a mark in them.
    __orca_append PS1 '\[\e]133;B\a\]' && [[ -t 3 ]] || input=$'\e]133;B\a'
    __orca_mark_commands
    __orca_install
    # Git Bash does not get the key as it was sent, and ble.sh replaces readline and its bindings.
    [[ ! ${__orca_bound-} || ${BLE_VERSION-} || $OSTYPE == msys* || $OSTYPE == cygwin* ]] || [[ ! -o emacs && ! -o vi ]] || route=key
    # In ble.sh's own history, the command cannot replace the typed line as it does in bash's.
    [[ ! ${BLE_VERSION-} || ${HISTIGNORE-} == *__orca_ask* ]] || HISTIGNORE=${HISTIGNORE:+$HISTIGNORE:}'*__orca_ask*'
    # One write, because each one wakes the daemon and sends every subscriber a message.
    builtin printf '%s\e]133;?;prompt;bash;%s;%s;%s\a\e]7;file://%s%s\a\e]133;A\a%s' \
        "$ended" "$route" $$ "${HOSTNAME-}" "${HOSTNAME-}" "$url" "$input" >/dev/tty
} 3>&2 2>/dev/null

# Fails if the variable is read-only, where an assignment would abandon the caller.
__orca_append() {
    local text=${!1-}
    __orca_is_writable "$1" && builtin printf -v "$1" %s "${text//"$2"}$2" && export -n "$1"
}

# In bash 3.2 `printf -v` succeeds even on a read-only variable.
__orca_is_writable() { local "$1"; }

# A run has its tag for the C mark. Only a typed command needs the subshell, to find its text. With
# `$(...)` for it, bash 5.2 garbles the prompt that follows a syntax error in an eval.
__orca_mark_commands() {
    local mark='\e]133;C${__orca_tag-`{ __orca_typed; } 2>/dev/null`}\a' other='\e]133;C;\a' swap
    [[ ! ${__orca_trapping-} ]] || { __orca_arm; return; }
    builtin shopt -q promptvars || { swap=$mark mark=$other other=$swap; }
    [[ ${PS0-} != *"$other"* ]] || builtin printf -v PS0 %s "${PS0//"$other"}"
    __orca_append PS0 "$mark" || :
}

# Before bash 4.4 there is no PS0. The DEBUG trap marks the first command that it sees after a prompt.
# HISTCMD is always 1 in a trap or a prompt command there, so the history is asked for its newest entry.
__orca_arm() {
    __orca_armed=(1) __orca_history=$(HISTTIMEFORMAT= builtin history 1)
    export -n __orca_history
}

__orca_on_command() {
    local status=$?
    builtin printf '\e]133;C%s\a' "$(__orca_typed)" >/dev/tty
    return "$status"
}

# bash tells the command's text only through its history. If that has not grown, the command was either
# hidden from it or a repeat of the newest entry, which the daemon can tell from the screen.
__orca_typed() {
    local LC_ALL=C text url name=cmdline_url cut=
    text=$(HISTTIMEFORMAT= builtin history 1)
    if [[ ${__orca_trapping-} ]]; then
        [[ $text != "${__orca_history-}" ]] || name=last_url
    else
        [[ ${HISTCMD-} -gt ${__orca_history:-0} ]] || name=last_url
    fi
    text=${text#*[0-9][ *] }
    [[ $text && $text != ' '* && -o history ]] || return 0
    ((${#text} <= 600)) || cut=';cut=1'
    __orca_encode "${text:0:600}"
    builtin printf ';%s=%s%s' "$name" "$url" "$cut"
}

__orca_keep() {
    __orca_status=$?
    return "$__orca_status"
}

__orca_install() {
    # bash-preexec would take our hook for the user's next command. The redirection changes nothing, but it is
    # expanded before the DEBUG trap runs, and so can tell bash-preexec to stand by.
    local command others=() last=() ours='{ __orca_prompt; } <&$((__bp_inside_preexec = 1, 0))'
    [[ ${__orca_bound-} ]] || __orca_bind
    if ! __orca_is_writable PROMPT_COMMAND; then
        # Audit set-ups make it read-only. The prompt then prints the marks as it is expanded.
        command='$(__orca_status=$?; (__orca_prompt); exit $__orca_status)'
        [[ ${PS1-} == *"$command"* ]] || builtin printf -v PS1 %s "$command${PS1-}" || :
        __orca_append PS1 '\[\e]133;B\a\]' || :
        __orca_mark_commands
        unset __orca_ended
    elif [[ ! ${__orca_trapping-} ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        # Each element gets the command's own $? and PIPESTATUS. Element 0 is left to the user, because that
        # is the one that `PROMPT_COMMAND=...` replaces. bash-preexec insists on the very last place.
        for command in "${PROMPT_COMMAND[@]-}"; do
            case $command in
            "$ours" | __orca_prompt) ;;
            __bp_interactive_mode) last=("$command") ;;
            *) others+=("$command") ;;
            esac
        done
        PROMPT_COMMAND=("${others[@]:-}" "$ours" "${last[@]}")
    elif [[ ${PROMPT_COMMAND-} != *__orca_prompt* ]]; then
        PROMPT_COMMAND=$'__orca_keep "$_" && __orca_pass "$_"\n'${PROMPT_COMMAND-}$'\n'$ours
        export -n PROMPT_COMMAND
    elif [[ ${__orca_trapping-} && $PROMPT_COMMAND != *"$ours" && $PROMPT_COMMAND != *__bp_interactive_mode* ]]; then
        # The trap would take whatever was added after our hook for the user's next command.
        PROMPT_COMMAND=${PROMPT_COMMAND//"$ours"/:}$'\n'$ours __orca_armed=(0)
        export -n PROMPT_COMMAND
    fi
} 2>/dev/null

# Its arguments are the words of `trap -p DEBUG`. It sets `__orca_trap` to a new action, or fails if none is needed.
# That runs only `case`, which leaves $? and $_ alone. A command of ours is a run, which marks itself, or the
# prompt after an empty line. One that reads PIPESTATUS gets no mark, because printing it would change that.
# After start_late.bash, bash leaves PIPESTATUS empty for good unless it is unset once.
__orca_plan_trap() {
    local action=${3-} first='{ case ${PIPESTATUS-} in "") \builtin unset PIPESTATUS ;; esac
case ${__orca_armed-0}$BASH_COMMAND in 1__bp_* | 1*PIPESTATUS*) ;;
1__orca_*) case $((__orca_armed[0] = 0)) in esac ;;
1*) case $((__orca_armed[0] = 0))$(__orca_on_command) in esac ;; esac; } 2>/dev/null; '
    [[ ${__orca_trapping-} ]] || first=
    [[ ! $action || $action == *__bp_* ]] || action='case $BASH_COMMAND in *__orca_*) ;; *) '$action$'\n;; esac'
    __orca_trap=$first$action
    [[ ${3-} != *__orca_* && $__orca_trap != "${3-}" ]]
}
